"""Where the code of a notebook's cells lies in its JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_LINE = re.compile(r"(?:[^\\]|\\[^n])*+\\n|.+")

Splice = tuple[int, int, str]  # the start and the end of some text, and what takes its place


class Layout:
    def __init__(self, text: str) -> None:
        self._text = text
        self._strings: dict[int, list[re.Match[str]]] = defaultdict(list)
        keys: list[str] = []  # of the open objects and arrays
        key, cell = "", 0
        for token in _TOKEN.finditer(text):
            if token[2]:
                key = token[1].strip('"')
            elif token[1]:
                if _within([*keys, key]) in (["cells", "source"], ["cells", "input"]):
                    self._strings[cell].append(token)
                key = ""
            elif token[0] in "[{":
                cell += token[0] == "{" and _within([*keys, key]) == ["cells"]
                keys.append(key)
                key = ""
            else:
                keys, key = keys[:-1], ""

    def source(self, cell: int) -> str:
        return "".join(json.loads(string[1]) for string in self._strings[cell])

    def index(self, cell: int, offset: int) -> int:
        """Where a character of a cell's source is in the file."""
        strings = self._strings[cell]
        for string in strings:
            characters = _CHARACTER.findall(string[1][1:-1])
            if offset < len(characters) or string is strings[-1]:
                return string.start() + 1 + sum(map(len, characters[:offset]))
            offset -= len(characters)
        return 0

    def splice(self, cell: int, splices: Iterable[Splice]) -> Splice:
        """The change to the file that makes these changes to a cell. Other characters keep their escapes."""
        strings = self._strings[cell]
        characters = _CHARACTER.findall("".join(string[1][1:-1] for string in strings))
        for start, end, text in sorted(splices, reverse=True):
            characters[start:end] = [json.dumps(text, ensure_ascii=False)[1:-1]]
        source, start = "".join(characters), strings[0].start()
        lead = self._text[max(start - 200, 0) : start]
        if len(strings) > 1:
            separator = self._text[strings[0].end() : strings[1].start()]
        elif lead.rstrip().endswith("[") and len(_LINE.findall(strings[0][1][1:-1])) == 1:
            separator = "," + lead[len(lead.rstrip()) :]
        else:
            return start, strings[0].end(), f'"{source}"'
        return start, strings[-1].end(), separator.join(f'"{line}"' for line in _LINE.findall(source))


def _within(keys: list[str]) -> list[str]:
    return [key for key in keys if key not in ("", "worksheets")]
