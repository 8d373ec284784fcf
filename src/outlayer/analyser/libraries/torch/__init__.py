"""PyTorch, and the packages that build on it."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch import (
    containers,
    data,
    functions,
    geometric,
    layers,
    lightning,
    losses,
    monai,
    ready_made,
    recurrent,
    skorch,
    timm,
    trainers,
    wrappers,
)

library.base_by_method["forward"] = "torch.nn.Module"
