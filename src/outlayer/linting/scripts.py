"""Tell whether a file is Python when its name does not say."""

import os
import re

from outlayer.workspace import Workspace
from outlayer.workspace.text import likely_suffix

_PYTHON_SHEBANG = re.compile(rb"#!.*[/ \t](?:(?:i?python|pypy)[\d.]*t?|uv run)(?!\S)")
_SHEBANG_BYTES = 256


def has_python_shebang(path: str, workspace: Workspace) -> bool:
    return bool(_PYTHON_SHEBANG.match(workspace.peek(path, _SHEBANG_BYTES)))


def why_not_python(path: str, workspace: Workspace) -> str | None:
    """Why a file that the user named is not read as Python. One with no suffix needs no shebang, if it parses."""
    if has_python_shebang(path, workspace):
        return None
    if os.path.splitext(path)[1]:
        return "its name is not that of Python, a notebook, a config or a saved Keras model"
    data = workspace.data(path)
    if data and not data.startswith(b"#!") and likely_suffix(data) == ".py":
        pieces = workspace.code(path)
        if pieces and not any(code.error for code in pieces):
            return None
    return "it has no suffix, and does not read as Python"
