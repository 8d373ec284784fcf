"""Run a PyTorch module and its criterion once, and see what reaches each loss function."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from outlayer.errors import OutlayerError
from outlayer.live.arrays import (
    NUMERIC,
    as_labels,
    is_several,
    leaves,
    map_inputs,
    require_batch,
    sample_batch,
    to_numpy,
)
from outlayer.live.observation import Observation, users_code
from outlayer.live.state import untouched
from outlayer.live.tape import caller, package
from outlayer.live.torch_flow import Flow, Flows
from outlayer.live.torch_trial import backward_failure, losses_in, require_in_range
from outlayer.live.trial import Failure, crash, may_be_bad_luck, not_finite
from outlayer.records import Loss, Output, Pairing, Span
from outlayer.rules import Rules

_NEED_MORE = ("CTCLoss", "GaussianNLLLoss")  # these take further arguments, beside an output and its labels
_MAIN_OUTPUTS = ("logits", "out")  # as Transformers and torchvision name them
_WHICH = "it is not clear which output the loss takes; say so, as in loss=lambda out, y: criterion(out[0], y)"


def torch_observations(model: Any, y: Any, loss: Any, x: Any, span: Span, rules: Rules) -> list[Observation]:
    if x is None:
        raise OutlayerError("x: a PyTorch module shows its head only when it runs. Pass one batch of inputs as x.")
    require_batch(x)
    criteria = loss.values() if isinstance(loss, Mapping) else loss if isinstance(loss, list | tuple) else [loss]
    if not all(each is None or callable(each) for each in criteria):
        raise OutlayerError(f"loss: should be a criterion, such as nn.CrossEntropyLoss(), not {loss!r}.")

    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(untouched(model, loss, x))
        stack.enter_context(torch.enable_grad())
        if "torch._dynamo" in sys.modules:  # compiled code hides its operations
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        with users_code("x: the model failed on it", "Pass one batch, as the training loop would."):
            x = map_inputs(partial(_as_input, like=next(model.parameters(), torch.empty(0))), x)
            sizes = [len(tensor) for _, tensor in leaves(x) if tensor.ndim]
            observer = _Observer(Flows(model, sizes[0] if sizes else None, rules), span, rules)
            for _, tensor in leaves(x):
                observer.flows.start(tensor)
            model.train()
            with observer:
                output = _call(model, x)
        with users_code("loss: it failed on the model's output and y", "It is called as loss(output, y)."):
            observer.apply(loss, output, y)
    return observer.observations


def _as_input(given: Any, like: Any) -> Any:
    """A copy on the model's device, as the model may change its input in place."""
    if isinstance(given, torch.Tensor):
        return given.detach().to(like.device, copy=True).requires_grad_(given.requires_grad)
    array = np.asarray(given)
    if array.dtype.kind not in NUMERIC:
        return given
    return torch.tensor(array.copy(), dtype=like.dtype if array.dtype.kind == "f" else None, device=like.device)


def _call(model: Any, x: Any) -> Any:
    """A tuple or a dict is spread over the arguments, unless `forward` takes it whole."""
    try:
        parameters = inspect.signature(getattr(model, "_orig_mod", model).forward).parameters
    except TypeError, ValueError:  # TorchScript
        return model(*x) if isinstance(x, tuple) else model(x)
    kinds = {each.kind for each in parameters.values()}
    if isinstance(x, dict) and (x.keys() & parameters.keys() or kinds == {inspect.Parameter.VAR_KEYWORD}):
        return model(**x)
    takes_several = len(parameters) > 1 or inspect.Parameter.VAR_POSITIONAL in kinds
    return model(*x) if isinstance(x, tuple | list) and leaves(x) and takes_several else model(x)


class _Observer(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, flows: Flows, span: Span, rules: Rules) -> None:
        super().__init__()
        self.flows, self.span, self.rules = flows, span, rules
        self.observations: list[Observation] = []
        self.batches: list[tuple[NDArray[Any], NDArray[Any]]] = []  # each batch of labels, and all of them
        self.outputs: list[Any] = []  # that reached a loss function, since the last loss was judged
        self.has_labels = True
        self.name = "output"

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if key := self._loss_key(function):
            options = inspect.signature(function).bind(*args, **kwargs).arguments
            output, target = list(options.values())[:2]
            self._record_loss(key, output, target, options)
            return self._compute(key, partial(function, *args, **kwargs), output, target, options)
        return self.flows.run(function, getattr(function, "__name__", "").strip("_"), args, kwargs)

    def apply(self, loss: Any, output: Any, y: Any) -> None:
        """Hand each output to its criterion, as a training loop would."""
        if isinstance(loss, Mapping | list | tuple) or (_is_built_in(loss) and _has_labels_for_each(output, y)):
            self._apply_each(loss, output, y)
        elif loss is None and self.observations:  # the model has computed its own
            self._judge_result(losses_in(output), since=0)
        elif loss is None:
            self._unresolved(output, "no loss was given; pass the criterion as loss")
        elif not _is_built_in(loss) or isinstance(output, torch.Tensor):
            self._apply_one(loss, output, y)
        elif (main := self._main_output(output)) is not None:
            self._apply_one(loss, main, y)
        else:
            self._unresolved(output, _WHICH)

    def _apply_one(self, loss: Any, output: Any, y: Any) -> None:
        inner = loss.func if isinstance(loss, partial) else loss
        name = getattr(inner, "__name__", type(inner).__name__)
        key = self.rules.loss_named(name, "torch") if _is_built_in(loss) else None
        self.has_labels, before = y is not None, len(self.observations)
        result, batches = None, len(self.batches)
        if key and key in _NEED_MORE:
            self._record_loss(key, output, self._as_target(y, output), {})
        elif y is not None or key:
            target = self._as_target(y, output)
            with self:
                result = loss(output, target)
        if len(self.observations) == before:
            hint = "calls no loss function that is known" if self.has_labels else "cannot be followed without y"
            self._unresolved(output, f"the loss '{name}' {hint}")
        if y is not None:
            picked = [len(batch) for batch, labels in self.batches[batches:] if len(batch) != len(labels)]
            losses = [result] if isinstance(result, torch.Tensor) else losses_in(result)
            self._judge_result(losses, before, is_unlucky=bool(picked) and may_be_bad_luck(output, min(picked)))

    def _judge_result(self, losses: list[Any], since: int, *, is_unlucky: bool = False) -> None:
        """Only the final loss counts, as a criterion may mask a NaN on the way."""
        outputs, self.outputs = self.outputs, []
        if not any(observation.trial for observation in self.observations[since:]):
            self._fail((None if is_unlucky else not_finite(losses)) or backward_failure(losses, outputs))

    def _fail(self, failure: Failure | None) -> None:
        if failure:
            self.observations[-1] = replace(self.observations[-1], trial=lambda: failure)

    def _apply_each(self, loss: Any, output: Any, y: Any) -> None:
        outputs = _keyed(output)
        losses = _keyed(loss) if isinstance(loss, Mapping | list | tuple) else dict.fromkeys(_keyed(y), loss)
        labels = _keyed(y) if isinstance(y, Mapping) or is_several(y, len(losses)) else dict.fromkeys(losses, y)
        for argument, keys in {"y": labels, "loss": losses}.items():
            if keys.keys() - outputs.keys():
                raise OutlayerError(f"{argument}: is for {list(keys)}, but the model's outputs are {list(outputs)}.")
        for key, each in losses.items():
            if each is not None:
                self.name = f"output {key!r}"
                self.apply(each, outputs[key], labels.get(key))

    def _main_output(self, output: Any) -> Any:
        for name in _MAIN_OUTPUTS:
            main = output.get(name) if isinstance(output, Mapping) else getattr(output, name, None)
            if isinstance(main, torch.Tensor):
                return main
        tensors = [tensor for _, tensor in leaves(output)]
        # Beside a recurrent state, say, only one comes from a head.
        heads = [each for each in tensors if (flow := self.flows.tape.get(each)) and flow.output.from_layer]
        return tensors[0] if len(tensors) == 1 or (len(heads) == 1 and heads[0] is tensors[0]) else None

    def _as_target(self, y: Any, output: Any) -> Any:
        if y is None:
            return torch.zeros_like(output)
        if isinstance(y, Mapping):
            return {key: self._as_target(each, output) for key, each in y.items()}
        if isinstance(y, tuple) and is_several(y, len(y)):
            return tuple(self._as_target(each, output) for each in y)
        labels = as_labels(y)
        tensors = [tensor for _, tensor in leaves(output) if tensor.ndim]
        sizes = [size for size in (self.flows.batch_size, *map(len, tensors)) if size]
        batch = sample_batch(labels, len(labels) if len(labels) in sizes or not sizes else sizes[0])
        self.batches.append((batch, labels))
        # torch.tensor makes float32 of Python's floats.
        dtype = torch.float32 if isinstance(y, list | tuple) and batch.dtype == float else None
        dtype = y.dtype if isinstance(y, torch.Tensor) else dtype
        return torch.tensor(batch, dtype=dtype, device=tensors[0].device if tensors else None)

    def _loss_key(self, function: Any) -> str | None:
        if getattr(function, "__module__", None) != "torch.nn.functional":
            return None
        return self.rules.loss_named(function.__name__, "torch")

    def _record_loss(self, key: str, output: Any, target: Any, options: dict[str, Any]) -> None:
        """Note a call of a loss function."""
        rule = self.rules.losses[key]
        if rule.family == "regression" and target.requires_grad and not output.requires_grad:
            output, target = target, output
        labels = self._labels(target) if self.has_labels else None
        flow = self.flows.tape.get(output)
        takes_classes = rule.labels in ("ids", "ids-or-rows")
        axis = _loss_axis(output, labels) if takes_classes else (flow and flow.class_axis) or -1
        flag = bool(options.get(rule.flag.name, rule.flag.default)) if rule.flag else False
        ignored = options.get("ignore_index")
        loss = Loss(key, caller(), flag, ignores_ids=ignored not in (None, -100))
        pairing = Pairing(self.span, "torch", self._output(output, flow, axis), loss)
        if key == "KLDivLoss" and options.get("log_target"):
            labels = None if labels is None else np.exp(labels)
        # The checks take the model for float32, so any float that is the model's own counts as that.
        same_float = target.dtype == output.dtype and target.is_floating_point()
        dtype = "float32" if same_float else str(target.dtype).removeprefix("torch.")
        self.observations.append(Observation(self.name, pairing, labels, dtype, axis, ignored))

    def _compute(self, key: str, call: Callable[[], Any], output: Any, target: Any, options: dict[str, Any]) -> Any:
        """Run a loss function. If it crashes, zeros stand in for it, so that the rules can still name the cause."""
        takes_classes = self.rules.losses[key].labels in ("ids", "ids-or-rows")
        if self.has_labels:
            try:
                require_in_range(key, output, target, options.get("ignore_index"), takes_ids=takes_classes)
                self.outputs.append(output)
                return call()
            except Exception as error:
                self._fail(crash(error))
        if options.get("reduction") != "none":
            return output.new_zeros((), requires_grad=output.is_floating_point())
        return output.new_zeros(output.shape[:1] + output.shape[2:] if takes_classes else output.shape)

    def _labels(self, target: Any) -> NDArray[Any]:
        """All the labels, if the criterion has only cast or reshaped their batch; otherwise what it made of it."""
        given = np.atleast_1d(to_numpy(target))
        for batch, labels in self.batches:
            same = np.array_equal(given.ravel(), batch.astype(given.dtype).ravel(), equal_nan=True)
            if same and given.size and labels.size % (given.size // len(given)) == 0:
                return labels.reshape(-1, *given.shape[1:])
        return given

    def _output(self, tensor: Any, flow: Flow | None, axis: int) -> Output:
        output = flow.output if flow else Output(self.span, from_layer=False)
        if not tensor.ndim or (tensor.ndim == 1 and flow and flow.class_axis == 0 and len(tensor) > 1):
            return output  # one example, with no batch axis
        units = tensor.shape[axis] if tensor.ndim > 1 else 1
        return replace(output, units=units, rank=tensor.ndim, shape=tuple(tensor.shape))

    def _unresolved(self, output: Any, reason: str) -> None:
        """The head is still judged by itself, if there is just one."""
        head = None
        if isinstance(output, torch.Tensor) and (flow := self.flows.tape.get(output)):
            head = self._output(output, flow, flow.class_axis or -1)
        self.observations.append(Observation(self.name, Pairing(self.span, "torch", head, None, reason=reason)))


def _is_built_in(loss: Any) -> bool:
    loss = loss.func if isinstance(loss, partial) else loss
    return package(getattr(loss, "__module__", None)) == "torch"


def _has_labels_for_each(output: Any, y: Any) -> bool:
    return isinstance(y, Mapping) or (isinstance(output, tuple | list) and is_several(y, len(output)))


def _keyed(given: Any) -> dict[Any, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    return dict(enumerate(given)) if isinstance(given, list | tuple) else {0: given}


def _loss_axis(output: Any, labels: NDArray[Any] | None) -> int:
    """A loss takes the classes from axis 1, but the labels may show that the model has them last."""
    if output.ndim < 3 or labels is None or labels.dtype.kind not in NUMERIC:
        return 1
    if labels.shape[1:] == output.shape[1:]:
        return -1 if np.allclose(labels.sum(-1), 1) and not np.allclose(labels.sum(1), 1) else 1
    return -1 if labels.shape[1:] == output.shape[1:-1] != output.shape[2:] else 1
