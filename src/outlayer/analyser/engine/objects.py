"""The project's own functions, classes and instances."""

import ast
from functools import cached_property

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, is_model, leaves, map_leaves, replaced
from outlayer.analyser.engine.conditions import Value, test
from outlayer.analyser.engine.containers import Dict, List, Stream, as_dict
from outlayer.analyser.engine.core import (
    ABSENT,
    DEAD,
    PENDING,
    Abstract,
    Call,
    Frame,
    Member,
    Raised,
    Run,
    Unknown,
    is_constant,
    unknown,
)
from outlayer.analyser.engine.effort import Abandoned, call_key, model_depth, run_body, simplified
from outlayer.analyser.engine.externals import Extensible, External, canonical, external
from outlayer.analyser.engine.hidden import note_result, stand_in
from outlayer.analyser.engine.scopes import Scope

_TOO_DEEP = "the calls go too deep to follow"


class Function(Abstract):
    kind = "function"  # or staticmethod, classmethod, property
    owner: Class | None = None
    called = False
    is_manager = False  # under `contextmanager`
    globals_when_passed: dict[str, Value] | None = None  # as a callback, to code that cannot be followed
    idle_steps = 0
    trained_when_spawned: bool | None = None  # None until a call of it has led to a new pairing

    def __init__(self, run: Run, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        self.node = node
        self.code = run.code
        self.scope = run.scope
        self._defaults: dict[str, Value] = {}
        # Literal defaults can wait until they are needed. The others may change meanwhile.
        for name, default in self._default_nodes() if node.args.defaults or node.args.kw_defaults else ():
            self._defaults[name] = default.value if type(default) is ast.Constant else run.evaluate(default)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")

    @cached_property
    def parameters(self) -> list[str]:
        arguments = self.node.args
        return [argument.arg for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]

    def attribute(self, run: Run, name: str) -> Value:
        return self.name if name == "__name__" else super().attribute(run, name)

    def default(self, parameter: str) -> Value:
        return self._defaults.get(parameter, ABSENT)

    def bind(self, receiver: Instance | Class) -> Value:
        if self.kind == "classmethod":
            return Bound(self, receiver.cls if isinstance(receiver, Instance) else receiver)
        return self if self.kind == "staticmethod" or isinstance(receiver, Class) else Bound(self, receiver)

    def call(self, call: Call) -> Value:
        run = call.run
        receiver = call.args[0] if self.owner and call.args else None
        if not self._may_run(call, receiver):
            return call.unknown(_TOO_DEEP)
        if self._was_launched(run):
            return Unknown()
        self.called = True
        body = [] if isinstance(self.node, ast.Lambda) else self.code.body_of(self.node)
        if body is None:
            return call.unknown(f"`{self.name}` does not parse")
        if isinstance(receiver, Instance):
            receiver.called.add(self)
        frame = Frame(self.node, self.owner, call, receiver)
        frame.key = call_key(frame, run.frames[-1] if run.frames else None)
        frame.depth = model_depth(run, frame)
        return self._run_if_new(frame, body)

    def _run_if_new(self, frame: Frame, body: list[ast.stmt]) -> Value:
        call, run, receiver = frame.call, frame.call.run, frame.receiver
        if frame.depth > 1 and is_model(receiver) and (self.node, receiver) in run.hidden_parts:
            run.credit += limits.STEPS_PER_LAYER
            return stand_in(run, run.hidden_parts[self.node, receiver])
        count, cost = run.repeats.get(frame.key, (0, 0))
        if count >= limits.REPEATS and cost > limits.REPEATED_STEPS and not run.thorough:
            return DEAD if run.conditions else call.unknown(_TOO_DEEP)
        try:
            return self._run(frame, body)
        except Abandoned:
            if isinstance(receiver, Instance) and self.name == "__init__":
                receiver.forget()
            return call.unknown(_TOO_DEEP)
        finally:
            run.repeats[frame.key] = count + 1, cost + run.steps - frame.steps
            self._account(run, frame)

    def _was_launched(self, run: Run) -> bool:
        """Whether this is the second of a launcher's two ways to start the same training."""
        return self.trained_when_spawned is (not run.is_spawned) and bool(run.conditions) and not run.thorough

    def _account(self, run: Run, frame: Frame) -> None:
        steps, credit = run.steps - frame.steps, run.credit - frame.credit
        if run.progress_at > frame.steps and steps > limits.REPEATED_STEPS and self.owner is None:
            self.trained_when_spawned = run.is_spawned
        own = frame.own_steps(run)
        self.idle_steps += min(steps - credit, max(own - credit, limits.IDLE_STEPS_PER_CALL))
        if run.frames:
            run.frames[-1].inner_steps += steps
            run.frames[-1].inner_credit += credit
            if steps > limits.STEPS_BETWEEN_REVIEWS:
                run.review_at = 0

    def _run(self, frame: Frame, body: list[ast.stmt]) -> Value:
        run = frame.call.run
        scope = Scope(self.scope, run.conditions)
        scope.names = self._arguments(frame.call)
        outer = run.scope, run.code, run.conditions
        run.scope, run.code = scope, self.code
        run.frames.append(frame)
        try:
            scope.names |= {name: simplified(run, each) for name, each in scope.names.items() if type(each) is Choice}
            if isinstance(self.node, ast.Lambda):
                return run.evaluate(self.node.body)
            ending = run_body(run, frame, body)
        finally:
            run.frames.pop()
            run.scope, run.code, run.conditions = outer
        if frame.yielded is not ABSENT:
            is_short = isinstance(frame.yields, List) and frame.yields.exact and len(frame.yields.values) > 1
            return frame.yielded if self.is_manager else frame.yields if is_short else Stream(frame.yielded)
        result = map_leaves(frame.result, lambda leaf: (DEAD if ending else None) if leaf is PENDING else leaf)
        if layer := getattr(result, "layer", None):
            run.handed_on.add(((self.code, self.node), layer))
        if frame.depth:
            note_result(run, frame, result)
        return Raised() if result is DEAD and not run.conditions else result

    def _may_run(self, call: Call, receiver: Value) -> bool:
        run = call.run
        if run.exhausted or len(run.frames) >= limits.CALL_DEPTH:
            return False
        may_hold_head = is_model(receiver) and (run.frames[-1].depth if run.frames else 0) < 2
        is_idle = self.idle_steps > limits.IDLE_STEPS * (limits.PATIENCE if may_hold_head else 1) or (
            run.frames and run.steps - run.credit > run.idle_limit
        )
        if is_idle and not run.thorough:
            return False
        receivers: list[Value] = []
        for frame in run.frames:
            if frame.node is self.node:
                receivers.append(frame.receiver)
            elif receivers and frame.is_initialiser and self.name != "__init__":  # a builder builds the parts too
                receivers = []
        if len(receivers) >= limits.RECURSION and _goes_through_config(call):
            return len(receivers) < limits.CONFIG_NESTING
        return len(receivers) < limits.NESTING and sum(other is receiver for other in receivers) < limits.RECURSION

    def escape(self) -> None:
        names = self.scope.globals.names
        if self.globals_when_passed is None and len(names) <= limits.ITEMS:
            self.globals_when_passed = dict(names)

    def _default_nodes(self) -> list[tuple[str, ast.expr]]:
        arguments = self.node.args
        positional = zip(
            reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False
        )
        pairs = [*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]
        return [(argument.arg, default) for argument, default in pairs if default]

    def _arguments(self, call: Call) -> dict[str, Value]:
        arguments, parameters = self.node.args, self.parameters
        positional = len(parameters) - len(arguments.kwonlyargs)
        names = dict(zip(parameters[:positional], call.args, strict=False))
        for name in parameters[len(names) :]:
            value = call.keywords.get(name, ABSENT)
            if value is ABSENT or type(value) is Choice:
                default = ABSENT if call.open else self._defaults.get(name, ABSENT)
                default = unknown(reason=f"nothing shows what `{name}` is") if default is ABSENT else default
                value = replaced(value, ABSENT, default)
            names[name] = value
        if arguments.vararg:
            rest = call.args[positional:]
            names[arguments.vararg.arg] = Unknown() if call.open else List(call.run, rest, is_tuple=True)
        if arguments.kwarg:
            extra = {key: v for key, v in call.keywords.items() if key not in parameters}
            names[arguments.kwarg.arg] = Dict(call.run, extra, call.open)
        return names


def _goes_through_config(call: Call) -> bool:
    """Whether a recursive call takes a section of a config, or the file of its base, and so is sure to end."""
    given = (*call.args, *call.keywords.values())
    if any(isinstance(each, Unknown | Choice) for each in given):
        return False
    has_section = any((table := as_dict(each)) is not None and table.is_config for each in given)
    return has_section or any(isinstance(each, str) and each.endswith((".yaml", ".yml", ".json")) for each in given)


class Bound(Abstract):
    def __init__(self, function: Function, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver

    def call(self, call: Call) -> Value:
        return self.function.call(call.with_receiver(self.receiver))


class Class(Abstract):
    called = False

    def __init__(self, run: Run, node: ast.ClassDef, bases: list[Value], names: dict[str, Value]) -> None:
        self.node = node
        self.code = run.code
        self.names = names
        self.created_under = run.conditions
        bases = [next(leaves(base, run.conditions))[1] for base in bases]
        inherited = [cls for base in bases if isinstance(base, Class) for cls in base.lineage]
        # Keeping the last of each repeated class gives Python's order in all but contrived hierarchies.
        self.lineage: list[Class] = [self, *reversed(dict.fromkeys(reversed(inherited)))]
        self.foreign_bases: list[Value] = [
            foreign for base in bases for foreign in (base.foreign_bases if isinstance(base, Class) else [base])
        ][: limits.ALTERNATIVES]
        self.is_model = any(self.find(method) is not ABSENT for method in run.library.base_by_method)
        self.is_model |= any(canonical(base).endswith(".Module") for base in self.foreign_bases)

    def find(self, name: str, after: Class | None = None) -> Value:
        start = self.lineage.index(after) + 1 if after in self.lineage else 0
        for cls in self.lineage[start:] if start else self.lineage:
            if name in cls.names:
                return cls.names[name]
        return ABSENT

    def attribute(self, run: Run, name: str) -> Value:
        if name == "__dict__":
            return Dict(run, self.names)
        found = self.node.name if name == "__name__" else run.current(self.find(name))
        if found is ABSENT:
            return Member(self, name)
        return found.bind(self) if isinstance(found, Function) else found

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        self.names[name] = run.written(self.names.get(name, DEAD), value, self.created_under)

    def invoke(self, name: str, call: Call) -> Value:
        if self.find(name) is not ABSENT:
            return call.run.call(self.attribute(call.run, name), call)
        if name.startswith(("from_", "load_from_")) or name == "create":  # an inherited constructor
            return self.call(Call(call.run, call.site, [], call.keywords, open=True))
        return call.unknown()

    def call(self, call: Call) -> Value:
        run = call.run
        if call.args and any(canonical(base).startswith("enum.") for base in self.foreign_bases):
            return call.args[0]  # a member is held as its value
        for cls in self.lineage:
            cls.called = True
        instance = Instance(run, self)
        run.objects.append(instance)
        initialiser = self.find("__init__")
        if isinstance(initialiser, Function):
            instance.initialise_base(Call(run, call.site, [], open=True))
            initialiser.call(call.with_receiver(instance))
            instance.first_models = {name: value for name, value in instance.attributes.items() if is_model(value)}
        else:
            instance.initialise_base(call)
            instance.attributes |= dict(zip(self.fields, call.args, strict=False))
            instance.attributes |= {name: call.raw(None, name) for name in self.fields if name in call.keywords}
            if call.open:
                instance.forget()
            if finish := instance.method("__post_init__"):
                finish.call(call.with_args())
        return instance

    @cached_property
    def fields(self) -> list[str]:
        """Those of a dataclass or a named tuple."""
        statements = (statement for cls in reversed(self.lineage) for statement in cls.node.body)
        names = (s.target.id for s in statements if isinstance(s, ast.AnnAssign) and isinstance(s.target, ast.Name))
        return list(dict.fromkeys(names))


class Instance(Abstract):
    def __init__(self, run: Run, cls: Class) -> None:
        self.cls = cls
        self.attributes: dict[str, Value] = {}
        self.missing: dict[str, Member] = {}  # what stands in for the attributes that nothing was seen to set
        self.base: Extensible | None = None  # the library object that it extends
        self.first_models: dict[str, Value] = {}  # those that `__init__` left
        self.called: set[Function] = set()
        self.is_part = any(is_model(frame.receiver) and frame.is_initialiser for frame in run.frames)  # of a model
        self.created_under = run.conditions

    def initialise_base(self, call: Call) -> None:
        run = call.run
        bases = [
            base for base in self.cls.foreign_bases if isinstance(base, External) and run.library.knows(base.spelling)
        ]
        if not bases and self.cls.foreign_bases:
            guesses = run.library.base_by_method.items()
            bases = [external(run, name) for method, name in guesses if self.cls.find(method) is not ABSENT]
        built = next(leaves(run.call(bases[0], call), run.conditions))[1] if bases else None
        if isinstance(built, Dict) and call.open and not call.args and not call.keywords:
            built.open = False  # it stays empty unless `__init__` fills it
        if isinstance(built, Extensible):
            self.base, built.owner, self.is_model = built, self, built.is_model

    def method(self, name: str) -> Bound | None:
        found = self.cls.find(name)
        return Bound(found, self) if isinstance(found, Function) else None

    def forget(self) -> None:
        """Unknown settings may have replaced the constants."""
        for names in (*(cls.names for cls in reversed(self.cls.lineage)), dict(self.attributes)):
            self.attributes |= {name: Unknown() for name, value in names.items() if is_constant(value)}

    def doubt_replaced_models(self) -> None:
        """A method that nobody calls may run before or after the one that replaced a model."""
        for name, first in self.first_models.items():
            if self.attributes[name] is not first:
                either = Choice(test(Unknown(), "truth"), self.attributes[name], first)
                self.attributes[name] = self.first_models[name] = either

    def attribute(self, run: Run, name: str) -> Value:
        if name in self.attributes:
            return run.current(self.attributes[name])
        found = self.cls if name == "__class__" else self.cls.find(name)
        if isinstance(self.base, Dict) and name in self.base.entries and not isinstance(found, Function):
            return self.base.attribute(run, name)
        if isinstance(found, Function):
            return found.call(Call(run, run.site, [self])) if found.kind == "property" else found.bind(self)
        if found is not ABSENT:
            return run.current(found)
        if name == "__dict__":
            return self.base if isinstance(self.base, Dict) else self._as_dict(run)
        if self.base and not isinstance(inherited := self.base.attribute(run, name), Member):
            return inherited
        if not self.base and (fallback := self.method("__getattr__")):
            return fallback.call(Call(run, run.site, [name]))
        if name not in self.missing:
            self.missing[name] = Member(self, name)
            self.missing[name].reason = f"nothing shows what `{name}` is"
        return self.missing[name]

    def _as_dict(self, run: Run) -> Dict:
        """What is written to it is written to the object."""
        table = Dict(run, open=self.base is not None)
        table.entries, table.created_under, table.imported = self.attributes, self.created_under, False  # type: ignore[assignment]
        return table

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        setter = self.cls.find(f"{name}.setter")
        if isinstance(setter, Function):
            setter.call(Call(run, run.site, [self, value]))
            return
        if name == "__dict__" and not self.base and (table := as_dict(run.definite(value))):
            self._as_dict(run).update(run, table)
            return
        if not isinstance(self.base, Dict):
            old = self.attributes.get(name, self.cls.find(name)) if run.conditions is not self.created_under else DEAD
            old = self.missing.get(name, DEAD) if old is ABSENT else old
            self.attributes[name] = run.written(old, value, self.created_under)
        if self.base:
            self.base.set_attribute(run, name, value)

    def invoke(self, name: str, call: Call) -> Value:
        stored = call.run.current(self.attributes.get(name, self.cls.find(name)))
        if stored is ABSENT or (isinstance(stored, Member) and stored.owner is self):
            if self.base:
                return self.base.invoke(name, call)
            if name == "_asdict":
                return Dict(call.run, self.attributes)
            if not self.method("__getattr__"):
                return call.unknown(f"nothing shows what `{name}` is")
        return call.run.call(self.attribute(call.run, name), call)

    def call(self, call: Call) -> Value:
        target = self.method("__call__") or self.base
        return target.call(call) if target else call.unknown()

    def item(self, run: Run, index: Value) -> Value:
        if method := self.method("__getitem__"):
            return method.call(Call(run, run.site, [index]))
        if self.base:
            return self.base.item(run, index)
        fields = self.cls.fields
        if type(index) is int and -len(fields) <= index < len(fields):
            return self.attribute(run, fields[index])
        return self.attributes.get(index, Unknown()) if isinstance(index, str) and index in fields else Unknown()

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if self.base:
            self.base.set_item(run, index, value)
        elif method := self.method("__setitem__"):
            method.call(Call(run, run.site, [index, value]))
        return self

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        if method := self.method("__iter__"):
            iterator = method.call(Call(run, run.site, []))
            if not isinstance(iterator, Instance | Choice):
                return run.elements(iterator)
        elif self.method("__getitem__"):
            return [self.item(run, unknown("loop"))], False
        elif any(canonical(base).endswith(".NamedTuple") for base in self.cls.foreign_bases):
            return [self.attribute(run, name) for name in self.cls.fields], True
        return (self.base or Unknown()).elements(run)

    def escape(self) -> None:
        if self.base:
            self.base.escape()


class Super(Abstract):
    def __init__(self, receiver: Instance | Class, after: Class) -> None:
        self.receiver = receiver
        self.after = after
        self.cls = receiver.cls if isinstance(receiver, Instance) else receiver

    def attribute(self, run: Run, name: str) -> Value:
        found = self.cls.find(name, self.after)
        if isinstance(found, Function) and found.kind == "property":
            return found.call(Call(run, run.site, [self.receiver]))
        return super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        receiver = self.receiver
        found = self.cls.find(name, self.after)
        if isinstance(found, Function):
            return call.run.call(found.bind(receiver), call)
        if isinstance(receiver, Class):
            return call.unknown()
        if name == "__init__" and not isinstance(receiver.base, Dict):
            receiver.initialise_base(call)
            return None
        return receiver.base.invoke(name, call) if receiver.base else call.unknown()
