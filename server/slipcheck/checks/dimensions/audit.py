"""All that is known of dimensions in a passage, and the test of one relation under some meanings."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from slipcheck.checks.dimensions import systems
from slipcheck.checks.dimensions.coefficients import looks_measured
from slipcheck.checks.dimensions.constraints import Coder, Constraint, constraints_of
from slipcheck.checks.dimensions.conventions import fields_in
from slipcheck.checks.dimensions.inference import Inference, MismatchError
from slipcheck.checks.dimensions.meanings import Meaning, Meanings, take_votes
from slipcheck.checks.dimensions.relations import Relation, Setting, Walk, walk_passage
from slipcheck.document.account import Account
from slipcheck.document.step import Sides
from slipcheck.expr import tree
from slipcheck.expr.dimension import Dimension, unknown
from slipcheck.expr.exact import is_bare
from slipcheck.expr.tree import Node
from slipcheck.prose.unit_systems import unit_topics

Chosen = Mapping[str, Meaning]
# A field that the text before the passage was about still counts in it.
LASTING_FIELDS = {"relativity": "relativity", "gravitation": "astrophysics", "electromagnetism": "electromagnetism"}


@dataclass
class Audit:
    account: Account
    walk: Walk
    topics: frozenset[str]
    constraints: list[Constraint]
    meanings: Meanings
    left_out: list[systems.Constant]  # by its equations, with no word of it

    def unity(self, setting: Setting) -> tuple[Dimension, ...]:
        unspoken = [] if setting.system else self.left_out
        return (*systems.named_unity(setting.system, self.topics), *(own.dimension for own in unspoken))

    @cached_property
    def printed_names(self) -> dict[str, set[int]]:
        """The chains in which each symbol stands."""
        found: dict[str, set[int]] = {}
        for relation in self.walk.relations:
            for name in relation.names:
                found.setdefault(name, set()).add(relation.chain)
        return found

    @cached_property
    def operators(self) -> set[str]:
        """The letters that are somewhere keyed by their arguments."""
        return {name.partition("((")[0] for name in self.printed_names if "((" in name}

    @cached_property
    def demands(self) -> dict[int, list[Constraint]]:
        """The constraints by their shape."""
        found: dict[int, list[Constraint]] = {}
        for own in self.constraints:
            found.setdefault(own.shape, []).append(own)
        return found

    @cached_property
    def chain_numbers(self) -> dict[int, int]:
        return {chain: number for number, chain in enumerate(sorted({own.chain for own in self.walk.relations}))}

    def chains_apart(self, one: Relation, other: Relation) -> int:
        return abs(self.chain_numbers[one.chain] - self.chain_numbers[other.chain])

    def inference(self, relation: Relation, chosen: Chosen) -> Inference:
        """Any symbol that has no meaning among these can take whatever the relation needs."""
        is_gaussian = systems.named_system(relation.setting.system, self.topics) == "gaussian"
        known = {
            name: systems.in_gaussian_units(own.dimension) if is_gaussian else own.dimension
            for name, own in chosen.items()
        }

        def lookup(node: Node) -> Dimension:
            key = relation.key(node)
            return known.get(key) or known.setdefault(key, unknown())

        inference = Inference(lookup, unity=self.unity(relation.setting), logarithms=relation.has_lone_logarithm)
        for stated in relation.expressions:
            with suppress(MismatchError):
                inference.equate(inference.of(stated.subject), stated.dimension or unknown())
        inference.complete = True
        return inference

    def mismatch(self, relation: Relation, chosen: Chosen, sides: Sides) -> MismatchError | None:
        return mismatch_in(self.inference(relation, chosen), sides)

    def fits_leniently(self, relation: Relation, chosen: Chosen, sides: Sides, *, numerical: bool) -> bool:
        """If its coefficients may be quantities."""
        inference = self.inference(relation, chosen)
        inference.hides_unit = lambda number: looks_measured(number, sides, numerical)
        return mismatch_in(inference, sides) is None


def mismatch_in(inference: Inference, sides: Sides) -> MismatchError | None:
    """A side that is only a number has its unit left out."""
    try:
        inference.alike([term for side in sides if not is_bare(side) for term in tree.terms_of(side)])
    except MismatchError as mismatch:
        return mismatch
    return None


def audit_passage(account: Account) -> Audit:
    walk, passage = walk_passage(account), account.passage
    topics = passage.outline.topics | unit_topics(passage.items[passage.distant :])
    fields = fields_in(account.prose.text, (own.names for own in walk.relations)).union(
        own for key, own in LASTING_FIELDS.items() if key in passage.outline.topics
    )
    constraints = [own for relation in walk.relations for own in constraints_of(relation, relation.members)]
    directives = {relation.setting.system for relation in walk.relations}
    unity = tuple(own for system in directives for own in systems.named_unity(system, topics))
    is_gaussian = {systems.named_system(own, topics) for own in directives} == {"gaussian"}
    coder = Coder(unity, systems.in_gaussian_units) if is_gaussian else Coder(unity)
    meanings = Meanings(walk.statements, fields, coder)
    left_out = [] if all(directives) or walk.statements.declared else systems.left_out(meanings, constraints)
    if left_out:
        meanings = Meanings(walk.statements, fields, coder.setting_to_one(own.dimension for own in left_out))
    if meanings.fields or walk.statements.told or walk.statements.declared:
        take_votes(meanings, constraints)
    return Audit(account, walk, topics, constraints, meanings, left_out)
