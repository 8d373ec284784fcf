"""The output has too few nodes or too many, for the labels or for the task."""

from outlayer.checks.catalogue.loss_for_task import loss_for_task, valid_heads
from outlayer.checks.changes import Change, Nodes
from outlayer.checks.facts import counted
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import MEASURING, ROWS, Subject
from outlayer.checks.values import SOFTMAXES
from outlayer.records import Severity
from outlayer.rules.schema import Task

WRONG = Rule("node-count", "labels", about_labels=True, needs_sure_labels=True)
SPARE = Rule("spare-nodes", "labels", about_labels=True)


@check(precedence=25)
def for_ids(subject: Subject) -> Faults:
    if has_two_sigmoids_for_ids(subject):
        yield _fault(subject, "width", 1)
    elif lacks_nodes_for_ids(subject):
        yield _fault(subject, "ids", int(subject.target.high or 0) + 1)


def has_two_sigmoids_for_ids(subject: Subject) -> bool:
    """Several sigmoids for labels of 0 and 1. It is reported as a wrong node count, and not as a wrong encoding."""
    target = subject.target
    are_flags = target.encoding == "ids" and target.width in (None, 1) and target.classes == 2 and not subject.recoded
    is_binary = subject.loss is not None and subject.family == "binary" and subject.loss.labels == "like-output"
    return are_flags and is_binary and (subject.units or 1) > 1 and subject.activation not in SOFTMAXES


def id_range(subject: Subject) -> tuple[float, float] | None:
    """The lowest and the highest label, if they are class ids that each need a node."""
    low, high, loss = subject.target.low, subject.target.high, subject.pairing.loss
    if low is None or high is None or loss is None or loss.ignores_ids or not subject.gets_ids or subject.recoded:
        return None
    are_measurements = any(fault.case == "classes" and fault.severity == "error" for fault in loss_for_task(subject))
    return None if are_measurements else (low, high)


def lacks_nodes_for_ids(subject: Subject) -> bool:
    """Whether an id has no node, and numbering the classes from 0 would not give it one."""
    if subject.units is None or (ids := id_range(subject)) is None:
        return False
    low, high = ids
    return high >= subject.units and (subject.target.classes or high - low + 1) > subject.units


@check(precedence=50)
def for_columns(subject: Subject) -> Faults:
    loss, target, units = subject.loss, subject.target, subject.units
    if units is None or loss is None or loss.labels in ("other", "ids") or subject.gets_ids or subject.recoded:
        return
    if units == 1 and target.encoding == "one-hot" and target.width is None and target.classes is None:
        yield _fault(subject, "one-hot", None)
    if target.width in (None, units) or target.shape is not None:
        return
    # Labels shaped (N, T) suit a one-node output shaped (N, T, 1).
    if units > 1 or subject.output.rank == 2 or (target.encoding == "one-hot" and not subject.has_label_per_step):
        yield _fault(subject, "width", target.width, "warning" if _spreads_column(subject) else "error")


def _spreads_column(subject: Subject) -> bool:
    """Whether one column is spread over all the nodes of a regression, which is wasteful but well defined."""
    target = subject.target
    is_column_in_code = target.width == 1 and bool(target.span or target.rank)
    return subject.profile.stretches_labels == "always" and subject.family in MEASURING and is_column_in_code


@check(precedence=60)
def for_task(subject: Subject) -> Faults:
    task, target, units = subject.task, subject.target, subject.units
    expected = _expected_nodes(subject)
    if units is None or not expected or units in expected:
        return
    if units > expected[0] and subject.gets_ids:
        if target.high is None or units > target.high + 1:
            yield _fault(subject, "default", expected[0])._replace(rule=SPARE)
    else:
        # Under a classification loss the class count is a fact, even if the task is a guess.
        is_sure = subject.family in ("binary", "categorical") and (task is None or task.predicts != "values")
        yield _fault(subject, "task", expected[0], "error" if is_sure else subject.task_severity)


def _expected_nodes(subject: Subject) -> list[int]:
    """The valid node counts, the usual one first. Empty if they are not known."""
    task, target = subject.task, subject.target
    if task is None:
        return [target.classes] if target.classes and subject.family == "categorical" else []
    one_probability = target.encoding == "soft" and task.heads[0].nodes.per is None and not target.width
    in_columns = target.encoding in ROWS and not one_probability and not task.recoded
    if in_columns and (columns := target.width or target.classes):
        return [columns]
    if subject.family == "other" or (subject.family in MEASURING and target.guessed):
        return []
    return _nodes_of_heads(subject, task)


def _nodes_of_heads(subject: Subject, task: Task) -> list[int]:
    target = subject.target
    suited = [nodes for family, nodes in valid_heads(subject) if subject.family in (family, None)]
    counts = [nodes.count(target.classes, target.outputs, target.quantiles) for nodes in suited]
    if None in counts or not counts:
        return []
    if task.predicts == "class" and not task.recoded and target.classes in (None, 2):
        # Two classes can be one node, or a softmax over two.
        counts += [2] if subject.activation in SOFTMAXES else [1]
    return [count for count in counts if count]


@check(precedence=65)
def for_batch(subject: Subject) -> Faults:
    output, labels = subject.output.shape or (), subject.target.shape or ()
    takes_rows = subject.loss and subject.loss.labels != "other" and not subject.reads_as_ids
    if takes_rows and len(output) == len(labels) == 2 and output[1] != labels[1]:
        yield _fault(subject, "width", labels[1])


def _fault(subject: Subject, case: str, expected: int | None, severity: Severity = "error") -> Fault:
    facts = {"expected": expected, "expected_nodes": counted(expected, "node"), "needer": _describe_task(subject)}
    return Fault(WRONG, case, "nodes", severity=severity, facts=facts)


def _describe_task(subject: Subject) -> str:
    """What it is that needs a certain number of nodes, such as "the task multiclass with 3 classes"."""
    target = subject.target
    per = subject.task.heads[0].nodes.per if subject.task else "class"
    count = {"class": target.classes, "quantile": target.quantiles, "output": target.outputs, None: None}[per]
    detail = f" with {count} classes" if per == "class" else f" with {counted(count, str(per))}"
    return (f"the task {target.task}" if target.task else "a target") + (detail if count else "")


@remedy(WRONG, SPARE)
def set_node_count(subject: Subject, _: Fault) -> Changes:
    target = subject.target
    counts = [target.width, target.classes]
    for head in subject.task.heads if subject.task else ():
        counts.append(head.nodes.count(target.classes, target.outputs, target.quantiles))
    if target.high is not None and target.encoding == "ids":
        counts.append(int(target.high) + 1)
    if span := subject.output.units_span:
        fewest = 2 if subject.family == "categorical" else 1
        yield from (Change(Nodes(count, span)) for count in dict.fromkeys(counts) if count and count >= fewest)
