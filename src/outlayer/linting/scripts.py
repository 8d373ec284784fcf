"""Tell whether a file is Python when its name does not say."""

import os
import re

from outlayer.errors import UnreadableError
from outlayer.readers.text import likely_suffix

_PYTHON_SHEBANG = re.compile(rb"#!.*[/ \t](?:(?:i?python|pypy)[\d.]*t?|uv run)(?!\S)")
_SHEBANG_BYTES = 256


def has_python_shebang(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return bool(_PYTHON_SHEBANG.match(file.read(_SHEBANG_BYTES)))
    except OSError:
        return False


def why_not_python(path: str, data: bytes) -> str | None:
    """Of a file that the user named. One with no suffix needs no shebang, if it parses."""
    if _PYTHON_SHEBANG.match(data[:_SHEBANG_BYTES]):
        return None
    if os.path.splitext(path)[1]:
        return "its name is not that of Python, a notebook, a config or a saved Keras model"
    if data and not data.startswith(b"#!") and likely_suffix(data) == ".py" and _parses(path, data):
        return None
    return "it has no suffix, and does not read as Python"


def _parses(path: str, data: bytes) -> bool:
    from outlayer.analyser.parsing import parse, read_source

    try:
        return not any(code.error for code in parse(read_source(path, data)))
    except UnreadableError:
        return False
