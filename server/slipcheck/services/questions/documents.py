"""Which documents some files belong to."""

from pathlib import Path

from slipcheck.engine.plan import plan_check
from slipcheck.sources.project import Files


def roots_of(paths: list[Path], files: Files) -> list[Path]:
    """A root outside the project is left out, since to name it would allow a report to quote it."""
    documents = (volume.document.scanned for volume in plan_check(paths, files).volumes)
    return [document.root.path for document in documents if document.root.path not in document.outside]
