"""The files that the user names, and those in the folders that they name."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from slipcheck.sources.formats import SUFFIXES
from slipcheck.sources.paths import true_path
from slipcheck.sources.project import Files

SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages", "_build"})


def files_under(paths: Iterable[Path], files: Files) -> Iterator[Path]:
    named = [(given, true_path(given, files.listings)) for given in paths]
    files.named.update(path for _, path in named)
    for given, path in named:
        if path.is_dir():
            yield from _walk(path, files)
        elif path in files.buffers or path.exists():
            yield path
        else:
            raise FileNotFoundError(f"{given}: no such file or folder")


def _walk(top: Path, files: Files) -> Iterator[Path]:
    seen: set[Path] = set()
    for folder, folders, names in os.walk(top, followlinks=True):
        real = Path(os.path.realpath(folder))
        # A link to a folder above would lead round in a circle, or through the whole disk.
        if real in seen or real in top.parents:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in SKIPPED_FOLDERS)
        # macOS leaves a `._main.tex` beside `main.tex` on other disks, and Emacs a `.#main.tex`.
        for name in sorted(name for name in names if name.lower().endswith(SUFFIXES) and name[:2] not in ("._", ".#")):
            path = Path(os.path.realpath(Path(folder, name)))
            if not path.is_relative_to(top):
                files.linked[path] = Path(folder, name)
            yield path
