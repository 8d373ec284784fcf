"""What the analyser knows of each package. Importing a module here registers its handlers.

Imports run one way: `core`, then `python`, `data` and `tensors`, then a folder for each framework, then `transformers`.
A framework's folder holds all that is its own, and its `__init__.py` says how its names are spelled.
"""

from outlayer.analyser.libraries import data, keras, python, sklearn, tensors, torch, transformers
from outlayer.analyser.libraries.core.analysis import Analysis, Meeting
from outlayer.analyser.libraries.core.meetings import NEVER_APPLIED, OUT_OF_STEPS
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.lightning import LIGHTNING_STEPS

__all__ = [
    "LIGHTNING_STEPS",
    "NEVER_APPLIED",
    "OUT_OF_STEPS",
    "Analysis",
    "Meeting",
    "data",
    "keras",
    "library",
    "python",
    "sklearn",
    "tensors",
    "torch",
    "transformers",
]
