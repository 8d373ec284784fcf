"""An abstract interpreter for Python. It knows no framework: a `Library` of handlers stands in for those.

The files build on each other in this order: `conditions`, `scopes` and `library`; `core`; `choices` and `branching`;
the kinds of value (`externals`, `modules`, `containers`); `effort` and `hidden`, which spare work; `objects`; the
syntax (`operators` to `statements`); and `interpreter`.
"""

from outlayer.analyser.engine.choices import TOO_MANY, Choice, choose, is_model, leaves, map_leaves
from outlayer.analyser.engine.conditions import Compound, Condition, Conditions, Origin, Symbol, Test, Value, test
from outlayer.analyser.engine.containers import Dict, List, Slice, Stream, as_dict
from outlayer.analyser.engine.core import (
    ABSENT,
    DEAD,
    Abstract,
    Call,
    Ending,
    Files,
    Frame,
    Handler,
    Member,
    Offset,
    Run,
    Text,
    Unknown,
    Wrapper,
    as_int,
    as_number,
    concatenate,
    is_constant,
    last_index,
    unknown,
)
from outlayer.analyser.engine.externals import Extensible, External, canonical, external
from outlayer.analyser.engine.feasibility import agrees
from outlayer.analyser.engine.interpreter import Interpreter
from outlayer.analyser.engine.library import Library
from outlayer.analyser.engine.loops import are_alike
from outlayer.analyser.engine.modules import (
    UNKNOWN_NAME,
    Imported,
    Module,
    Namespace,
    declare,
    fill_registries,
    import_module,
    load_registering,
    module_at,
    replace_everywhere,
)
from outlayer.analyser.engine.objects import Bound, Class, Function, Instance, Super
from outlayer.analyser.engine.operators import arithmetic
from outlayer.analyser.engine.picks import Pick, Picks, Plan
from outlayer.analyser.engine.scopes import Globals, Scope
from outlayer.workspace.code import Code, Site, span_of
