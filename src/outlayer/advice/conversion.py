"""The lines of a snippet that turn a label file's own values into `labels`, and the predictions back."""

from outlayer.advice import cells
from outlayer.advice.layout import Conversion, collection, literal
from outlayer.advice.plan import Plan
from outlayer.labels import Labels
from outlayer.labels.evidence import BRACKETS
from outlayer.labels.notation import TRUTH

MOST_LISTED = 60  # classes or spellings; more are found by the snippet itself
IDS = "ids = {name: index for index, name in enumerate(classes)}"
DROP = "# Drop the rows that have no label."


def convert(plan: Plan, data: Labels) -> Conversion:
    match data.form:
        case "names":
            return _names(data)
        case "tags":
            return _tags(data)
    definition, lines = cells.read_numbers(data)
    if data.form == "ids":
        making, back = _ids(data)
    else:
        making, back = _values(plan) if data.values else _rows(plan, data)
    labelled = _labelled(plan, data)
    if labelled:
        lines += [DROP, f"labelled = {labelled}", "values = values[labelled]"]
    if making == ["labels = values"]:
        return Conversion([line.replace("values", "labels") for line in lines], back, definition, bool(labelled))
    return Conversion(lines + making, back, definition, bool(labelled))


def _labelled(plan: Plan, data: Labels) -> str:
    if data.ticks or not (data.missing or data.skipped or (data.partial and not plan.masks)):
        return ""
    if len(data.columns) == 1:
        return "np.isfinite(values)"
    if data.form == "one-hot":
        return "(values == 1).any(axis=1)"
    return f"np.isfinite(values).{'any' if plan.masks else 'all'}(axis=1)"


def _values(plan: Plan) -> tuple[list[str], str]:
    if not plan.masks:
        return ["labels = values"], ""
    return [
        "# Fill the gaps, as a NaN would spread. The mask keeps them out of the loss.",
        "known = np.isfinite(values)",
        "labels = np.where(known, values, values.mean(axis=0, where=known))",
    ], ""


def _rows(plan: Plan, data: Labels) -> tuple[list[str], str]:
    """Several columns that each stand for a class."""
    if plan.labels == "integer":
        largest = "values" if data.form == "soft" else "(values == 1)"
        return [f"labels = {largest}.argmax(axis=-1)"], f"predictions = np.eye({plan.classes}, dtype=int)[predictions]"
    if data.votes:
        shares = "labels = values / values.sum(axis=-1, keepdims=True).clip(1)"
        return ["# Turn each row into shares that sum to 1.", shares], ""
    if data.form == "soft":
        return _values(plan)
    lines = ['labels = (values == 1).astype("float32")']
    if plan.masks:
        lines += ["# The mask keeps the gaps in partly labelled rows out of the loss.", "known = np.isfinite(values)"]
    yes, no = data.positives[0], next(iter(data.negatives), "0")
    if yes.lower() in TRUTH and no.lower() in TRUTH and yes.lower() != "true":
        return lines, f"predictions = np.where(predictions, {literal(yes)}, {literal(no)})"
    signed = data.target.low == -1 and -1 not in data.sentinels
    return lines, "predictions = 2 * predictions - 1" * signed


def _ids(data: Labels) -> tuple[list[str], str]:
    ids = [found.value or 0.0 for found in data.classes]
    whole = all(value.is_integer() for value in ids)
    if ids == list(range(len(ids))):
        return ["labels = values.astype(int)"], ""
    comment, back = f"# Map the labels to ids from 0 to {len(ids) - 1}.", "predictions = classes[predictions]"
    if whole and len(ids) <= MOST_LISTED:
        listed = collection("classes = np.array([", [f"{value:.0f}" for value in ids], "])")
        return [comment, listed, "labels = np.searchsorted(classes, values)"], back
    return [comment, f"classes, labels = np.unique(values{'.astype(int)' * whole}, return_inverse=True)"], back


def _names(data: Labels) -> Conversion:
    blanks, back = cells.has_blanks(data), "predictions = classes[predictions]"
    lines = [f"# Map the class names to ids from 0 to {len(data.classes) - 1}.", cells.TEXT]
    lines = [*cells.twins_check(data), *lines, *cells.blanks_check(data)]
    text = "text[labelled]" if blanks else "text"
    if [found.name.lower() for found in data.classes] == ["false", "true"]:  # pandas makes booleans of these
        lines.append("text = np.char.lower(text)")
        lines += [DROP, 'labelled = np.isin(text, ["false", "true"])'] * blanks
        lines.append(f'labels = ({text} == "true").astype(int)')
        back = "predictions = predictions.astype(bool)"
    elif len(data.classes) <= MOST_LISTED or data.task == "ordinal":  # np.unique would lose the order
        lines += _listed(data)
        lines += [DROP, "labelled = np.isin(text, list(ids))"] * blanks
        lines.append(f"labels = np.vectorize(ids.get)({text})")
    else:
        lines += [DROP, cells.labelled_text(data)] * blanks
        if merging := _merging(data):
            lines += [*merging[0], f"names = np.vectorize(lambda name: {merging[1]})({text})"]
        lines.append(f"classes, labels = np.unique({'names' if merging else text}, return_inverse=True)")
    return Conversion(lines, back, drops_rows=blanks)


def _tags(data: Labels) -> Conversion:
    blanks, count = cells.has_blanks(data), len(data.classes)
    definition, split = cells.read_tags(data)
    lines = ["# Turn each list of tags into a row of 0s and 1s."]
    lines.append("text = [str(cell).strip() for cell in y_train]")
    lines += [DROP, cells.labelled_text(data), "text = np.array(text, dtype=object)[labelled]"] * blanks
    lines.append(collection("lists = [", [f"{split} for cell in text"], "]", comma=False))
    if count <= MOST_LISTED:
        lines += _listed(data)
    else:
        if merging := _merging(data):
            lines += [*merging[0], f"lists = [[{merging[1]} for name in tags] for tags in lists]"]
        lines += ["classes = np.unique([tag for tags in lists for tag in tags])", IDS]
    lines += [
        f'labels = np.zeros((len(lists), {count}), dtype="float32")',
        "for row, tags in zip(labels, lists):",
        "    row[[ids[tag] for tag in tags]] = 1",
    ]
    # A part of the file may lack some of the tags.
    chosen = "classes[row == 1]" if count <= MOST_LISTED else "classes[row[:len(classes)] == 1]"
    if data.separator == BRACKETS:
        back = f"predictions = [{chosen}.tolist() for row in predictions]"
    else:
        joined = f"{literal(data.separator or '')}.join({chosen}) for row in predictions"
        back = collection("predictions = np.array([", [joined], "])", comma=False)
    return Conversion(lines, back, definition, blanks)


def _listed(data: Labels) -> list[str]:
    """Makes `classes`, and `ids` for each spelling."""
    names = [literal(found.name) for found in data.classes]
    lines = [collection("classes = np.array([", names, "])"), IDS]
    if others := [f"{literal(text)}: ids[{literal(name)}]" for text, name in _other_spellings(data).items()]:
        lines += ["# Other spellings of the same classes.", collection("ids |= {", others, "}")]
    return lines


def _merging(data: Labels) -> tuple[list[str], str] | None:
    """Lines, and then an expression that gives every spelling of `name` the same text."""
    others = _other_spellings(data)
    by_case = all(text.lower() == name.lower() for text, name in others.items())
    if len(others) > MOST_LISTED and by_case and len({text.lower() for text in data.class_of}) == len(data.classes):
        return [], "name.lower()"
    pairs = [f"{literal(text)}: {literal(name)}" for text, name in others.items()]
    return ([collection("same = {", pairs, "}")], "same.get(name, name)") if others else None


def _other_spellings(data: Labels) -> dict[str, str]:
    others = {text: found.name for found in data.classes for text in found.spellings if text != found.name}
    if name := cells.read_as_blank(data):
        others["nan"] = data.classes[data.class_of[name]].name
    return others
