"""Findings on disk, addressed by all that they depend on. The cache is disposable: any fault in it is a miss."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from slipcheck.document.passages import Passage
from slipcheck.findings import Finding, Findings, Label, Outcome, Span
from slipcheck.results import Verdict
from slipcheck.settings import Options
from slipcheck.version import __version__

KEPT_SECONDS = 30 * 24 * 3600


def default_folder() -> Path:
    if chosen := os.environ.get("SLIPCHECK_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("slipcheck")


@cache
def _build() -> str:
    """The version alone would not tell two builds from a repository apart."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".toml", ".lark"))
    return repr((__version__, [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]))


def address(passage: Passage, options: Options) -> str:
    content = (_build(), passage, options)
    return hashlib.sha256(json.dumps(content, default=list).encode()).hexdigest()


def load(folder: Path, key: str) -> Findings | None:
    try:
        seal, _, body = (folder / key).read_bytes().partition(b"\n")
        if seal != _seal(key, body):
            return None
        claims, problems, _ = json.loads(body)
        return Findings(tuple(map(_finding, claims)), tuple(map(_label, problems)))
    except (OSError, ValueError, TypeError):
        return None


def store(folder: Path, key: str, findings: Findings) -> None:
    body, draft = json.dumps(findings).encode(), folder / f"{key}.{os.getpid()}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft.write_bytes(_seal(key, body) + b"\n" + body)
        draft.replace(folder / key)


def prune(folder: Path) -> None:
    with suppress(OSError):
        for entry in folder.glob("[0-9a-f]" * 64 + "*"):
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                entry.unlink()


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()


def _label(data: Sequence[Any]) -> Label:
    return Label(Span(*data[0]), data[1])


def _outcome(data: list[Any]) -> Outcome:
    own = Outcome._make(tuple(field) if isinstance(field, list) else field for field in data)
    return own._replace(
        verdict=Verdict(own.verdict),
        labels=tuple(map(_label, own.labels)),
        fix=own.fix and _label(own.fix),
        focus=own.focus and Span(*own.focus),
    )


def _finding(data: list[Any]) -> Finding:
    own = Finding._make(data)
    return own._replace(
        span=Span(*own.span),
        outcomes=tuple(_outcome(list(outcome)) for outcome in own.outcomes),
        uses=tuple(map(Span._make, own.uses)),
        rests_on=tuple(map(Span._make, own.rests_on)),
        extent=own.extent and Span(*own.extent),
    )
