"""The job behind `slipcheck replay`: claims from a certificate in, and what is wrong with each out."""

import json

from slipcheck import limits
from slipcheck.document.account import Guard
from slipcheck.expr.errors import UndecidedError, UndefinedError
from slipcheck.services.certificates.evidence import recompute
from slipcheck.services.certificates.normal_form import Data, FormError

# What the evaluator raises on a tree that no reader would build, such as a quotient of one thing.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, AssertionError, RecursionError)
# A later release may count its work differently, and must still finish what an earlier one did.
HEADROOM = 4


def recompute_claims(claims: list[str], deep: bool, guard: Guard) -> list[str]:
    work = HEADROOM * limits.CLAIM_WORK * (limits.DEEP_FACTOR if deep else 1)
    faults = []
    for at, claim in enumerate(claims):
        with guard(f"claim {at}") as refusal:
            faults.append(f"it could not be recomputed: {refusal}" if refusal else _fault(json.loads(claim), work))
    return faults


def _fault(claim: Data, work: int) -> str:
    try:
        for check in claim["checks"]:
            for evidence in check.get("evidence", ()):
                if (verdict := recompute(evidence, work)) != check["verdict"]:
                    return f"it is recorded as {check['verdict']}, but its evidence makes it {verdict}"
    except FormError as error:
        return str(error)
    except (UndecidedError, UndefinedError, limits.LimitError) as error:
        return f"it could not be recomputed: {error}"
    except MALFORMED:
        return "its evidence is malformed"
    return ""
