"""Compute a PyTorch loss and its gradient, without harm to the process."""

from collections.abc import Mapping
from typing import Any

import torch

from outlayer.live.arrays import leaves
from outlayer.live.trial import Failure, crash


def require_in_range(key: str, output: Any, target: Any, ignored: int | None, *, takes_ids: bool) -> None:
    """Refuse what PyTorch would. On a GPU its own refusal is an assert, after which the device cannot be used."""
    if key == "BCELoss":
        if not all(((each >= 0) & (each <= 1)).all() for each in (output, target)):
            raise ValueError("a value is not between 0 and 1")
    elif takes_ids and output.ndim and not target.is_floating_point():
        ids, classes = target.long(), output.shape[min(1, output.ndim - 1)]
        ids = ids if ignored is None else ids[ids != ignored]
        if ((ids < 0) | (ids >= classes)).any():
            raise IndexError(f"a class id is not between 0 and {classes - 1}")


def losses_in(result: Any) -> list[Any]:
    """The loss among the results of a model or a criterion: the one of that name, or else each scalar."""
    named = result.get("loss") if isinstance(result, Mapping) else getattr(result, "loss", None)
    if isinstance(named, torch.Tensor):
        return [named]
    tensors = [each for _, each in leaves(result) if isinstance(each, torch.Tensor)]
    return [each for each in tensors if not each.ndim and each.requires_grad]


def backward_failure(losses: list[Any], outputs: list[Any]) -> Failure | None:
    """The pass stops at the outputs, so it reaches no weight, no optimizer's hook and no other process."""
    losses, outputs = ([each for each in tensors if each.requires_grad] for tensors in (losses, outputs))
    try:
        if losses and outputs:
            torch.autograd.grad([each.sum() for each in losses], outputs, retain_graph=True, allow_unused=True)
    except Exception as error:
        # A reentrant checkpoint refuses such a partial pass, but not the whole one of training.
        return None if "reentrant" in str(error) else crash(error)
    return None
