"""Write a file whole, or not at all."""

import os
from contextlib import suppress


def replace_file(path: str, data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old content or the new, and a full disk leaves the old. Raises OSError."""
    draft = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)
