"""Find the config file that a run reads. Where an option names it, each that the project ships gets a run."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from outlayer.analyser.engine import Run, Text, Unknown, Value, concatenate, leaves, limits, map_leaves
from outlayer.analyser.libraries.configs.documents import outline_of
from outlayer.analyser.libraries.configs.project import Project, project_of
from outlayer.records import display_path
from outlayer.workspace.graph import with_imports
from outlayer.workspace.importing import folder_of

_MOST_OUTLINES = 1_500
_CONFIG_FOLDERS = ("configs", "config", "conf", "cfgs", "cfg")
_PYTHON_CONFIG = re.compile(r"(?:^|/)(?:configs?|confs?|cfgs?|exps?|experiments?)/(?!.*__init__)")
_NOT_FOR_A_RUN = re.compile(r"(?:^|/)(?:_base_|tests?|docs?)/")


def choose_file(run: Run, name: Value, suffixes: tuple[str, ...]) -> str | None:
    """The path that `name` stands for in this run, if it is among the project's files."""
    project, name = project_of(run), concatenate(run.definite(_as_given(run, name)))
    if isinstance(name, str):
        path = project.locate(name)
        is_first = path and not run.picks and outline_of(project, path).names
        return run.picks.pick(path, [path], default=path) if path and is_first else path
    pieces: list[str | Unknown] = name.pieces if isinstance(name, Text) else [name]
    gaps = [piece for piece in pieces if isinstance(piece, Unknown)]
    if run.importing > 1 or not all(_is_given_by_user(project, gap) for gap in gaps):
        return None
    return _choose_among(run, pieces, gaps, suffixes)


def _choose_among(run: Run, pieces: list[str | Unknown], gaps: list[Unknown], suffixes: tuple[str, ...]) -> str | None:
    project = project_of(run)
    written = concatenate(*(_default(piece) for piece in pieces))
    default = project.locate(written) if isinstance(written, str) else None
    default = default if default and project.workspace.is_file(default) else None
    pattern = _pattern(pieces)
    point = pattern.pattern, *(gap.flag for gap in gaps)
    if point in run.picks:
        return run.picks[point].value
    if default is None and run.picks.files and run.conditions:  # an optional further file is seldom like the main one
        return None
    paths = _candidates(run, pattern, suffixes, default)
    if not paths:
        return None
    path = (
        run.picks.pick(point, paths, default=default) if outline_of(project, paths[0]).names or paths[1:] else paths[0]
    )
    if match := pattern.search(path):
        _fill_gaps(run, dict(zip(gaps, match.groups(), strict=False)), path, default)
    return path


def _fill_gaps(run: Run, values: dict[Unknown, str], path: str, default: str | None) -> None:
    """Give the options the values that name this file."""
    for gap, value in values.items():
        if default or not any(gap in condition.subjects for condition in run.conditions):
            gap.fixed = str(gap.defaults[0]) if path == default and gap.defaults else value


def _as_given(run: Run, name: Value) -> Value:
    """Where the code may swap the option for a path that is not known, that is a saved or a downloaded copy."""
    given = next((leaf for _, leaf in leaves(name, run.conditions) if names_config(leaf)), None)

    def swap(leaf: Value) -> Value:
        is_known = isinstance(leaf, str) and project_of(run).locate(leaf) and leaf
        return leaf if is_known or names_config(leaf) else given

    return name if given is None else map_leaves(name, swap)


def names_config(name: Value) -> bool:
    """Whether it is an option such as `--config`, or is worked out from one."""
    while isinstance(name, Unknown) and name.origin == "option" and not name.flag:
        name = getattr(name, "owner", None)
    return isinstance(name, Unknown) and re.search("conf|cfg|exp", name.flag) is not None


def _is_given_by_user(project: Project, gap: Unknown) -> bool:
    return gap.origin == "option" or (gap.origin == "parameter" and "__main__" in project.text(project.script))


def _default(piece: str | Unknown) -> Value:
    return piece.defaults[0] if isinstance(piece, Unknown) and piece.defaults and piece.defaults[0] else piece


def _pattern(pieces: list[str | Unknown]) -> re.Pattern[str]:
    """What the end of a path has to be, with a group for each gap."""
    shape = display_path("".join(piece if isinstance(piece, str) else "*" for piece in pieces)).lstrip("./")
    return re.compile("(?:^|/)" + "(.+)".join(map(re.escape, shape.split("*"))) + "$")


def _candidates(run: Run, pattern: re.Pattern[str], suffixes: tuple[str, ...], default: str | None) -> list[str]:
    """The default, and then those beside it or nearest to the script that name another model or loss."""
    project = project_of(run)
    if default and not outline_of(project, default).names:
        return [default]
    beside_default = default and folder_of(default) not in project.folders
    for folder in [folder_of(default or "")] if beside_default else _folders_to_search(project):
        paths = [
            path for path in project.files(folder, suffixes) if pattern.search(path) and _is_for_a_run(project, path)
        ]
        paths = [path for path in paths[:_MOST_OUTLINES] if outline_of(project, path).names]
        if paths := _fitting(run, paths, default):
            return _distinct(project, paths, default)
    return [default] if default else []


def _folders_to_search(project: Project) -> Iterator[str]:
    """From the script upwards. The folder that is named for configs comes before those of the projects within."""
    for folder in project.folders:
        below = os.path.relpath(project.folders[0], folder).split(os.sep)
        for name in (name for name in _CONFIG_FOLDERS if project.workspace.contains(folder, name)):
            # As `trainers/video/train.py` has its own in `configs/video`.
            yield from (display_path(os.path.join(folder, name, *below[start:])) for start in range(len(below) + 1))
        yield folder


def _is_for_a_run(project: Project, path: str) -> bool:
    inside = os.path.relpath(path, project.top)
    return not _NOT_FOR_A_RUN.search(inside) and (not path.endswith(".py") or bool(_PYTHON_CONFIG.search(inside)))


def _fitting(run: Run, paths: list[str], default: str | None) -> list[str]:
    """Those whose keys are much like the default's, or else are words of the code that the script imports."""
    project = project_of(run)
    keys = {path: set(outline_of(project, path).keys) for path in paths}

    def having(known: set[str]) -> list[str]:
        return [path for path in paths if 2 * len(keys[path] & known) >= len(keys[path])]

    def named_in(files: Iterable[str]) -> set[str]:
        code = "".join(project.text(path) for path in files if path.endswith(".py"))
        return {key for key in set().union(*keys.values()) if key in code or key in project.library_keys}

    if default or not paths:
        return having(set(outline_of(project, default).keys)) if default else []
    return having(named_in(run.modules)) or having(named_in(with_imports(project.workspace, project.script)))


def _distinct(project: Project, paths: list[str], default: str | None) -> list[str]:
    """The commonest designs come first, as there may not be time for all."""
    names = {path: outline_of(project, path).names for path in ([default] if default else []) + paths}
    counts = Counter(name for each in names.values() for name in each)
    sizes = {path: len(outline_of(project, path).keys) for path in names}  # one for testing leaves out the loss
    seen: set[str] = set()
    distinct = []
    for path in sorted(
        names, key=lambda path: (path != default, -min(map(counts.__getitem__, names[path])), -sizes[path])
    ):
        if not names[path] <= seen:
            distinct.append(path)
            seen |= names[path]
    return distinct[: limits.RUNS]
