"""A spell-checker for derivations. Besides these names, only `slipcheck.pooling.localize` is public."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from slipcheck.results import Report, Verdict
from slipcheck.version import __version__

__all__ = ["Report", "Verdict", "__version__", "check_paths", "check_text"]


def check_text(text: str, *, filename: str = "text.tex", deep: bool = False) -> Report:
    """Check a document as if it were saved as `filename`, whose suffix says what format it is in."""
    path = Path(filename).resolve()
    return _check([path], {path: text}, deep)


def check_paths(paths: Iterable[str | PathLike[str]], *, deep: bool = False) -> Report:
    """Check files and folders. Raises FileNotFoundError for a path that does not exist."""
    return _check([Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths], {}, deep)


def _check(paths: list[Path], buffers: dict[Path, str], deep: bool) -> Report:
    # Imported here so that a worker, which also imports this package, starts quickly.
    from slipcheck.engine.plan import plan_check
    from slipcheck.engine.run import run_plan
    from slipcheck.sources.project import Files

    return run_plan(plan_check(paths, Files(buffers, Path.cwd()), deep))
