"""Show what was found in a label file."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells, set_cell_size

from outlayer.labels import Bar, Labels, Values
from outlayer.labels.wording import counted, number, printable
from outlayer.reports.page import Page

MOST_BARS = 20
RAREST_SHOWN = 4
LONGEST_BAR = 40
EIGHTHS = " ▏▎▍▌▋▊▉"


def print_labels(labels: Labels, page: Page, command: str = "", brief: bool = False) -> None:
    """`command` is the one that was run, to which the runner-up's `--task` is added. `brief` leaves out the chart."""
    for line in chop_cells(printable(labels.source + _columns(labels)), page.width):
        page.line(line, "bold")
    page.paragraph(_totals(labels))
    if not brief:
        for line in ("", *_chart(_bars(labels), page), ""):
            page.line(line)
    page.paragraph(f" ({labels.reason})", "bold", lead=f"Task: {printable(labels.task)}")
    if labels.task == "ordinal":
        page.paragraph(" < ".join(printable(found.name) for found in labels.classes), "bold", lead="Order: ")
    for note in labels.notes:
        page.paragraph(printable(note), "bold magenta", lead="Note: ")
    if runner_up := labels.runner_up:
        page.paragraph(f"it is {runner_up.task} if {runner_up.condition}.", "bold magenta", lead="Close call: ")
        page.line(_continued(printable(f"{command} --task {runner_up.task}".strip()), page.width), "bold")


def _continued(command: str, width: int) -> str:
    """The command indented, and broken only where a shell can still take it."""
    lines = [" "]
    for word in re.findall(r"""(?:'[^']*'|"[^"]*"|\S)+""", command):
        if lines[-1].strip() and cell_len(f"{lines[-1]} {word} \\") > width:
            lines.append("   ")
        lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _columns(labels: Labels) -> str:
    names = labels.columns
    if len(names) > 4:
        return f": {names[0]} … {names[-1]}"
    return f": {', '.join(names)}" if names else ""


def _totals(labels: Labels) -> str:
    parts = [counted(labels.rows, "row" if labels.columns else "file")]
    if labels.missing:
        parts.append(f"{labels.missing:,} with no label")
    elif labels.columns and not labels.partial:
        parts.append("all labelled")
    if labels.partial:
        parts.append(f"{labels.partial:,} partly labelled")
    if values := labels.values:
        parts.append(f"mean {number(values.mean)}")
    return ", ".join(parts)


def _bars(labels: Labels) -> list[tuple[str, int, float] | str]:
    """A name, a count and a share for each bar; or a line that stands for the bars left out."""
    if values := labels.values:
        total = sum(bar.count for bar in values.histogram)
        return [(_span(bar, values), bar.count, bar.count / total) for bar in values.histogram]
    classes, crowded = list(labels.classes), len(labels.classes) > MOST_BARS
    if crowded or (labels.form != "ids" and labels.task != "ordinal"):
        classes.sort(key=lambda found: -found.share)
    bars: list[tuple[str, int, float] | str] = [(printable(found.name), found.count, found.share) for found in classes]
    if crowded:
        commonest = MOST_BARS // 2
        bars[commonest:-RAREST_SHOWN] = [f"and {len(bars) - commonest - RAREST_SHOWN:,} more"]
    return bars


def _span(bar: Bar, values: Values) -> str:
    low, high = (f"{edge + 0:,.10g}" for edge in (bar.low, bar.high))
    return low if values.whole and bar.low == bar.high else f"{low} to {high}"


def _chart(bars: list[tuple[str, int, float] | str], page: Page) -> Iterator[str]:
    names, counts, shares = zip(*(bar for bar in bars if not isinstance(bar, str)), strict=True)
    count_width, largest = len(f"{max(counts):,}"), max(shares) or 1
    room = page.width - count_width - len("    100.0% ") - 1
    name_width = max(1, min(max(map(cell_len, names)), room * 3 // 5))
    length = max(1, min(room - name_width, LONGEST_BAR))
    is_ascii = not (page.file.encoding or "utf-8").lower().startswith("utf")
    for bar in bars:
        if isinstance(bar, str):
            yield page.paint(f"  {bar}", "italic")
            continue
        name, count, share = bar
        if cell_len(name) > name_width and not is_ascii:
            name = set_cell_size(name, name_width - 1) + "…"
        full, part = divmod(max(round(8 * length * share / largest), count > 0), 8)
        blocks = "#" * (full + (part > 0)) if is_ascii else "█" * full + EIGHTHS[part].strip()
        yield f"  {set_cell_size(name, name_width)}  {count:>{count_width},} {share:>6.1%} {page.paint(blocks, 'cyan')}"
