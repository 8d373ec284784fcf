"""Recognise a loss that is written as arithmetic, by what is done to an output `t`.

A tensor's formula says how it came from `t`, where `y` is anything that is not an output:

    product       t * y                  intersection  a product, summed
    sum           t + y                  total         t, its square or such a sum, summed
    difference    t - y                  ratio         an intersection over a total, as in Dice
    square        t ** 2                 expectation   the mean of an intersection
    negated       -t                     ensemble      a sum of probabilities
    clipped       clip(t)                cut           t, with those above or below a cut-off set to a label
    maximum, logsumexp                   attended      probabilities times the weights of a softmax

A logarithm, a squared difference or a hinge makes a term. Terms pass through further arithmetic, and are recorded as
losses when the value is reduced to one number.
"""

from outlayer.analyser.engine import ABSENT, Call, Run, Site, Unknown, Value, arithmetic, as_number, limits
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import has_origin
from outlayer.analyser.libraries.core.losses import apply_terms, terms_of
from outlayer.analyser.libraries.core.tensors import OPERATORS, Formula, LossValue, Tensor, Term, multiply_matrices
from outlayer.analyser.libraries.tensors.arithmetic import computed
from outlayer.analyser.libraries.tensors.functions import operation
from outlayer.records import ARITHMETIC, LOG, POOLING

_MOST_TERMS = 6
_METHODS = {
    "add": "+",
    "sub": "-",
    "subtract": "-",
    "mul": "*",
    "multiply": "*",
    "div": "/",
    "divide": "/",
    "pow": "**",
}
_FIRST_KINDS = {"*": "product", "+": "sum", "-": "difference"}
_SUMS = ("intersection", "total")


def operate(run: Run, tensor: Tensor, operator: str, other: Value, reflected: bool) -> Value:
    if isinstance(other, LossValue):
        apply_terms(Call(run, run.site, []), tensor)
        return LossValue()
    if isinstance(other, Tensor) and other.holds_scores and not tensor.holds_scores:
        return operate(run, other, operator, tensor, not reflected)
    if isinstance(other, Tensor) and not other.holds_scores and not other.terms and other is not tensor:
        other = Unknown()  # labels, whatever was done to them
    if not tensor.has_history:
        return Tensor(
            rank=None if as_number(other) is None else tensor.rank, has_batch=tensor.has_batch, reason=tensor.reason
        )
    run.credit += limits.STEPS_PER_SETTING * (tensor.formula is not None)  # it may be on the way to a loss
    if isinstance(other, Array) and other.low == other.high == 0 and operator == "+":
        other = 0  # a sum that starts from zeros
    return _operate_on_output(run, tensor, operator, other, reflected)


def _operate_on_output(run: Run, tensor: Tensor, operator: str, other: Value, reflected: bool) -> Value:
    site = run.site
    if (operator == "**" and other == 2 and not reflected) or (operator == "*" and other is tensor):
        return _squared(tensor, site)
    is_negated = (operator == "-" and reflected) or (operator == "*" and (as_number(other) or 0) < 0)
    if is_negated and tensor.formula and tensor.formula.kind == "ratio":
        return _overlap_loss(Call(run, site, []), tensor.formula)
    terms: tuple[Term, ...] = (
        () if operator == "**" else (*terms_of(tensor), *(terms_of(other) if isinstance(other, Tensor) else ()))
    )
    terms += _picked_without_log(tensor, site) if (operator, other) == ("*", -1) else ()
    result = computed(tensor, operator, other, reflected, site)
    is_new_output = result.is_probabilities or result.last_step == "log_softmax" != tensor.last_step
    formula = (
        None if is_new_output and not tensor.is_probabilities else _formula(tensor, operator, other, reflected, result)
    )
    return result.but(
        formula=_placed(formula, other, site), terms=() if is_new_output else tuple(dict.fromkeys(terms))[:_MOST_TERMS]
    )


OPERATORS |= dict.fromkeys(["+", "-", "*", "/", "**"], operate)
OPERATORS["@"] = lambda run, tensor, _, other, reflected: multiply_matrices(run.site, tensor, other)


def _placed(formula: Formula | None, other: Value, site: Site) -> Formula | None:
    is_new_product = formula is not None and formula.kind == "product" and formula.other is other
    return formula._replace(site=site) if formula and is_new_product else formula


def _picked_without_log(tensor: Tensor, site: Site) -> tuple[Term, ...]:
    """`-(one_hot * p).sum()` is a cross-entropy that has lost its logarithm."""
    match tensor.formula:
        case Formula("intersection", source, Array(encoding="one-hot")) if source.kind_step == "softmax":
            return (Term("hand-written cross-entropy", source.but(likely=True), site),)
    return ()


def _formula(tensor: Tensor, operator: str, other: Value, reflected: bool, result: Tensor) -> Formula | None:
    if isinstance(other, Tensor) and other.has_history:
        return _of_outputs(tensor, operator, other)
    old, number = tensor.formula, as_number(other)
    if operator == "**" or (operator == "/" and reflected) or (result.is_probabilities and operator != "+"):
        return None
    if operator == "+" and tensor.is_probabilities and (other == 0 or has_origin(other, "loop")) and not old:
        return Formula("ensemble" if other else "sum", tensor, other) if other else None
    return _first(tensor, operator, other, number) if old is None else _continued(old, operator, other, number)


def _continued(old: Formula, operator: str, other: Value, number: float | None) -> Formula:
    takes_labels = operator == "+" and number is None and old.kind in ("total", "square")
    is_weighted = operator == "*" and old.kind not in _SUMS and as_number(old.other) is not None
    if is_weighted and number is None:
        return Formula("product", old.source, other)
    if operator == "+" and number is None and old.kind in ("product", "intersection"):  # a masked output and the labels
        return old._replace(kind="sum", other=other) if old.kind == "product" else old._replace(has_addend=True)
    return old._replace(other=other) if takes_labels else old


def _first(tensor: Tensor, operator: str, other: Value, number: float | None) -> Formula | None:
    if number is not None and operator in ("*", "/"):
        return Formula("negated" if number < 0 else "product", tensor, number if operator == "*" else 1 / (number or 1))
    if operator == "+" and number is not None and abs(number) < 1e-3:
        return None
    return Formula(_FIRST_KINDS[operator], tensor, other) if operator in _FIRST_KINDS else None


def _of_outputs(first: Tensor, operator: str, second: Tensor) -> Formula | None:
    ours, theirs = first.formula, second.formula
    if operator == "+" and second.is_probabilities and (first.is_probabilities or (ours and ours.kind == "ensemble")):
        return Formula("ensemble", second)
    if operator == "*" and {first.kind_step, second.kind_step} == {"sigmoid", "softmax"}:
        return Formula("attended", first if first.kind_step == "sigmoid" else second)
    if first.layer != second.layer:
        return Formula("difference", first) if operator == "-" and not ours else None
    return _of_formulas(ours, operator, theirs) if ours and theirs else None


def _of_formulas(ours: Formula, operator: str, theirs: Formula) -> Formula | None:
    if operator in ("+", "-") and ours.kind in _SUMS and theirs.kind in _SUMS:
        return Formula("total", ours.source, ours.other or theirs.other)
    if operator == "-" and (ours.kind, theirs.kind) == ("sum", "product"):  # a union
        return ours
    # A weighted mean is also a product over a sum, but no labels are added to that sum.
    has_labels = theirs.other is not None and as_number(theirs.other) is None
    is_overlap = (
        operator == "/"
        and ours.kind == "intersection"
        and ((theirs.kind == "total" and has_labels) or theirs.has_addend)
    )
    return Formula("ratio", ours.source) if is_overlap else None


def _overlap_loss(call: Call, formula: Formula) -> Value:
    source = formula.source
    if not (source.is_logits or source.is_probabilities):
        return Unknown()
    apply_terms(call, source.but(terms=(Term("hand-written overlap loss", source, call.site),)))
    return LossValue()


def _squared(tensor: Tensor, site: Site) -> Tensor:
    result = tensor.then(ARITHMETIC, site).but(formula=None, terms=())
    match tensor.formula:
        case Formula("difference", source, labels) if as_number(labels) is None or labels in (0, 1, -1):
            return result.but(terms=(Term("hand-written distance", source, site, labels),))
        case None if not tensor.terms:
            return result.but(formula=Formula("square", tensor))
    return result.but(terms=tuple(term for term in tensor.terms if term.loss == "hand-written margin loss"))


@operation("square abs")
def square(tensor: Tensor, call: Call) -> Value:
    return _squared(tensor, call.site) if tensor.has_history else tensor.shapeless()


@operation(" ".join(_METHODS))
def by_name(tensor: Tensor, call: Call) -> Value:
    return arithmetic(call.run, _METHODS[call.name.removesuffix("_")], tensor, call.raw(0, "other", "y", "exponent"))


@operation("neg negative")
def negate(tensor: Tensor, call: Call) -> Value:
    return arithmetic(call.run, "*", tensor, -1)


@operation("log")
def log(tensor: Tensor, call: Call) -> Value:
    result = tensor.then(LOG, call.site).but(formula=None, terms=())
    start = tensor.formula.source if tensor.formula and tensor.formula.kind != "ratio" else tensor
    if start.is_logits and start.likely:  # a product that is only taken for logits may well be positive
        return result
    match tensor.formula:
        case None if tensor.kind_step != ARITHMETIC:
            source = tensor
        case Formula("ratio") as formula:
            return _overlap_loss(call, formula)
        case Formula("clipped", source):
            source = source.but(likely=True)
        case Formula("sum", source, shift) if as_number(shift) is None or not source.is_logits:
            source = source.but(likely=source.is_logits)  # an unknown shift is taken for an epsilon
        case _:
            return result
    return result.but(terms=(Term("hand-written log loss", source, call.site),)) if source.has_history else result


@operation("logsumexp reduce_logsumexp")
def logsumexp(tensor: Tensor, call: Call) -> Value:
    axis = call.arg(0, "dim", "axis")
    result = tensor.then(ARITHMETIC, call.site).shapeless().but(formula=None, terms=())
    if not tensor.has_history or axis is ABSENT or tensor.meaning_of(axis) != "classes" or tensor.units == 1:
        return result
    terms = terms_of(tensor.activated("log_softmax", call.site, axis))
    return result.but(formula=Formula("logsumexp", tensor), terms=terms)


@operation("mean reduce_mean sum reduce_sum")
def reduce(tensor: Tensor, call: Call) -> Value:
    to_one_number, is_sum = call.arg(0, "dim", "axis", "reduction_indices", default=None) is None, "sum" in call.name
    if to_one_number and apply_terms(call, tensor):
        return LossValue()
    is_average = not is_sum or tensor.is_logits or (tensor.formula and tensor.formula.kind == "attended")
    leaves_range = to_one_number or tensor.is_decided or not is_average
    result = tensor.then(ARITHMETIC if leaves_range else POOLING, call.site).shapeless()
    result = result.but(has_batch=tensor.has_batch and call.arg(0, "dim", "axis") != 0, terms=terms_of(tensor))
    return result.but(formula=_reduced(tensor, is_sum) if tensor.has_history else None)


def _reduced(tensor: Tensor, is_sum: bool) -> Formula | None:
    match tensor.formula:
        case None:
            return Formula("total", tensor) if is_sum else None
        case Formula("product", _, other) as formula if as_number(other) is None:
            return formula._replace(kind="intersection")
        case Formula("sum" | "square") as formula:
            return formula._replace(kind="total")
        case Formula("intersection") as formula if not is_sum:
            return formula._replace(kind="expectation")
        case Formula("intersection" | "total" | "ratio") as formula:
            return formula
    return None
