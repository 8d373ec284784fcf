"""The code cells of a Jupyter notebook."""

import re

from outlayer.errors import SkippedError, UnreadableError

# Half of an emoji, as in an output that was cut short. Jupyter accepts its escape, and the JSON parser does not.
_LONE_SURROGATE = re.compile(rb"\\u[dD](?:[89abAB]\w\w(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F]\w\w)")


def code_cells(data: bytes) -> dict[int | None, str]:
    """The Python cells as they are written, by number. Numbers start at 1, and count cells of every type."""
    from pydantic_core import from_json  # twice as fast as `json`, but slow to import

    data = _LONE_SURROGATE.sub(rb"\\ufffd", data)
    try:
        notebook = from_json(data.removeprefix(b"\xef\xbb\xbf"), cache_strings="keys")
    except ValueError as error:
        raise UnreadableError(f"it is not valid JSON: {error}") from None
    try:
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language") or "python"
        if not language.lower().startswith("python"):
            raise SkippedError(f"its language is {language}")
        # Format 3 keeps cells in worksheets, and their code under "input".
        sheets = notebook.get("worksheets") or [notebook]
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return {
            number: "".join(cell.get("source") or cell.get("input") or "")
            for number, cell in enumerate(cells, 1)
            if cell.get("cell_type") == "code"
        }
    except AttributeError, KeyError, TypeError:
        raise UnreadableError("it is JSON, but not a notebook's list of cells") from None
