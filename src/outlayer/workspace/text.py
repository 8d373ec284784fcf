"""The kinds of text file, and how their bytes become text."""

import io
import json
import re
import tokenize
from contextlib import suppress

LINE_END = re.compile(r"\r\n?|\n")

MARKER = "outlayer:"  # starts a comment that is meant for outlayer

_CONFIGS = (".yaml", ".yml", ".json", ".toml")
_SAVED_MODELS = (".keras", ".h5", ".hdf5", "keras_metadata.pb")
_KNOWN_KINDS = (".py", ".pyw", ".ipynb", *_CONFIGS, *_SAVED_MODELS)


def is_known_kind(path: str) -> bool:
    """Whether its name is enough to tell that lint reads it."""
    return path.lower().endswith(_KNOWN_KINDS)


def is_source(path: str) -> bool:
    """Whether a file that lint reads is Python or a notebook. A script may have any name."""
    return not path.lower().endswith(_CONFIGS + _SAVED_MODELS)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def is_config(path: str) -> bool:
    return path.lower().endswith(_CONFIGS)


def is_saved_model(path: str) -> bool:
    return path.lower().endswith(_SAVED_MODELS)


def likely_suffix(data: bytes) -> str:
    """Nameless input is Python, unless it starts as a config does: `suggest` can then be piped in."""
    start = re.sub(rb"\A(?:\xef\xbb\xbf|\s|#.*)*+", b"", data[:4096])
    if start.startswith(b"{"):
        return ".ipynb" if b'"nbformat"' in data else ".json"
    return ".yaml" if re.match(rb"---|(?!try:)[\w-]+:\s", start) else ".py"


def encoding_of(path: str, data: bytes) -> str:
    if is_source(path) and not is_notebook(path):
        with suppress(SyntaxError):
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    return json.detect_encoding(data)


def decode(path: str, data: bytes) -> str:
    return data.decode(encoding_of(path, data), "replace")


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
