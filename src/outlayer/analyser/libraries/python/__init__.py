"""The built-ins and the standard library, as far as models and losses travel through them."""

from outlayer.analyser.libraries.core.idioms import only_looks
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.python import (
    containers,
    copying,
    functions,
    options,
    reflection,
    scalars,
)

library.displays += ("builtins.print", "matplotlib.", "seaborn.", "logging.")
library.function("builtins", "print")(only_looks)
