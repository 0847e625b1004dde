"""Writing the files that slipcheck keeps for a user: certificates and baselines."""

import os
import re
import tempfile
from pathlib import Path

HEAD_BYTES = 4096


def is_replaceable(path: Path, kind: str) -> bool:
    """Whether nothing is lost by writing there: there is no file, or an empty one, or JSON whose `format` is `kind`."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES).decode("utf-8-sig", "replace")
    return not head or bool(re.match(rf'\s*\{{[^{{}}]*"format"\s*:\s*"{kind}"', head))


def replace_file(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    path = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        raise OSError("it is not a regular file")
    with tempfile.TemporaryDirectory(prefix=".slipcheck-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            # A file's name that is not Unicode becomes an escape, which JSON reads back.
            file.write(text.encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
