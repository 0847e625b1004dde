"""The worker job for editors. Integrals, sums and limits can wait, and a step that hit a limit is not tried again."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager

from slipcheck.decide.verdicts import verdict_of
from slipcheck.document.account import Guard
from slipcheck.document.passages import Passage
from slipcheck.document.step import Step
from slipcheck.document.walk import Presume
from slipcheck.engine.examine import examine
from slipcheck.engine.fold import fold_passage
from slipcheck.engine.passage import finding_of, findings_of, without_grounds
from slipcheck.evidence import Evidence, remark, untested
from slipcheck.expr.errors import Cause, Obstacle
from slipcheck.findings import Findings, Span
from slipcheck.results import Verdict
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


def glance(passage: Passage, options: Options, focus: Span, stalled: bytes, guard: Guard) -> Findings:
    """The slip at the place of an edit, at a cost that does not grow with the passage."""
    known, slips = _unpack(stalled), list[Step]()

    def up_to_a_slip(key: str, step: Step) -> Evidence:
        """A wrong line breaks the link after it too, and that one is not shown."""
        evidence = untested(remark("not-asked")) if slips else known.get(step) or examine(step)
        if key.startswith(f"{focus.item}:") and evidence.is_disputed:
            slips.append(step)
        return evidence

    account = fold_passage(passage, options, guard, up_to_a_slip, focus)
    own = (
        judged
        for judged in account.judged
        if judged.item == focus.item and verdict_of(judged.evidence) == Verdict.REFUTED
    )
    return Findings(tuple(without_grounds(finding_of(account, judged, [])) for judged in own), cacheable=False)


def recalling(stalled: bytes) -> Presume:
    known = _unpack(stalled)
    return lambda key, step: known.get(step)


def _unpack(stalled: bytes) -> dict[Step, Evidence]:
    return dict(pickle.loads(stalled)) if stalled else {}
