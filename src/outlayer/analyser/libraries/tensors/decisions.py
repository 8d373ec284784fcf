"""From scores to labels: thresholds and argmax."""

import re

from outlayer.analyser.engine import ABSENT, Call, List, Run, Site, Unknown, Value, as_int, as_number
from outlayer.analyser.libraries.core.analysis import record, use
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import OPERATIONS, OPERATORS, Formula, Tensor
from outlayer.analyser.libraries.tensors.functions import operation
from outlayer.records import ARGMAX, ARITHMETIC, POOLING, THRESHOLD

_COMPARISONS = {"gt": ">", "greater": ">", "le": ">", "less_equal": ">", "eq": "==", "equal": "==", "ne": "=="}
_COMPARISONS |= {"ge": "<", "greater_equal": "<", "lt": "<", "less": "<"}  # `a >= b` is `not a < b`
_DROPS_INDICES = re.compile(r", _\w*\)? =")
_COUNTED = re.compile(r"\)(\.float\(\))?\.(sum|mean)\(")
_PERCENT = re.compile(r":[^{}]*%\}")


def compare(run: Run, tensor: Tensor, relation: str, other: Value, reflected: bool) -> Value:
    site = run.site
    if isinstance(other, Tensor) and other.has_history and not other.is_decided:
        use(run, List(run, [tensor, other]), "computation", site)
        return Unknown()
    if relation == "==":
        # What a call returned may be the tensor's own maximum.
        are_labels = isinstance(other, Array | Tensor) or (
            isinstance(other, Unknown) and (other.made_at is None or tensor.kind_step == ARGMAX)
        )
        if are_labels:
            is_guarded = not run.conditions.keys() <= run.scope.created_under.keys()
            record(
                run,
                _beside(tensor, other),
                "comparison",
                site,
                name=_form_of_labels(other, site),
                is_guarded=is_guarded,
            )
        else:
            use(run, tensor, "computation", site)
        # Whether each prediction is right is no longer a prediction.
        return (Tensor() if are_labels else tensor).then(THRESHOLD, site) if tensor.kind_step == ARGMAX else Unknown()
    # `p >= 0` and whatever is asserted only test that the values are in range.
    is_range_test = (other == 0 and (relation == "<") != reflected) or site[0].segment(site[1]).lstrip().startswith(
        "assert"
    )
    record(run, tensor, "threshold", site, threshold=_cut_off(other), name="range" if is_range_test else "")
    return tensor.then(THRESHOLD, site).but(formula=None, terms=())


OPERATORS |= dict.fromkeys(["<", ">", "=="], compare)


def _beside(tensor: Tensor, labels: Value) -> Tensor:
    """Where the classes of one-hot labels are shows that axis 0 of the output holds the examples."""
    if isinstance(labels, Tensor) and labels.last_step == tensor.last_step == ARGMAX and tensor.layer:
        *before, ours = tensor.steps
        if ours.axis in ("other", "first") and ours.dim == 0 and labels.steps[-1].dim in (1, -1):
            return tensor.but(steps=(*before, ours._replace(axis="batch")))
    return tensor


def _form_of_labels(labels: Value, site: Site) -> str:
    """To sum or average the comparison shows that they are a batch."""
    if isinstance(labels, Array) and labels.rank:
        return "vector" if labels.rank == 1 else "batch"
    return "batch" if _COUNTED.search(site[0].segment(site[1])) else ""


def _cut_off(value: Value) -> float | None:
    return as_number(value.defaults[0] if isinstance(value, Unknown) and value.defaults else value)


@library.method("< >")
def cut_unknown(receiver: Value, call: Call) -> Value:
    """Whatever is cut at a fraction gives hard labels."""
    return Tensor().then(THRESHOLD, call.site)


@operation(" ".join(_COMPARISONS))
def compare_by_name(tensor: Tensor, call: Call) -> Value:
    call.run.site = call.site
    return compare(call.run, tensor, _COMPARISONS[call.name.removesuffix("_")], call.arg(0, "other", "y"), False)


@operation("round rint around")
def round_(tensor: Tensor, call: Call) -> Value:
    if call.arg(0, "decimals", default=0) != 0:
        return tensor
    record(call.run, tensor, "threshold", call.site, threshold=0.5, name="round")
    return tensor.then(THRESHOLD if tensor.is_probabilities or tensor.is_decided else ARITHMETIC, call.site)


def _indices(tensor: Tensor, axis: Value, call: Call) -> Tensor:
    # A head whose size is not known is taken to have several nodes.
    sized = tensor.but(units="its") if tensor.units is None and tensor.class_axis is not None else tensor
    meaning = "other" if as_int(axis) is None else sized.meaning_of(axis)
    indices = tensor.then(ARGMAX, call.site, axis="all" if axis is None else meaning, dim=as_int(axis))
    return indices.but(rank=0 if axis is None else None, class_axis=None, formula=None, terms=())


@operation("argmax")
def argmax(tensor: Tensor, call: Call) -> Value:
    default = (
        -1
        if "backend" in call.spelling
        else 0
        if call.spelling.startswith("tensorflow.") and "keras" not in call.spelling
        else None
    )
    indices = _indices(tensor, call.arg(0, "dim", "axis", "dimension", default=default), call)
    if tensor.has_history:
        record(call.run, indices, "argmax", call.site)
    return indices


@operation("amax reduce_max min amin reduce_min")
def extreme(tensor: Tensor, call: Call) -> Value:
    if "min" in call.name:
        return tensor.then(ARITHMETIC, call.site).shapeless().but(formula=None) if not call.args else call.unknown()
    return tensor.then(POOLING, call.site).shapeless().but(formula=Formula("maximum", tensor), terms=())


@operation("max topk top_k")
def largest(tensor: Tensor, call: Call) -> Value:
    axis = call.arg(0, "dim") if call.name == "max" else call.arg(1, "dim", default=-1)
    values = extreme(tensor, call)
    if axis is ABSENT or call.spelling.startswith(("numpy", "jax.numpy", "keras")):
        return values
    if as_int(axis) is None:  # the larger of two tensors
        return tensor.then(ARITHMETIC, call.site).but(formula=None)
    return _Largest(call, values, _indices(tensor, axis, call), tensor.has_history)


class _Largest(List):
    """The largest values and their indices. It is an argmax only if the indices are taken."""

    def __init__(self, made: Call, values: Value, indices: Tensor, is_traced: bool) -> None:
        super().__init__(made.run, [values, indices], is_tuple=True)
        self.names = ("values", "indices")
        self._site, self._indices, self._is_traced = made.site, indices, is_traced

    def item(self, run: Run, index: Value) -> Value:
        if run.definite(index) in (1, -1, "indices"):
            self._take(run)
        return super().item(run, index)

    def unpack(self, run: Run, count: int) -> list[Value]:
        code, node = self._site
        if not _DROPS_INDICES.search(code.segment(node)):
            self._take(run)
        return super().unpack(run, count)

    def _take(self, run: Run) -> None:
        if self._is_traced:
            record(run, self._indices, "argmax", self._site)


def shown(tensor: Tensor, call: Call) -> Value:
    """In an f-string."""
    code, node = call.site
    written = code.lines[node.lineno - 1].encode(errors="replace")[node.col_offset : node.end_col_offset]
    if _PERCENT.search(written.decode(errors="replace")):
        record(call.run, tensor, "percentage", call.site)
    return Unknown()


OPERATIONS["format"] = shown
