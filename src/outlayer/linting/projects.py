"""The settings that hold for each file: those of the nearest pyproject.toml, under the caller's overrides."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.linting.declarations import Declaration, DeclaredLabels, ReadLabels, read_label_file
from outlayer.linting.patterns import Patterns
from outlayer.linting.settings import Settings, read_settings
from outlayer.records import Finding, display_path
from outlayer.rules import Rules, load_rules
from outlayer.rules.schema import Check
from outlayer.workspace import Workspace

# These say that a file went unchecked, so `select` leaves them on.
ALWAYS_SELECTED = frozenset({"unreadable-file", "internal-error"})


@dataclass(frozen=True, slots=True)
class Overrides:
    """The options of a run, which win over the settings."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    fail_on: str | None = None
    rules: str | None = None
    declaration: Declaration | None = None
    baseline: str | None = None  # empty for none, whatever the settings say
    read_labels: ReadLabels = field(default_factory=lambda: cache(read_label_file), repr=False)  # each file once


class Project:
    """One pyproject.toml's settings, checked against the rules. `root` is its folder."""

    def __init__(
        self, root: str, settings: Settings | None, overrides: Overrides, watch: Callable[[str], None]
    ) -> None:
        self.root = root
        self.configured = settings is not None
        settings = settings or Settings()
        table = f"{display_path(Path(root, 'pyproject.toml'))}: tool.outlayer."
        own_rules = display_path(Path(root, settings.rules)) if settings.rules else None
        self.rules_file = overrides.rules or own_rules
        if self.rules_file:
            watch(self.rules_file)
        self.rules: Rules = load_rules(self.rules_file)
        own_baseline = display_path(Path(root, settings.baseline)) if settings.baseline else None
        self.baseline = own_baseline if overrides.baseline is None else overrides.baseline
        self.fail_on = overrides.fail_on or settings.fail_on
        self.exclude = _patterns(*settings.exclude, *settings.extend_exclude)

        selected = self._known(self.rules.checks if settings.select is None else settings.select, table + "select")
        enabled = (selected | ALWAYS_SELECTED) - self._known(settings.ignore, table + "ignore")
        if overrides.select is not None:
            enabled = self._known(overrides.select, "--select") | ALWAYS_SELECTED
        self._enabled = enabled - self._known(overrides.ignore, "--ignore")
        self._known(settings.severity, table + "severity")
        self._severities = settings.severity
        self._ignores_by_path = [
            (_patterns(glob), self._known(names, f'{table}per-file-ignores."{glob}"'))
            for glob, names in settings.per_file_ignores.items()
        ]
        self._labels_by_path = [
            (
                _patterns(glob),
                DeclaredLabels(declaration, self.rules, f'{table}targets."{glob}".', root, overrides.read_labels),
            )
            for glob, declaration in settings.targets.items()
        ]
        self._labels = None
        if overrides.declaration:
            self._labels = DeclaredLabels(overrides.declaration, self.rules, "--", "", overrides.read_labels)
            _ = self._labels.data  # a bad --data is an error, even if no model needs it

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def reports(self, rule: str, path: str) -> bool:
        return rule in self._enabled and not any(
            rule in names and patterns.covers(self.relative(path)) for patterns, names in self._ignores_by_path
        )

    def graded(self, finding: Finding) -> Finding:
        return replace(finding, severity=self._severities.get(finding.rule, finding.severity))

    def fails_on(self, finding: Finding) -> bool:
        return finding.severity == "error" or self.fail_on != "error"

    def labels_for(self, path: str) -> DeclaredLabels | None:
        matches = (
            declared for patterns, declared in self._labels_by_path[::-1] if patterns.covers(self.relative(path))
        )
        return self._labels or next(matches, None)

    def _known(self, names: Iterable[str], place: str) -> set[str]:
        for name in names:
            if name not in self.rules.checks:
                hint = did_you_mean(name, self.rules.checks)
                raise OutlayerError(f"{place}: there is no rule '{name}'.{hint} `outlayer explain` lists the rules.")
        return set(names)


class Projects:
    """Finds each folder's project once."""

    def __init__(self, overrides: Overrides, workspace: Workspace, *, cache: bool = False) -> None:
        self.files: list[str] = []  # the settings and the rules files that were looked for so far
        self._overrides = overrides
        self._workspace = workspace
        self._cache = cache
        self._by_folder: dict[str, Project] = {}
        self._by_shown_folder: dict[str, Project] = {}

    def of(self, path: str) -> Project:
        folder = path.rpartition("/")[0]
        if folder not in self._by_shown_folder:
            self._by_shown_folder[folder] = self.in_folder(os.path.abspath(folder))
        return self._by_shown_folder[folder]

    def labels_for(self, path: str) -> DeclaredLabels | None:
        return self.of(path).labels_for(path)

    def in_folder(self, folder: str) -> Project:
        """The project of an absolute path, found by looking upwards."""
        if folder not in self._by_folder:
            parent = os.path.dirname(folder)
            self._watch(file := os.path.join(folder, "pyproject.toml"))
            if settings := read_settings(file, cache=self._cache):
                self._by_folder[folder] = Project(folder, settings, self._overrides, self._watch)
            elif parent == folder:
                self._by_folder[folder] = Project(os.getcwd(), None, self._overrides, self._watch)
            else:
                self._by_folder[folder] = self.in_folder(parent)
        return self._by_folder[folder]

    def _watch(self, file: str) -> None:
        self.files.append(file)
        self._workspace.watch(file)


def by_rules(paths: Iterable[str], projects: Projects) -> list[tuple[Rules, list[str]]]:
    """The paths in sorted groups. There is one, unless the projects of a monorepo name different rules files."""
    groups: dict[str | None, list[str]] = {}
    for path in sorted(paths):
        groups.setdefault(projects.of(path).rules_file, []).append(path)
    return [(projects.of(group[0]).rules, group) for group in groups.values()]


def checks_for(paths: Iterable[str], projects: Projects) -> dict[str, Check]:
    groups = by_rules(paths, projects) or by_rules(["."], projects)
    return {name: check for rules, _ in groups for name, check in rules.checks.items()}


def _patterns(*globs: str) -> Patterns:
    return Patterns("/" + (glob[2:] or "*") if glob.startswith("./") else glob for glob in globs)
