"""The worker job for editors. Integrals, sums and limits can wait, and a step that hit a limit is not tried again."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager

from slipcheck.document.account import Guard
from slipcheck.document.passages import Passage
from slipcheck.document.step import Step
from slipcheck.document.walk import Presume
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import findings_of, without_grounds
from slipcheck.evidence import Evidence
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.findings import Findings
from slipcheck.settings import Options


def check_live(
    passage: Passage, options: Options, deferred: frozenset[int], stalled: bytes, guard: Guard
) -> tuple[Findings, bytes]:
    """The findings outside the `deferred` items, and the steps that are now known to hit a limit.

    The worker remembers what it judged, so the full check does not pay again. It dies of a step that hits a limit, so
    the server keeps those, as bytes that it need not import any mathematics to hold.
    """
    prefixes = tuple(f"{item}:" for item in deferred)
    known = _unpack(stalled)

    @contextmanager
    def deferring(key: str) -> Iterator[str]:
        if key.startswith(prefixes):
            yield "it is still being checked"
            return
        with guard(key) as refusal:
            yield refusal

    options = options._replace(allow_run=options.allow_run and not deferred)
    account = fold_passage(passage, options, deferring, lambda key, step: known.get(step))
    findings = findings_of(account)
    claims = tuple(without_grounds(claim) for claim in findings.claims if claim.item not in deferred)
    reasons = ((own, own.evidence.found) for own in account.judged if own.item not in deferred)
    stopped = {
        own.step: own.evidence for own, why in reasons if isinstance(why, Obstacle) and why.cause == Cause.STOPPED
    }
    # A deferred step was not looked at, so what is known of it still holds.
    kept = known | stopped if deferred else stopped
    is_whole = findings.cacheable and not deferred and not kept
    return Findings(claims, findings.problems, is_whole), pickle.dumps(list(kept.items())) if kept else b""


def recalling(stalled: bytes) -> Presume:
    known = _unpack(stalled)
    return lambda key, step: known.get(step)


def _unpack(stalled: bytes) -> dict[Step, Evidence]:
    return dict(pickle.loads(stalled)) if stalled else {}
