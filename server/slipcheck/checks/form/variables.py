"""Variables that stand where they mean nothing: outside their sum, or in a result that cannot depend on them."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from slipcheck.checks.doubts.text import doubts_in_text
from slipcheck.checks.form.scopes import COUNTERS, Binder, Use, binders_in, uses_in
from slipcheck.document.account import Account, Judged, Review
from slipcheck.evidence import Evidence, Mark, failing, observed, remark
from slipcheck.expr import vocabulary as words
from slipcheck.findings import Label, Span
from slipcheck.parse.pieces import ROUND, SQUARE, Piece, Run, descend, letters_in
from slipcheck.read.letters import lists_names
from slipcheck.read.survey import plain_arguments, plain_name
from slipcheck.read.unknown_macros import unknown_macro

# The letters that people mistake for one another, since they do the same job.
FAMILIES = (COUNTERS, frozenset({"x", "t", "s", "z", "u"}))
NEAR = 6


class Claim(NamedTuple):
    sides: tuple[Run, Run]
    uses: tuple[list[Use], list[Use]]
    binders: tuple[list[Binder], list[Binder]]
    named: frozenset[str]  # the letters of the other formulas in its sentence, and of its own other chains
    around: frozenset[str]  # those that are free in the claims before it
    implies_sums: bool


class Slip(NamedTuple):
    rule: str
    use: Use
    wanted: str  # the letter that may have been meant, or nothing
    signs: dict[str, bool]


def review(account: Account) -> Review:
    found = Review()
    for position, judged in enumerate(account.judged):
        link = judged.step.link
        is_open = not judged.evidence.holds and judged.item >= account.passage.lead_in and not judged.step.continued
        if is_open and link.sign in words.EQUATIONS and link.left.run and link.right.run:
            claim = _claim(account, position)
            if claim and (slip := next((own for find in FINDERS for own in find(claim)), None)):
                found.evidence[position] = _evidence(judged, claim, slip)
    return found


def _claim(account: Account, position: int) -> Claim | None:
    judged = account.judged[position]
    link, formula = judged.step.link, account.formulas[judged.item]
    sides = (link.left.run, link.right.run)
    binders = (binders_in(sides[0]), binders_in(sides[1]))
    if not (any(binders) or _arguments(sides[0])):
        return None
    formulas = [account.formulas[at] for at in account.prose.neighbours(judged.item) if at in account.formulas]
    links = [own for near in formulas for own in near.links if near is not formula or own.chain != link.chain]
    others = [side for near in formulas for side in near.loose]
    others += [side for own in links for side in (own.left, own.right, *own.others)]
    others += [own.left for own in formula.links if own.chain == link.chain and own.position == 0 < link.position]
    others += [own.right for own in formula.links if own.chain == link.chain and own.position > link.position]
    named = frozenset(use.letter for side in others for use in uses_in(side.run) if use.is_free)
    # The unknowns of a system of differential equations are functions, although they stand bare on the right.
    named |= {piece.text for side in others for piece in side.run if piece.primes}
    before = (own.step.link for own in account.judged[max(position - NEAR, 0) : position])
    runs = (side.run for own in before for side in (own.left, own.right) if side != link.left)
    around = frozenset(use.letter for run in runs for use in uses_in(run) if use.is_free)
    implies_sums = not judged.step.lexicon.topics.isdisjoint(("summation convention", "einstein", "cartesian"))
    return Claim(sides, (list(uses_in(sides[0])), list(uses_in(sides[1]))), binders, named, around, implies_sums)


def _free(claim: Claim, side: int) -> list[Use]:
    return [use for use in claim.uses[side] if use.is_free and not _is_constant(use)]


def _is_constant(use: Use) -> bool:
    """The imaginary unit, as a factor or in the exponent of `e`; or that `e`."""
    is_phase = use.mark == "^" and use.owner is not None and use.owner.text in ("e", r"\mathrm{e}")
    return use.letter in ("i", "j", "e") and (is_phase or not use.mark)


def _is_open_ended(run: Run) -> bool:
    """Dots may run over a letter, unless they stand between brackets without scripts, as in a falling factorial."""
    for inner in descend(run):
        for at in (at for at, piece in enumerate(inner) if piece.is_sign((r"\dots",))):
            around = inner[max(at - 1, 0) : at + 2 : 2]
            if [own.text for own in around] != [ROUND, ROUND] or any(use.mark for use in uses_in(around)):
                return True
    return False


def _escaped(claim: Claim) -> Iterator[Slip]:
    """One side binds a letter throughout, and the other has it free."""
    for side in (1, 0):
        free, other = {use.letter for use in claim.uses[side] if use.is_free}, claim.sides[1 - side]
        for binder in (own for own in claim.binders[side] if own.is_certain):
            for use in (own for own in _free(claim, 1 - side) if own.letter in binder.letters - free):
                is_label = use.mark == "_" and use.letter not in COUNTERS
                indices = [own for own in claim.uses[1 - side] if own.letter == use.letter and own.mark]
                signs = {
                    "names-the-variable": is_label
                    or _is_functional(other)
                    or (binder.is_sum and _is_listed(use, other))
                    or (bool(_arguments(other)) and binder.is_sum),
                    "summed-by-convention": claim.implies_sums and binder.is_sum and len(indices) > 1,
                    "open-ended": _is_open_ended(other),
                    "bound-on-both-sides": any(use.letter in own.letters for own in claim.binders[1 - side]),
                }
                yield Slip("escaped-variable", use, "", signs)


def _stray_index(claim: Claim) -> Iterator[Slip]:
    """A counter in the terms of a sum that nothing binds, and that the other side lacks."""
    for side in (1, 0):
        elsewhere = {use.letter for use in claim.uses[1 - side] if use.may_be_free} | claim.named
        for use in (own for own in _free(claim, side) if own.letter in COUNTERS - elsewhere and own.mark):
            same = [own for own in claim.uses[side] if own.letter == use.letter and own.is_free]
            sums = [own for own in use.binders if own.is_sum and own.is_certain]
            is_a_limit = any(own.owner and own.owner.kind == "sign" for own in same)
            if not sums or is_a_limit or not all(own.binders for own in same):
                continue
            (index,) = sums[-1].letters
            carriers = {own.owner.text for own in claim.uses[side] if own.letter == index and own.owner}
            signs = {
                "idle-index": all(own.letter != index for own in uses_in(sums[-1].body)),
                "stands-once": len(same) == 1,
                "beside-the-index": any(own.owner and index in letters_in(own.owner.script(own.mark)) for own in same),
                "open-ended": _is_open_ended(sums[-1].body),
                "takes-the-index": use.owner is not None and use.owner.text in carriers,
            }
            if index in COUNTERS:
                yield Slip("stray-index", use, index, signs)


def _arguments(side: Run) -> list[Piece]:
    """Those of a side such as `f(x)` or `y[k]`, if they are letters."""
    is_call = len(side) == 2 and side[0].kind in ("letter", "command") and side[1].text in (ROUND, SQUARE)
    inside = [own for own in side[1].parts[0] if not own.is_sign(",;")] if is_call and not side[1].scripts else []
    return inside if all(own.kind == "letter" and not own.scripts for own in inside) else []


def _is_listed(use: Use, side: Run) -> bool:
    """The `q_i` of `F(q_i, t)` stands for them all."""
    brackets = (after for one, after in pairwise(side) if one.kind == "letter" and lists_names(after))
    return any(own.start <= use.piece.start < own.end for own in brackets) and use.mark == "_"


def _is_functional(side: Run) -> bool:
    """The `t` of `J[x(t)]` only says that `x` is a function."""
    is_applied = len(side) == 2 and side[0].kind in ("letter", "command") and side[1].text == SQUARE
    return is_applied and any(own.text == ROUND for own in side[1].parts[0][1:])


def _stray_variable(claim: Claim) -> Iterator[Slip]:
    """A function's formula has lost its variable, and has another in its place."""
    arguments, right = _arguments(claim.sides[0]), letters_in(claim.sides[1])
    lost = [own.text for own in arguments if own.text not in right]
    if len(arguments) != 1 or not lost or unknown_macro(claim.sides[1]):
        return
    family = next((own for own in FAMILIES if lost[0] in own), frozenset())
    others = family - letters_in(claim.sides[0]) - claim.named
    pairs = (pair for run in descend(claim.sides[1]) for pair in pairwise(run)) if others & right else ()
    called = {plain_name(piece): found for piece, after in pairs if (found := plain_arguments(piece, after))}
    rivals = [use for use in _free(claim, 1) if use.letter in others and use.letter not in called]
    if len({use.letter for use in rivals}) == 1 and any(use.mark != "_" for use in rivals):
        is_whole = bool(_arguments(claim.sides[1])) or any(len(own) > 1 for own in called.values())
        signs = {"stands-once": len(rivals) == 1, "changes-variable": is_whole}
        yield Slip("stray-variable", rivals[0], lost[0], signs)


FINDERS: tuple[Callable[[Claim], Iterator[Slip]], ...] = (_escaped, _stray_index, _stray_variable)


def _evidence(judged: Judged, claim: Claim, slip: Slip) -> Evidence:
    step, (rule, use, wanted, signs) = judged.step, slip
    span = Span(use.piece.start, use.piece.start + len(use.letter))
    same = [own for side in claim.uses for own in side if own.letter == use.letter and own.is_free]
    is_typed = step.formula.text[span.start : span.end] == use.letter
    defined = {name for fact in (*step.facts.definitions, *step.facts.equations) for name in fact.free}
    signs |= {"known-letter": use.letter in claim.around | defined, "named-nearby": use.letter in claim.named}
    return failing(
        remark(rule, use.letter, wanted),
        check="variables",
        method="exact",
        rule=rule,
        signs=(*doubts_in_text(step), *observed(signs)),
        marks=(Mark(span, remark("free-here", use.letter)),),
        fix=Label(span, wanted) if wanted and is_typed and len(same) == 1 else None,
    )
