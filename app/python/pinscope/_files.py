"""The files that a run is from. Each question reads them again, so they must stay as they were."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ._command import Error, StrPath

_MAGIC = b"PINSCOPE"


def full_path(path: StrPath) -> Path:
    return Path(path).expanduser().absolute()


def is_recording(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


class Files:
    """pinscope's own are small, and are often recorded over, so they are held in memory. Others' may be huge."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = list(paths)
        self._held = {path: path.read_bytes() for path in paths if path.is_file() and is_recording(path)}
        self._stamps = {path: _stamp(path) for path in paths if path not in self._held}

    @contextmanager
    def on_disk(self) -> Iterator[list[Path]]:
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise Error(f"{path} has changed since it was loaded: load it again")
        with tempfile.TemporaryDirectory(prefix="pinscope-") as folder:
            copies = {path: Path(folder, str(number), path.name) for number, path in enumerate(self._held)}
            for path, copy in copies.items():
                copy.parent.mkdir()
                copy.write_bytes(self._held[path])
            try:
                yield [copies.get(path, path) for path in self._paths]
            except Error as error:
                message = str(error)
                for path, copy in copies.items():
                    message = message.replace(str(copy), str(path))
                raise type(error)(message) from None
