"""Save fixed files: all of them, or none."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from outlayer.errors import OutlayerError


@dataclass(frozen=True, slots=True)
class Rewrite:
    path: str
    before: bytes
    after: bytes


def write(rewrites: Iterable[Rewrite]) -> None:
    """Write each new text to a temporary file, and rename them over the old files only once all are on the disk."""
    by_file: dict[Path, Rewrite] = {}
    written: list[str] = []
    for rewrite in rewrites:
        other = by_file.setdefault(Path(rewrite.path).resolve(), rewrite)
        if other.after != rewrite.after:
            raise _failure(rewrite, f"it is the same file as {other.path}, which needs another fix", written)
    with ExitStack() as cleanup:
        drafts = {}
        for file, rewrite in by_file.items():
            with _explained(rewrite, written):
                drafts[file] = _draft(file, rewrite.after, cleanup)
        for file, rewrite in by_file.items():
            with _explained(rewrite, written):
                if file.read_bytes() != rewrite.before:
                    raise _failure(rewrite, "it changed after it was read, so run the command again", written)
        for file, rewrite in by_file.items():
            with _explained(rewrite, written):
                drafts[file].replace(file)
            written.append(rewrite.path)


def _draft(file: Path, data: bytes, cleanup: ExitStack) -> Path:
    status = file.stat()
    # A rename would replace even a read-only file, so check for that here.
    if not (status.st_mode & 0o222 and os.access(file, os.W_OK)):
        raise PermissionError("it is read-only")
    descriptor, name = tempfile.mkstemp(prefix=".outlayer-", dir=file.parent)
    draft = Path(name)
    cleanup.callback(draft.unlink, missing_ok=True)
    with open(descriptor, "wb") as opened:
        opened.write(data)
        opened.flush()
        os.fsync(descriptor)
    with suppress(AttributeError, OSError):  # Windows has no owners, and only root may give a file away
        os.chown(draft, status.st_uid, status.st_gid)
    draft.chmod(stat.S_IMODE(status.st_mode))
    return draft


@contextmanager
def _explained(rewrite: Rewrite, written: list[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _failure(rewrite, error.strerror or str(error), written) from None


def _failure(rewrite: Rewrite, reason: str, written: list[str]) -> OutlayerError:
    outcome = f"Only these were changed: {', '.join(written)}" if written else "No file was changed"
    return OutlayerError(f"cannot fix {rewrite.path}: {reason}. {outcome}.")
