"""The rules. A file holds one, or a few related ones, with their checks and remedies. Each file here is imported."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
