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

__all__ = ["containers", "data", "functions", "layers", "lightning", "losses", "ready_made", "trainers", "wrappers"]

library.packages |= {"torch", "torchvision", "timm", "lightning", "pytorch_lightning"}
library.conventions |= {"torch": "torch", "torchvision": "torchvision", "nn": "torch.nn", "F": "torch.nn.functional"}
library.base_by_method["forward"] = "torch.nn.Module"

library.rewrite(r"^torch\.nn\.(modules\.([a-z_]+\.)?|parallel\.([a-z_]+\.)?|parameter\.)", "torch.nn.")
library.rewrite(r"^torch\.utils\.data\.[a-z_]+\.", "torch.utils.data.")
library.rewrite(r"^torchvision\.(datasets|ops)\.[a-z_0-9]+\.", r"torchvision.\1.")
library.rewrite(r"^(pytorch_lightning|lightning\.pytorch)(\.[a-z_]+)*\.(?=[A-Z])", "lightning.")
