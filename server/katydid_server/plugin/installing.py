"""`katydid install` and `katydid uninstall`. A receipt lists what was written, so that nothing else is ever touched."""

import hashlib
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from causal_engine import BadInput
from causal_engine.files import read_bytes, write_atomically
from katydid_gh.address import cache_folder, home_folder, launch_file, log_file, starting_file

from ..background import stop_background_server
from .building import current_plugin, make_folder, placed_files
from .folders import examples_folder, user_objects_folder


class Receipt(NamedTuple):
    version: str
    user_objects: str
    examples: str
    files: dict[str, str]  # each one's SHA-256
    folders: list[str]  # those that were not there before

    def owns(self, path: Path) -> bool:
        """Whether the file is still as Katydid wrote it."""
        return path.is_file() and self.files.get(str(path)) == _digest(read_bytes(path, "folder"))


_NOTHING = Receipt("", "", "", {}, [])


def read_receipt() -> Receipt | None:
    try:
        return Receipt(**json.loads(_receipt_file().read_text(encoding="utf-8")))
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError, ValueError, TypeError:
        message = f"The list of installed files, {_receipt_file()}, cannot be read. Delete it, and install again."
        raise BadInput(message) from None


def install(user_objects: Path | None, examples: Path | None) -> list[str]:
    """Put the plugin in place, by default where it was before. Returns what to tell the user."""
    earlier = read_receipt() or _NOTHING
    user_objects = Path(user_objects or earlier.user_objects or user_objects_folder()).absolute()
    examples = Path(examples or earlier.examples or examples_folder()).absolute()
    plugin = current_plugin()
    files = placed_files(plugin, user_objects / "Katydid", examples)
    others = [path for path in files if _is_anothers(path, files[path], earlier)]
    for path in others:
        if path.suffix == ".ghuser":
            raise BadInput(f"folder: {path} is not as Katydid installed it. Move it away, and install again.", "folder")
        del files[path]

    stop_background_server()  # it runs the earlier version
    make_folder(home_folder(), 0o700)
    missing = {str(folder) for path in files for folder in path.parents if not folder.exists()}
    digests = {str(path): _digest(content) for path, content in files.items()}
    folders = sorted(missing.union(earlier.folders))
    receipt = Receipt(plugin.version, str(user_objects), str(examples), digests, folders)
    owned = dict(earlier.files)
    try:
        for path, content in files.items():
            make_folder(path.parent)
            write_atomically(path, content, "folder")
            owned[str(path)] = digests[str(path)]
    except BadInput:  # what was written must stay removable
        _write_json(_receipt_file(), earlier._replace(files=owned, folders=folders)._asdict())
        raise
    _remove(earlier._replace(files={name: digest for name, digest in earlier.files.items() if name not in digests}))
    _write_json(_receipt_file(), receipt._asdict())
    # -P keeps whatever lies in the server's working folder from being imported.
    _write_json(launch_file(), {"command": [sys.executable, "-P", "-m", "katydid_server", "serve", "--background"]})
    return [
        f"Installed {len(plugin.components)} components in {user_objects / 'Katydid'}",
        f"The examples are in {examples}",
        *_kept(others),
        f"Next: start Rhino 8 (again, if it is open), run Grasshopper, and open {next(iter(plugin.examples))}",
    ]


def uninstall() -> list[str]:
    """Undo `install`. Returns what to tell the user."""
    receipt = read_receipt()
    if receipt is None:
        return ["Katydid's components are not installed, so there is nothing to remove."]
    _delete(launch_file())  # first, so that no component starts the server again
    stop_background_server()
    changed = _remove(receipt)
    _delete(_receipt_file())
    for leftover in (log_file(), starting_file()):
        with suppress(OSError):  # Windows holds the log until the server has quite gone
            leftover.unlink()
    shutil.rmtree(cache_folder(), ignore_errors=True)
    with suppress(OSError):
        home_folder().rmdir()
    return ["Removed Katydid's components and examples.", *_kept(changed)]


def _is_anothers(path: Path, content: bytes, earlier: Receipt) -> bool:
    return path.exists() and not earlier.owns(path) and read_bytes(path, "folder") != content


def _remove(receipt: Receipt) -> list[Path]:
    """Delete its files and its empty folders. Returns the files that have changed, which stay."""
    paths = [Path(name) for name in receipt.files]
    for path in filter(receipt.owns, paths):
        _delete(path)
    for folder in sorted(receipt.folders, reverse=True):
        with suppress(OSError):
            Path(folder).rmdir()
    return [path for path in paths if path.exists()]


def _kept(paths: list[Path]) -> list[str]:
    return [f"Kept {path}, which is not as Katydid wrote it." for path in paths]


def _delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot remove {path} ({error.strerror}). Close Rhino, and try again.") from None


def _receipt_file() -> Path:
    return home_folder() / "installed.json"


def _write_json(path: Path, content: dict) -> None:
    write_atomically(path, json.dumps(content, indent=2).encode(), "KATYDID_HOME")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
