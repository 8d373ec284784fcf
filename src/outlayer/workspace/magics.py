"""Turn IPython's magics and shell lines into Python that leaves every other line and column in its place."""

import re

# Cell magics whose body is Python that runs in the notebook's namespace.
PYTHON_MAGICS = ("time", "timeit", "capture", "prun", "debug", "px", "memit", "wandb")
CELL_MAGIC = re.compile(r"\s*%%(?P<name>\w+)(?P<arguments>.*)")

_COLAB_EXPORT = "# Commented out IPython magic to ensure Python compatibility."
_COMMENTED_BY_COLAB = re.compile(r"# (?P<indent>[ \t]+)%.*")
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)(?:
        (?P<timer>%time[ \t]+)  # the statement after it runs
        | (?: (?:[\w.,\ ]+=\ *)?(?:!(?!=)|%+[a-zA-Z]) | %\ [a-z]+\ [a-z] | \? | [\w.]+\?+$  # shell, magic, help
            | (?:pip|conda|cd|ls|mkdir)\ +[^=(\s] )  # a magic without its sign
          (?:.*\\\n)*.*
    )""",
    re.MULTILINE | re.VERBOSE,
)
_TOKEN = re.compile(
    r"""(?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<end>\n|\Z) | \\\n | \#[^\n]*
        | (?P<quotes>"{3}|'{3})(?:\\.|.)*?(?:(?P=quotes)|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?""",
    re.DOTALL | re.VERBOSE,
)


def without_magics(text: str) -> str:
    """Only a statement can be a magic: a line within brackets or a string may start with % too."""
    parts = []
    is_from_colab = _COLAB_EXPORT in text
    position = depth = 0
    while position < len(text):
        # Colab comments out every line that starts with %, which empties blocks and cuts expressions short.
        commented = is_from_colab and _COMMENTED_BY_COLAB.match(text, position)
        if commented:
            parts.append("  " if depth else commented["indent"] + "pass")
            position = position + 2 if depth else commented.end()
        elif not depth and (magic := _MAGIC.match(text, position)):
            parts.append(_stand_in(magic))
            position = magic.end()
        for token in _TOKEN.finditer(text, position):
            depth = max(depth + bool(token["open"]) - bool(token["close"]), 0)
            if token["end"] is not None:
                parts.append(text[position : token.end()])
                position = token.end()
                break
    return "".join(parts)


def _stand_in(magic: re.Match[str]) -> str:
    if magic["timer"]:
        return magic["indent"] + "0;".ljust(len(magic["timer"]))
    return magic["indent"] + "pass" + "\n" * magic[0].count("\n")
