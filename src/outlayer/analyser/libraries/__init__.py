"""What the analyser knows of each package. Importing a module here registers its handlers.

Most of what a package does is in its rows (`rules/libraries`). A handler is for what has real behaviour, such as
`compile`. Imports run one way: `core`, then `python`, `data` and `tensors`, then a folder for each framework.
"""

from outlayer.analyser.libraries import data, keras, python, sklearn, tensors, torch
from outlayer.analyser.libraries.core.analysis import Analysis, GuardedPairing
from outlayer.analyser.libraries.core.losses import NEVER_APPLIED, OUT_OF_STEPS
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.lightning import LIGHTNING_STEPS
