"""Path patterns in .gitignore syntax, compiled so that a hundred cost about as much as one."""

import re
from collections.abc import Iterable
from itertools import groupby

_PLAIN_NAME = re.compile(r"[^*?\[\\/\s]+/?")


class Patterns:
    """Paths are relative to the patterns' folder, with forward slashes. A folder's path ends with one."""

    def __init__(self, lines: Iterable[str]) -> None:
        patterns = [line for line in lines if line.strip() and not line.startswith("#")]
        runs = groupby(patterns, key=lambda line: line.startswith("!"))
        self._runs = [_Run([line.removeprefix("!") for line in run], negated) for negated, run in runs][::-1]

    def __bool__(self) -> bool:
        return bool(self._runs)

    def verdict(self, path: str, name: str) -> bool | None:
        """True if the last matching pattern excludes the path, and False if it is negated. `name` ends the path."""
        for run in self._runs:
            if name in run.plain_names or run.match_name(name) or run.match_path(path):
                return not run.negated
        return None

    def covers(self, path: str) -> bool:
        """Whether a file is matched, or lies in a folder that is."""
        return any(self.verdict(path[: part.end()], part[0]) for part in re.finditer("[^/]+/?", path))


class _Run:
    """Neighbouring patterns of one sign. Their order does not matter, so they are tried together."""

    def __init__(self, patterns: list[str], negated: bool) -> None:
        self.negated = negated
        self.plain_names: set[str] = set()
        name_globs, path_globs = [], []
        for pattern in patterns:
            if _PLAIN_NAME.fullmatch(pattern):
                self.plain_names |= {pattern, pattern.removesuffix("/") + "/"}
            elif "/" in pattern.rstrip().removesuffix("/"):
                path_globs.append(pattern)
            else:
                name_globs.append("/" + pattern)
        self.match_name = _compile(name_globs).fullmatch
        self.match_path = _compile(path_globs).fullmatch


def _compile(globs: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, map(_translate, globs))), re.DOTALL)


def _translate(glob: str) -> str | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # pathspec lets a last `**` match by prefix, and these are matched against whole paths.
    glob = re.sub(r"/\*\*(/?)\s*$", r"/**/*\1", glob)
    if everything := re.fullmatch(r"(?:/?\*\*)+/\*(/?)\s*", glob):
        return ".+" + everything[1]
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(glob)
        if regex and "[" in glob:
            re.compile(regex)
    except ValueError, re.error:
        return None  # git, too, passes over a malformed pattern
    return str(regex).removeprefix("^").replace("?P<ps_d>", "?:") if regex else None
