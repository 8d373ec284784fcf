"""Lay generated Python out: long lines are wrapped, and blank lines are evened out."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise

WIDTH = 79
INDENT = "    "
TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*| for |[][(){},]""")
CONSTANT = re.compile(r"""["'\d-]|np\.nan""")
# A function or a class, with its decorator, up to the next line that is not indented.
DEFINITION = re.compile(r"^(@.*\n)*(def|class) .*\n(\n*[ )].*\n)+", re.MULTILINE)


def lay_out(source: str) -> str:
    spaced = DEFINITION.sub(r"\0\g<0>\0", re.sub(r"\n{3,}", "\n\n", source))
    spaced = re.sub(r"\s*\0[\0\s]*", "\n\n\n", spaced).strip()
    return "".join(f"{part}\n" for line in spaced.split("\n") for part in _wrap(line))


def literal(text: str) -> str:
    """The user's text as a Python string. It is ASCII, so that it stays whole in any encoding that a shell saves."""
    written = ascii(text)
    return written if '"' in text else f'"{written[1:-1]}"'


def sort_imports(lines: Iterable[str]) -> str:
    return "\n".join(sorted(lines, key=lambda line: (line.startswith("from"), line)))


def _wrap(line: str) -> list[str]:
    """Break a long line inside its widest brackets. Constants share lines, and other items get one each."""
    if len(line) <= WIDTH:
        return [line]
    margin = line.removesuffix(line.lstrip())
    if line.startswith(f"{margin}# "):
        return textwrap.wrap(line, WIDTH, subsequent_indent=f"{margin}# ", break_long_words=False)
    cuts = max(_brackets(line), key=lambda cuts: cuts[-1] - cuts[0], default=None)
    if cuts is None:
        return [line]
    items = [line[start + 1 : end].strip() for start, end in pairwise(cuts)]
    items = [f"{item}," for item in items if item] if len(items) > 1 else items
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) < WIDTH and all(map(CONSTANT.match, items)):
            lines[-1] += f" {item}"
        else:
            lines += _wrap(margin + INDENT + item)
    return [line[: cuts[0] + 1], *lines, margin + line[cuts[-1] :]]


def _brackets(line: str) -> Iterator[list[int]]:
    """For each pair of brackets, where it opens, where its commas are, and where it closes."""
    open_pairs: list[list[int]] = []
    comprehensions = set()  # their commas separate no items
    for token in TOKEN.finditer(line):
        if token[0] in "([{":
            open_pairs.append([token.start()])
        elif open_pairs and token[0] == " for ":
            comprehensions.add(open_pairs[-1][0])
        elif open_pairs and token[0] == "," and open_pairs[-1][0] not in comprehensions:
            open_pairs[-1].append(token.start())
        elif open_pairs and token[0] in ")]}":
            cuts = [*open_pairs.pop(), token.start()]
            if len(cuts) > 2 or line[cuts[0] + 1] + line[cuts[-1] - 1] != "[]":  # `np.array([` stays together
                yield cuts
