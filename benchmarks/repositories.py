"""The case tables point at commits of public repositories. Read the tables, and copy those commits out of clones.

The code is other people's. It is only ever read, and none of it is kept in this repository.
"""

import csv
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

CASES = Path(__file__).with_name("cases")
CODE_SUFFIXES = (".py", ".ipynb")
CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".conf")
MAX_CONFIG_BYTES = 1_000_000  # a larger file is data

type Row = dict[str, str]


def read_table(name: str, folder: Path = CASES) -> list[Row]:
    with (folder / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


class Clones:
    """A folder with a git clone of each repository owner/name, at `owner+name` or `owner+name/repo`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path_of(self, repo: str) -> Path:
        outer = self.folder / repo.replace("/", "+")
        return outer / "repo" if _is_repository(outer / "repo") else outer

    def require(self, rows: Iterable[Row]) -> None:
        """If a row's commit is missing, print the commands that get it, and exit."""
        commands = []
        for row in rows:
            clone, url = self.path_of(row["repo"]), f"https://github.com/{row['repo']}"
            if not _is_repository(clone):
                commands.append(shlex.join(["git", "init", "--quiet", "--bare", str(clone)]))
            for commit in filter(None, [row["commit"], row.get("fixed")]):
                if not _has_commit(clone, commit):
                    commands.append(shlex.join(["git", "-C", str(clone), "fetch", "--depth=1", url, commit]))
        if commands:
            print("Some commits are missing. Run these commands to get them:", file=sys.stderr)
            print(*dict.fromkeys(commands), sep="\n")
            sys.exit(2)

    def export(self, repo: str, commit: str, destination: Path, *, configs: bool = False) -> None:
        """Write out a commit's Python files and notebooks, and its configs if asked."""
        clone = self.path_of(repo)
        files = _list_files(clone, commit, CODE_SUFFIXES + CONFIG_SUFFIXES if configs else CODE_SUFFIXES)
        destination.mkdir(parents=True, exist_ok=True)
        with subprocess.Popen(
            ["git", "-C", clone, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as git:
            for name, blob in files.items():
                git.stdin.write(f"{blob}\n".encode())
                git.stdin.flush()
                size = git.stdout.readline().split()[-1]
                if size == b"missing":  # some mirrors leave out the largest files
                    continue
                content = git.stdout.read(int(size) + 1).removesuffix(b"\n")
                if name.endswith(CODE_SUFFIXES) or len(content) <= MAX_CONFIG_BYTES:
                    (destination / name).parent.mkdir(parents=True, exist_ok=True)
                    (destination / name).write_bytes(content)


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or (folder / "HEAD").is_file()


def _has_commit(clone: Path, commit: str) -> bool:
    command = ["git", "-C", clone, "cat-file", "-e", f"{commit}^{{commit}}"]
    return _is_repository(clone) and subprocess.run(command, capture_output=True).returncode == 0


def _list_files(clone: Path, commit: str, suffixes: tuple[str, ...]) -> dict[str, str]:
    """The object id of each regular file with one of the suffixes. Links and paths that lead outside are left out."""
    listing = subprocess.check_output(["git", "-C", clone, "ls-tree", "-r", "-z", commit])
    files = {}
    for entry in filter(None, os.fsdecode(listing).split("\0")):
        details, _, name = entry.partition("\t")
        mode, _, blob = details.split()
        is_inside = not name.startswith("/") and ".." not in name.split("/")
        if mode in ("100644", "100755") and name.endswith(suffixes) and is_inside:
            files[name] = blob
    return files
