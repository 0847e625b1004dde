"""The dimensions that a symbol may have, and how much speaks for each.

Statements and the usage of the field give each meaning a start. Every equation that fits then votes for the meanings
that it needs. A relation is always judged without the votes that rest on its own chain.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from slipcheck.checks.dimensions.constraints import Coder, Constraint
from slipcheck.checks.dimensions.conventions import GENERAL, STATISTICS, usages_of
from slipcheck.checks.dimensions.relations import Relation
from slipcheck.checks.dimensions.statements import Statement, Statements, Trust
from slipcheck.expr.dimension import Basis, Dimension, Source
from slipcheck.expr.measures import dimension_named
from slipcheck.expr.tree import symbol
from slipcheck.expr.vocabulary import core_letter
from slipcheck.prose.cues import Cue
from slipcheck.prose.quantity_names import CONSTANT_SYMBOLS, CONSTANTS

# In votes: what a meaning starts with. One that reaches HELD is taken to be the symbol's.
USUAL, POSSIBLE, FOREIGN, HELD, SURE = 1.5, 0.5, 0.0, 1.0, 100.0
HINTS = {Trust.HINTED: 0.75, Trust.BORNE_OUT: 2.5, Trust.CONFIRMED: 3.5}
LEVELS = ((3.0, Trust.CONFIRMED), (2.0, Trust.BORNE_OUT))
# An equation that fails in the usual meanings speaks this much for whatever would mend it.
WISH = 0.6
# Meanings this close to the best are as good. An equation may go this far down in all to find a fit.
TIED, FARTHEST = 0.75, 2.0
ROUNDS, MOST_VOTES, MOST_FITS, MOST_MISFITS = 3, 12, 400, 3
PARENT = re.compile(
    r"\\[Dd]elta (.+)|\\(?:mathbf|vec)\{([vrFpaEB])\}"
    r"|([mvxyztrTEpFqVRhLIP]|\\(?:omega|lambda|rho|nu))_\{(?:[012if]|max|min)\}"
)


class Meaning(NamedTuple):
    score: float
    code: int
    dimension: Dimension
    trust: Trust = Trust.HINTED
    votes: int = 0
    rests: frozenset[int] = frozenset()  # the chains without which nothing would suggest it


class Vote(NamedTuple):
    relation: Relation
    weight: float
    dimension: Dimension
    rests: frozenset[int]
    shape: int


@dataclass
class Meanings:
    statements: Statements
    fields: frozenset[str]
    coder: Coder
    votes: dict[str, dict[int, list[Vote]]] = field(default_factory=dict)  # by symbol and code
    fitting: set[int] = field(default_factory=set)  # the chains that fit in a way that would hardly happen by chance
    misfits: dict[str, set[int]] = field(default_factory=dict)  # for each symbol, the chains that fail with it
    families: dict[str, dict[int, tuple[str, Dimension]]] = field(default_factory=dict)  # a sure member of each
    started: dict[tuple[str, int], dict[int, Meaning]] = field(default_factory=dict)

    def of(self, name: str, item: int, chain: int = -1, shape: int = 0) -> list[Meaning]:
        """The likeliest first, without the votes of a chain."""
        if (name, item) not in self.started:
            self.started[name, item] = self._start(name, item)
        found = dict(self.started[name, item])
        if any(own.trust >= Trust.NAMED for own in found.values()):
            return list(found.values())
        renewals = self.statements.renewals(name)
        for code, votes in self.votes.get(name, {}).items():
            if renewals:
                votes = [own for own in votes if bisect(renewals, own.relation.item) == bisect(renewals, item)]
            if others := [own for own in votes if chain not in own.rests and own.shape != shape]:
                found[code] = self._supported(found.get(code), others, item, code)
        return sorted(found.values(), key=lambda own: -own.score)

    def held(self, name: str, item: int, chain: int = -1) -> list[Meaning]:
        return best_of(self.of(name, item, chain))

    def is_rejected(self, name: str, meaning: Meaning) -> bool:
        """A meaning that the text does not give is not adopted if most of the symbol's equations fail in it."""
        misfits = len(self.misfits.get(name, ()))
        return meaning.trust < Trust.NAMED and misfits > max(MOST_MISFITS, meaning.votes)

    def support(self, name: str, code: int, chain: int) -> list[Vote]:
        return [own for own in self.votes.get(name, {}).get(code, ()) if chain not in own.rests]

    def _supported(self, start: Meaning | None, votes: list[Vote], item: int, code: int) -> Meaning:
        stretch = self.statements.stretches[item]
        weight = sum([own.weight if own.relation.stretch == stretch else own.weight / 2 for own in votes])
        # Of two equations that disagree on a new symbol, the first introduces it.
        if start is None and len(votes) == 1 and votes[0].relation.item > item:
            weight /= 2
        score = weight + (start.score if start else 0)
        trust = next((own for least, own in LEVELS if score >= least), Trust.INFERRED)
        if start and start.score >= HELD:
            return Meaning(score, code, start.dimension, max(trust, start.trust), len(votes))
        first = min(votes, key=lambda own: len(own.rests))
        rests = first.rests.intersection(*(own.rests for own in votes))
        return Meaning(score, code, first.dimension, trust, len(votes), rests)

    def _start(self, name: str, item: int) -> dict[int, Meaning]:
        stated = self.statements.about(name, item) or self._constant(name) or self._inherited(name, item)
        if stated and stated.dimension and stated.trust >= Trust.NAMED:
            codes = {self.coder(own): own for own in (stated.dimension, stated.as_weight) if own}
            return {code: Meaning(SURE, code, own, stated.trust) for code, own in codes.items()}
        found: dict[int, Meaning] = {}
        is_strange = stated and stated.trust == Trust.HINTED and (stated.dimension or stated.is_explained)
        is_strange = is_strange or any(name in own.subject.free for own in self.statements.expressions_at(item))
        for usage in usages_of(name, self.fields):
            is_own = usage.field in self.fields or usage.field == GENERAL
            score = FOREIGN if not is_own else USUAL if usage.is_usual and not is_strange else POSSIBLE
            code = self.coder(usage.dimension)
            if code not in found or found[code].score < score:
                dimension = usage.dimension.citing(Source(Basis.USAGE, name, words=usage.field))
                found[code] = Meaning(score, code, dimension, Trust.USUAL)
        for code, (sibling, dimension) in self.families.get(core_letter(name), {}).items() if not is_strange else ():
            if sibling != name and r"\hat" not in name and code in found and found[code].score < USUAL:
                source = Source(Basis.CONVENTION, name, words=f"`{name}` is taken to be like `{sibling}`")
                found[code] = Meaning(USUAL, code, Dimension(dimension.powers).citing(source), Trust.USUAL)
        if stated and stated.dimension:
            code = self.coder(stated.dimension)
            is_told = stated.is_explained and self.fields - {STATISTICS}
            score = max(HINTS[stated.trust], USUAL * bool(is_told)) + (
                min(found[code].score, POSSIBLE) if code in found else 0
            )
            found[code] = Meaning(score, code, stated.dimension, max(stated.trust, Trust.USUAL))
        return found

    def _constant(self, name: str) -> Statement | None:
        title = CONSTANT_SYMBOLS.get(name, "")
        if not title or name not in CONSTANTS[title].unmistakable:
            return None
        dimension = dimension_named(CONSTANTS[title].unit).citing(Source(Basis.CONSTANT, name, words=title))
        return Statement(symbol(name), dimension, Trust.STATED)

    def _inherited(self, name: str, item: int) -> Statement | None:
        """`\\Delta x`, `x_0` and `\\vec v` are like `x` and `v`."""
        match = PARENT.fullmatch(name)
        parents = (
            [match[match.lastindex or 0]]
            if match
            else [rf"\{font}{{{name}}}" for font in ("mathbf", "vec") if name in "vrFEB"]
        )
        parent = next(filter(None, (self.statements.about(own, item) for own in parents)), None)
        if (
            parent is None
            or parent.dimension is None
            or parent.basis == Basis.CONSTANT
            or parent.trust < Trust.BORNE_OUT
        ):
            return None
        source = Source(Basis.CONVENTION, name, words=f"`{name}` is taken to be like `{parent.name}`")
        return parent._replace(dimension=parent.dimension.citing(source), trust=min(parent.trust, Trust.NAMED))


def best_of(meanings: list[Meaning]) -> list[Meaning]:
    return [own for own in meanings if own.score >= HELD and own.score >= meanings[0].score - TIED]


def take_votes(meanings: Meanings, constraints: list[Constraint]) -> None:
    """Each round sees the votes of the one before, so a dimension passes through that many equations."""
    voting = [own for own in constraints if _may_vote(own.relation)]
    for round_number in range(ROUNDS):
        votes: dict[str, dict[int, list[Vote]]] = {}
        meanings.fitting, meanings.misfits = set(), {}
        for constraint in voting:
            for name, code, vote in _votes(meanings, constraint):
                cast = votes.setdefault(name, {}).setdefault(code, [])
                is_new = all(own.shape != vote.shape and own.relation.chain != vote.relation.chain for own in cast)
                if is_new and len(cast) < MOST_VOTES:
                    cast.append(vote)
        meanings.votes, is_settled = votes, votes == meanings.votes
        if is_settled:
            return
        if not round_number:
            _note_families(meanings, voting)


def _note_families(meanings: Meanings, constraints: list[Constraint]) -> None:
    """If `V_1` is a voltage, then of all that `V_2` may mean, it most likely is one too."""
    places = {name: own.relation.item for own in constraints for name in own.powers}
    for name, item in places.items():
        for own in meanings.held(name, item):
            if own.trust >= Trust.BORNE_OUT:
                meanings.families.setdefault(core_letter(name), {}).setdefault(own.code, (name, own.dimension))
    meanings.started = {}


def _may_vote(relation: Relation) -> bool:
    return not relation.setting.rescaled and Cue.PASSING not in relation.step.cues


def _votes(meanings: Meanings, constraint: Constraint) -> Iterator[tuple[str, int, Vote]]:
    relation = constraint.relation
    options = {name: meanings.of(name, relation.item, relation.chain, constraint.shape) for name in constraint.powers}
    if fit := find_fit(constraint, options, meanings.coder):
        cost, chosen = fit
        kinds = {own.code for own in chosen.values()} - {0}
        is_telling = len(kinds) + bool(constraint.fixed.powers) > 1
        if is_telling and cost <= TIED and len(chosen) + bool(constraint.fixed.powers) > 2:
            meanings.fitting.add(relation.chain)
        for name, own in chosen.items():
            others = [other for key, other in chosen.items() if key != name]
            is_anchored = all(other.trust >= Trust.BORNE_OUT for other in others)
            if is_telling or is_anchored or any(other.score >= HELD for other in others):
                weight = 1 if (is_telling and cost <= 1) or is_anchored else 0.5
                yield name, own.code, _vote(constraint, name, own.dimension, weight, others, own.rests)
        return
    held = {name: best_of(own) for name, own in options.items()}
    open_names = [name for name, own in held.items() if not own]
    for name in () if open_names else held:
        meanings.misfits.setdefault(name, set()).add(relation.chain)
    # Where nothing is open, any letter that is only taken in its usual meaning may have another.
    wishing = open_names or [name for name, own in held.items() if own[0].trust == Trust.USUAL]
    for name in wishing if len(open_names) < 2 else ():
        known = {key: own[0] for key, own in held.items() if key != name}
        if all(len(held[key]) == 1 for key in known):
            rest = constraint.fixed
            for key, other in known.items():
                rest *= meanings.coder.convert(other.dimension) ** constraint.powers[key]
            dimension = rest ** (Fraction(-1) / constraint.powers[name])
            weight = 1 if open_names else WISH
            yield name, meanings.coder(dimension), _vote(constraint, name, dimension, weight, list(known.values()))


def _vote(
    constraint: Constraint,
    name: str,
    dimension: Dimension,
    weight: float,
    others: list[Meaning],
    rests: frozenset[int] = frozenset(),
) -> Vote:
    relation, link = constraint.relation, constraint.relation.step.link
    words = relation.step.quote(link.start if relation.step.continued else link.left.start, link.right.end)
    source = Source(Basis.EQUATION, name, relation.item, words if len(words) <= 60 else words[:57] + "…")
    sources = frozenset({source}).union(*(own.dimension.sources for own in others))
    rests = rests.union({relation.chain}, *(own.rests for own in others))
    return Vote(relation, weight, Dimension(dimension.powers, sources), rests, constraint.shape)


def find_fit(
    constraint: Constraint, options: dict[str, list[Meaning]], coder: Coder
) -> tuple[float, dict[str, Meaning]] | None:
    """The likeliest meanings that meet a constraint, and how far they fall short of each symbol's best."""
    if not all(options.values()):
        return None
    partial: dict[Fraction | int, tuple[float, tuple[Meaning, ...]]] = {coder(constraint.fixed): (0, ())}
    for name, meanings in options.items():
        power, best, grown = constraint.powers[name], max(meanings[0].score, HELD), partial
        partial = {}
        for own in meanings:
            for total, (cost, chosen) in grown.items():
                key, more = total + power * own.code, cost + best - own.score
                if more <= FARTHEST and len(partial) < MOST_FITS and (key not in partial or more < partial[key][0]):
                    partial[key] = (more, (*chosen, own))
    return (partial[0][0], dict(zip(options, partial[0][1], strict=True))) if 0 in partial else None
