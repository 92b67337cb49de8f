"""Reading and writing users' files."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from .errors import BadInput, shown

MAX_FILE_BYTES = 500_000_000


def read_bytes(path: str | os.PathLike[str], field: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, or an error that names the argument it was given as."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise BadInput(f"{field}: {shown(path)} is not a path. Give the file's path.", field)
    try:
        size = Path(path).stat().st_size
        if size > limit:
            raise BadInput(
                f"{field}: {path} has {size:,} bytes, over the limit of {limit:,}. Give a smaller file.", field
            )
        return Path(path).read_bytes()
    except OSError as error:
        raise BadInput(f"{field}: cannot read {path} ({error.strerror}). Check the path.", field) from None


def write_atomically(path: str | os.PathLike[str], content: bytes, field: str, mode: int = 0o666) -> None:
    """Write beside the file and then replace it, so that readers and crashes never see half of it."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise BadInput(
            f"{field}: cannot write {path} ({error.strerror}). Check the folder and its space.", field
        ) from None


def stamp(path: str | Path) -> tuple[int, ...] | None:
    """What changes whenever a file does, or None if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (twice as quick, and on the live path)
    except OSError, ValueError:  # reading it then says why
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
