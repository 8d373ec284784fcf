"""Code that a notebook keeps inside other code, where an edit that suits a script would do harm."""

from outlayer.records import Span


def spans(path: str, cell: int | None, text: str) -> list[Span]:
    """What is never edited: a cell that writes a file, which has imports of its own, and code in a string."""
    from outlayer.analyser import nbconvert
    from outlayer.analyser.engine.code import quietly
    from outlayer.analyser.magics import CELL_MAGIC, PYTHON_MAGICS
    from outlayer.analyser.parsing import parse_cell

    if cell and (magic := CELL_MAGIC.match(text)) and magic["name"] not in PYTHON_MAGICS:
        return [Span(path, 1, 1, text.count("\n") + 1, len(text) + 1, cell)]
    if not nbconvert.has_magics(text):
        return []
    with quietly():
        code = parse_cell(path, cell, text)
    return [code.span(magic.statement) for magic in nbconvert.magics_in(code.body)]


def breaks_wiring(before: str, after: str) -> bool:
    """Whether a cell of a marimo notebook now uses a name that it is not given, or returns one that it lacks."""
    from outlayer.analyser import marimo
    from outlayer.analyser.engine.code import quietly
    from outlayer.analyser.parsing import parse_cell

    if (app := marimo.app_name(before)) is None:
        return False
    with quietly():
        old, new = (parse_cell("", None, text) for text in (before, after))
    # An edit that does not parse by itself is one of a pair that removes a call.
    return not (new.error or marimo.loose_ends(new.body, app) <= marimo.loose_ends(old.body, app))
