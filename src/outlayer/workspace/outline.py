"""Leave out the bodies of a long file's functions, so that only those that are called get parsed."""

import re

_SHORTEST_BODY = 200  # characters; parsing one by itself has a cost too
_FUNCTION = re.compile(
    r"""\n(?P<indent>(?:\ {4})?)def\ \w+\(
        (?:.*\n(?P=indent)[\ )]){0,60}?.*\)(?:\ ->\ .+)?:\n  # the rest of the signature
        (?P<body>(?:\n*(?P<inner>(?P=indent)\ {4})\S.*)(?:\n+(?P=inner).*)*+)(?=\n+(?:\Z|\ {0,4}[\w@]))""",
    re.VERBOSE,
)


def outline(text: str) -> tuple[str, dict[int, int]]:
    """The text with each long body replaced by a `pass` on its last line, and each body's first line by its last."""
    parts, bodies = [], {}
    position, line = 0, 1
    for found in _FUNCTION.finditer(text):
        body = found["body"]
        # An odd number of quotes means that a string runs on, further left than the body.
        if len(body) >= _SHORTEST_BODY and not (body.count('"""') % 2 or body.count("'''") % 2):
            first = line + text.count("\n", position, found.start("body"))
            line = first + body.count("\n")
            bodies[line] = first
            parts += [text[position : found.start("body")], "\n" * (line - first), found["inner"], "pass"]
            position = found.end("body")
    return "".join([*parts, text[position:]]), bodies
