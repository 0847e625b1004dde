"""Signs in how the same meanings fare in the other equations."""

from slipcheck.checks.dimensions.audit import Audit
from slipcheck.checks.dimensions.conventions import GENERAL
from slipcheck.checks.dimensions.failures import Failure
from slipcheck.checks.dimensions.meanings import HELD, Meaning
from slipcheck.checks.dimensions.statements import Statement, Trust
from slipcheck.expr.dimension import Basis, is_product_of
from slipcheck.prose.cues import Cue

DEDUCED = frozenset({Cue.CONSEQUENCE, Cue.THEREFORE, Cue.MANIPULATION, Cue.SOLVING, Cue.DERIVED})
# A meaning so many votes behind the best is still a likely one.
CLOSE = 1.5
# An author seldom makes one slip in so many other chains, but does use a letter in a meaning that we have missed.
RECURRING, HABITUAL = 2, 4
NEAR_ITEMS, FAR_ITEMS = 12, 25


def of_letters(audit: Audit, failure: Failure, failures: list[Failure]) -> dict[str, object]:
    relation, meanings = failure.relation, audit.meanings
    others = [
        own for own in failures if own.relation.chain != relation.chain and not own.relation.judged.evidence.holds
    ]
    is_repeat = any(_follows(failure, own) for own in others)
    others = [own for own in others if not _follows(own, failure)]
    is_alone = not others
    # That a guess at the letters fails says nothing of how they scale.
    others = [own for own in others if own.is_of_scaling or not failure.is_of_scaling]

    def is_disputed(name: str) -> bool:
        stated = relation.statements.about(name, relation.item)
        rivals = (own.relation for own in others if name in own.blamed)
        against = len({own.chain for own in rivals if _is_same_symbol(stated, own.statements.about(name, own.item))})
        own = failure.chosen[name]
        start = {Trust.STATED: 4, Trust.NAMED: 2}.get(own.trust, 0)
        return 2 * against > start + len(meanings.support(name, own.code, relation.chain))

    behind = [
        failure.chosen[name].score - other.score
        for name in failure.blamed
        for other in failure.options.get(name, ())
        if other.code != failure.chosen[name].code
        and (other.score >= HELD or other.trust == Trust.USUAL or not other.votes)
        and audit.mismatch(relation, {**failure.chosen, name: other}, failure.sides) is None
    ]
    fits, misfits = len(meanings.fitting - {relation.chain}), len({own.relation.chain for own in others})
    is_guess = failure.trust < Trust.NAMED
    has_other_meaning = behind and min(behind) <= CLOSE
    opposed = {name for own in others for name in own.blamed & failure.blamed}
    has_only_failed = any(not meanings.support(name, failure.chosen[name].code, relation.chain) for name in opposed)
    alike = len({own.relation.chain for own in others if _is_mended_alike(failure, own)})
    return _of_guesses(audit, failure) | {
        "disputed-letter": any(map(is_disputed, failure.blamed)),
        "other-meaning": has_other_meaning,
        "rare-meaning": behind and min(behind) > CLOSE,
        "others-fit": fits >= max(misfits, 1),
        "none-misfits": is_guess and failure.repairs and is_alone,
        "inferred-from-usage": any(_rests_on_usage(failure.chosen[name]) for name in failure.blamed),
        "repeated-mismatch": is_repeat,
        "shared-mismatch": has_other_meaning and any(_is_same_mismatch(failure, own) for own in others),
        "same-mismatch": any(failure.blamed & own.blamed and _is_alike(failure, own) for own in others),
        "recurring-mismatch": alike >= RECURRING,
        "habitual-mismatch": alike >= HABITUAL,
        "others-misfit": failure.trust < Trust.STATED and misfits > max(fits, 1),
        "never-fits": failure.trust == Trust.NAMED and has_only_failed,
    }


def _of_guesses(audit: Audit, failure: Failure) -> dict[str, object]:
    """If it is no slip, one symbol means something else. These are about the symbols with which that could be so."""
    relation, chosen = failure.relation, failure.chosen
    doubtful = {
        name: chosen[name]
        for name in failure.blamed
        if chosen[name].trust < Trust.NAMED
        and audit.mismatch(relation, {key: own for key, own in chosen.items() if key != name}, failure.sides) is None
    }
    sources = {name: [own for own in doubtful[name].dimension.sources if own.symbol == name] for name in doubtful}
    inferred = [name for name in doubtful if {own.basis for own in sources[name]} == {Basis.EQUATION}]
    unproven = [{own.words for own in sources[name]} for name in doubtful if doubtful[name].trust <= Trust.INFERRED]
    support = (audit.meanings.support(name, own.code, relation.chain) for name, own in doubtful.items())
    distances = [min(abs(vote.relation.item - relation.item) for vote in votes) for votes in support if votes]
    return {
        "universal-letters": unproven and all(fields == {GENERAL} for fields in unproven),
        "inferred-number": any(not doubtful[name].code for name in inferred),
        "distant-support": max(distances, default=0) > FAR_ITEMS,
    }


def _rests_on_usage(meaning: Meaning) -> bool:
    bases = {own.basis for own in meaning.dimension.sources}
    return meaning.votes == 1 and meaning.trust == Trust.INFERRED and {Basis.EQUATION, Basis.USAGE} <= bases


def _follows(later: Failure, earlier: Failure) -> bool:
    """Whether it is the next line, and only carries the same slip on."""
    is_next = (
        0 < later.relation.chain - earlier.relation.position <= 2 and later.relation.item - earlier.relation.item <= 2
    )
    is_deduced = later.relation.item == earlier.relation.item or not DEDUCED.isdisjoint(later.relation.step.cues)
    return is_next and is_deduced and is_product_of(later.mismatch.residual, [earlier.mismatch.residual])


def _is_same_mismatch(one: Failure, other: Failure) -> bool:
    """Whether a new meaning of one letter may be behind both."""
    is_near = abs(one.relation.item - other.relation.item) <= NEAR_ITEMS
    is_guess = any(one.chosen[name].trust < Trust.NAMED for name in one.blamed & other.blamed)
    return is_near and is_guess and _is_alike(one, other)


def _is_mended_alike(one: Failure, other: Failure) -> bool:
    """Whether they share a letter, and both would fit if one dimension were 1, as it is for scaled variables."""
    return bool(one.blamed & other.blamed) and is_product_of(other.mismatch.residual, [one.mismatch.residual])


def _is_alike(one: Failure, other: Failure) -> bool:
    return other.mismatch.residual in (one.mismatch.residual, one.mismatch.residual**-1)


def _is_same_symbol(one: Statement | None, other: Statement | None) -> bool:
    """It is not, if the text has explained it anew between the two places."""
    return one == other or not any(own and own.is_explained and own.dimension is None for own in (one, other))
