"""A worker job for editors: the cheap verdicts of a passage, while its integrals, sums and limits wait."""

from contextlib import AbstractContextManager, nullcontext

from slipcheck.analysis.folding.passage import check_passage
from slipcheck.checks.account import Guard
from slipcheck.claims.passages import Passage
from slipcheck.findings import Findings
from slipcheck.settings import Options


def preview_passage(passage: Passage, options: Options, deferred: frozenset[int], guard: Guard) -> Findings:
    """The findings outside the `deferred` items. The worker remembers them, so the full check does not pay again."""
    prefixes = tuple(f"{item}:" for item in deferred)

    def deferring(key: str) -> AbstractContextManager[str]:
        return nullcontext("it is still being checked") if key.startswith(prefixes) else guard(key)

    findings = check_passage(passage, options._replace(allow_run=False), deferring)
    return Findings(tuple(claim for claim in findings.claims if claim.item not in deferred), findings.problems, False)
