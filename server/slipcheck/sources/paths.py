"""One name for each file, although Windows and macOS accept any case and either way to compose an accent."""

import os
import unicodedata
from pathlib import Path

# For each folder, the names in it: each under itself, and under its folded form.
Listings = dict[Path, dict[str, str]]


def true_path(path: Path | str, listings: Listings | None = None) -> Path:
    """Without links, and spelled as its folders list it. So a project from such a system is read on Linux too."""
    listings = {} if listings is None else listings
    real = Path(os.path.realpath(path))
    spelled = Path(real.anchor)
    for name in real.parts[1:]:
        if spelled not in listings:
            listings[spelled] = _listing(spelled)
        spelled /= listings[spelled].get(name) or listings[spelled].get(_folded(name), name)
    return real if str(spelled) == str(real) else Path(os.path.realpath(spelled))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _listing(folder: Path) -> dict[str, str]:
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except (OSError, ValueError):
        return {}
    return {_folded(name): name for name in names} | {name: name for name in names}
