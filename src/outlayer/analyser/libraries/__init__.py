"""What the analyser knows of each package. Importing a module here registers its handlers.

Most of what a package does is in its rows (`rules/libraries`). A handler is for what has real behaviour, such as
`compile`. Imports run one way: `core`, then `python`, `configs`, `data` and `tensors`, then a folder for each
framework.
"""

from outlayer.analyser.libraries import configs, data, jax, keras, python, sklearn, tensors, torch, transformers
from outlayer.analyser.libraries.configs.hydra import build_as_configured
from outlayer.analyser.libraries.configs.project import Project
from outlayer.analyser.libraries.core.analysis import Analysis, GuardedPairing
from outlayer.analyser.libraries.core.losses import NEVER_APPLIED, OUT_OF_STEPS
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.lightning import LIGHTNING_STEPS
