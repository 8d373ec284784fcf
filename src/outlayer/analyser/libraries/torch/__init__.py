"""PyTorch, and the packages that build on it."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch import (
    containers,
    data,
    functions,
    layers,
    lightning,
    losses,
    ready_made,
    trainers,
    wrappers,
)

library.base_by_method["forward"] = "torch.nn.Module"
