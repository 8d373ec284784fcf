"""Follow what each PyTorch operation makes of the last learned layer's output."""

import re
from dataclasses import dataclass, replace
from typing import Any

import torch

from outlayer.live.tape import Tape, caller
from outlayer.records import ARITHMETIC, DROPOUT, RESHAPE, Axis, Output, Step
from outlayer.rules import Rules

_LEARNED = re.compile(r"linear|conv(_transpose)?\dd|matmul|mm|addmm")
_OPERATORS = re.compile("^[ri](?=add|sub|mul|div|truediv)|^special_")  # other names of the same functions
_SOFTMAXES = ("softmax", "log_softmax")
_EPSILON = 1e-3  # at most this is added to a probability, or clamped off it, to guard a logarithm


@dataclass(frozen=True, slots=True)
class Flow:
    output: Output
    class_axis: int | None = None  # where the layer's nodes are now
    depth: int | None = None  # learned layers since the input, while nothing has bent it


class Flows:
    def __init__(self, model: Any, batch_size: int | None, rules: Rules) -> None:
        self.tape: Tape[Flow] = Tape()
        self.batch_size = batch_size
        self.rules = rules
        self.owners = {id(weight): name.rpartition(".")[0] or None for name, weight in model.named_parameters()}

    def start(self, tensor: Any) -> None:
        self.tape.put(tensor, Flow(Output(caller(), from_layer=False), depth=0))

    def run(self, function: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Run one operation, and note what its result is."""
        step = self._step_name(name, kwargs)
        operands = [each for each in (*args, *kwargs.values()) if isinstance(each, torch.Tensor)] if step else []
        flows = [self.tape.get(each) for each in operands]  # before an operation in place outdates them
        result = function(*args, **kwargs)
        if not step or not operands or not isinstance(result, torch.Tensor) or not result.is_floating_point():
            return result
        before = flows[0] or Flow(Output(caller(), from_layer=False))
        if step == "learned":
            after = self._learned(name, operands, flows, result)
        elif step == "linear" or (_guards_logarithm(name, args, kwargs) and _is_probability(before)):
            after = before
        elif step == ARITHMETIC and len(operands) > 1:  # a gate or a skip connection, not a head's own chain
            after = _combined(flows, before)
        else:
            axis = self._axis(before, result, args, kwargs) if step in _SOFTMAXES else "classes"
            after = _then(before, Step(step, caller(), axis), operands[0], result)
        if after:
            self.tape.put(result, after)
        return result

    def _step_name(self, name: str, kwargs: dict[str, Any]) -> str | None:
        if _LEARNED.fullmatch(name):
            return "learned"
        if name == "hardtanh":
            limits = kwargs.get("min_val"), kwargs.get("max_val")
            return "relu6" if limits == (0, 6) else ARITHMETIC
        if name == "getitem":
            return RESHAPE
        known = self.rules.catalog.find(f"tensor.{_OPERATORS.sub('', name)}")
        if known is None or name in ("detach", "numpy"):
            return None
        if known.applies == DROPOUT and not (kwargs.get("p", True) and kwargs.get("training", True)):
            return "linear"
        return RESHAPE if known.applies == "linear" and known.row.shape == "unknown" else known.applies

    def _learned(self, name: str, operands: list[Any], flows: list[Flow | None], result: Any) -> Flow | None:
        at = 1 if name == "addmm" else 0
        weight, before = operands[at + 1], flows[at]
        weight = weight if weight._base is None else weight._base
        # A weight may be computed from parameters, as under weight norm; a fixed filter is no learned layer.
        is_learned = isinstance(weight, torch.nn.Parameter) or ("m" not in name and weight.requires_grad)
        if not is_learned or operands[at + 1].ndim < 2:
            return None
        axis = 1 if name.startswith("conv") else result.ndim - 1
        depth = before.depth + 1 if before and before.depth is not None else None
        layer = self.owners.get(id(weight))
        return Flow(Output(caller(), units=result.shape[axis], layer=layer, linear_layers=depth or 0), axis, depth)

    def _axis(self, before: Flow, result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Axis:
        rank = result.ndim
        dim = args[1] if len(args) > 1 else kwargs.get("dim", kwargs.get("axis"))
        dim = int(rank not in (0, 1, 3)) if dim is None else dim % max(rank, 1)  # the first is PyTorch's default
        if dim == before.class_axis or (rank == 2 and dim == 1):
            return "classes"
        if dim == 0 and rank:
            return "batch" if rank <= 2 and len(result) == self.batch_size else "first"
        return "other"


def _combined(flows: list[Flow | None], first: Flow) -> Flow:
    main = next((flow for flow in flows if flow and flow.output.from_layer), first)
    return Flow(replace(main.output, steps=(Step(ARITHMETIC, caller()),), linear_layers=0))


def _then(before: Flow, step: Step, operand: Any, result: Any) -> Flow:
    output, axis = before.output, before.class_axis
    steps = (*output.steps, step)
    if step.name in _SOFTMAXES and step.axis == "classes" and result.ndim == 2:
        output, axis = replace(output, units=result.shape[1]), 1
    elif result.shape != operand.shape:
        axes = [at for at, size in enumerate(result.shape) if size == output.units and at]
        axis = axis if axis in axes and result.ndim == operand.ndim else axes[-1] if axes else None
        # One column of a softmax, or several softmaxes side by side, are not one distribution.
        if axis is None and output.units != 1 and any(each.name in _SOFTMAXES for each in steps):
            steps = (Step(ARITHMETIC, step.span),)
    return Flow(replace(output, steps=steps), axis, before.depth if step.name in (RESHAPE, DROPOUT) else None)


def _is_probability(flow: Flow) -> bool:
    steps = [step.name for step in flow.output.steps if step.name != RESHAPE]
    return bool(steps) and steps[-1] in ("softmax", "sigmoid")


def _guards_logarithm(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    numbers = [each for each in (*args[1:], *kwargs.values()) if each is not None]
    if not numbers or not all(isinstance(each, int | float) for each in numbers):
        return False
    if name in ("add", "radd", "iadd"):
        return bool(abs(numbers[0]) <= _EPSILON)
    return name.startswith("cl") and all(min(abs(each), abs(1 - each)) <= _EPSILON for each in numbers)
