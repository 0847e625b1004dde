"""The facts in force at one place in a passage, and how they come and go."""

from collections.abc import Iterable, Mapping, Set
from copy import copy
from dataclasses import dataclass, field, replace

from slipcheck.expr import tree
from slipcheck.expr.facts import Fact, Facts, both_signs, head_name, is_boundary_value, is_pointwise, is_value, reaching
from slipcheck.expr.symbols import NO_SYMBOLS, SIGNS, Symbols, Trait
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter, is_bold
from slipcheck.prose.sentences import Prose

EQUATIONS_KEPT, EQUATIONS_OFFERED, CONDITIONS_KEPT, RETRACTED_KEPT = 16, 6, 12, 3
HISTORY_KEPT = 48
# A fact this many items old still verifies, but no longer raises an alarm.
FIRM_FOR = 30
LARGEST_VALUE = 3
PROPERTIES = SIGNS | {"even", "odd", "symmetric", "antisymmetric", "hermitian", "orthogonal", "unitary", "diagonal"}


@dataclass
class Scope:
    definitions: dict[str, Fact] = field(default_factory=dict)
    equations: list[Fact] = field(default_factory=list)
    conditions: list[Fact] = field(default_factory=list)
    passing: list[Fact] = field(default_factory=list)  # those of the above that end with their paragraph
    local: list[Fact] = field(default_factory=list)  # those that end when the text leaves their case
    supposed: list[Fact] = field(default_factory=list)  # the conditions of that case
    supposed_traits: list[tuple[int, Trait]] = field(default_factory=list)  # and its properties, with their items
    retracted: list[Fact] = field(default_factory=list)
    history: list[Fact] = field(default_factory=list)  # every equation that still holds, latest first, as it was stated
    symbols: Symbols = NO_SYMBOLS
    topics: frozenset[str] = frozenset()
    previous: Fact | None = None
    point: tuple[Fact, ...] = ()  # the coordinates of the last point that the text named
    scene: dict[str, Fact] = field(default_factory=dict)

    def copy(self) -> "Scope":
        return Scope(**{name: copy(value) for name, value in vars(self).items()})

    def declare(self, traits: Iterable[Trait]) -> None:
        self.symbols = self.symbols.declare(traits)

    def suppose(self, traits: Iterable[Trait], item: int) -> None:
        """The properties among these end with the case that their sentence is about. The kinds stay."""
        self.supposed_traits += [(item, own) for own in traits if own.trait in PROPERTIES]

    def set_scene(self, entries: Mapping[str, Fact | None]) -> None:
        kept = {name: fact for name, fact in self.scene.items() if name not in entries}
        self.scene = kept | {name: fact for name, fact in entries.items() if fact}

    def assume(self, condition: Fact, sentence_start: int) -> None:
        """A bound on a symbol replaces those that earlier sentences gave it."""
        subjects = {side.text for side in (condition.left, condition.right) if side.kind == Kind.SYMBOL}
        closed = len(condition.free) == 1
        replaced = [old for old in self.conditions if old.free <= condition.free and (closed or len(old.free) > 1)]
        kept = [
            old for old in self.conditions if (old.age >= sentence_start or old not in replaced) and old != condition
        ]
        self.conditions = [*kept[-CONDITIONS_KEPT:], condition]
        for name in subjects:
            known = self.definitions.get(name)
            if known and not known.right.free and known.age < sentence_start:
                del self.definitions[name]
        self.symbols = self.symbols.without(SIGNS, subjects if closed else ())

    def learn(self, fact: Fact, derived: bool = False) -> None:
        """Keep an equation as a definition if it can be one, and otherwise as a constraint."""
        for signed in both_signs(fact):
            self.learn(signed, derived)
        name = "" if is_pointwise(fact, self.symbols) or is_boundary_value(fact) else fact.name
        others = tuple(known for key, known in self.definitions.items() if key != name)
        reached = fact.right.free.union(*(known.right.free for known in reaching(others, fact.right.free)))
        recursive = any(tree.base_name(other) == fact.family for other in reached if "_" in other)
        if not name or name in reached or recursive or Kind.ORDER in fact.right.kinds:
            if name in fact.right.free:
                self.definitions.pop(name, None)
            self.equations = [fact, *(old for old in self.equations if old != fact)][:EQUATIONS_KEPT]
            return
        old = self.definitions.pop(name, None)
        if old and not derived:
            self._redefine(old, fact)
        self.definitions[name] = fact
        self.declare(self._traits_of(fact))

    def record(self, fact: Fact, is_derived: bool, used: Iterable[Fact]) -> None:
        """A quantity that is defined anew, or gets a new value, is not the one that earlier equations spoke of."""
        older = [old for old in self.history if fact.name and old.name == fact.name and old != fact]
        is_number = not fact.right.free or not all(old.right.free for old in older)
        if any(old.age != fact.age or not is_derived for old in older) and (is_number or not is_derived):
            self.history = [old for old in self.history if fact.name not in old.free]
        self.history = [fact, *(old for old in self.history if old != fact)][:HISTORY_KEPT]
        # It ends with the assumptions that it rests on.
        grounds = {replace(own, firm=True) for own in used}
        for brief in (self.local, self.passing):
            brief += [fact] * (not grounds.isdisjoint(brief))

    def rename(self, names: Set[str]) -> None:
        """These now stand for something else."""
        self.retract([fact for name, fact in self.definitions.items() if name in names])
        self.history = [fact for fact in self.history if names.isdisjoint(fact.free)]

    def _redefine(self, old: Fact, new: Fact) -> None:
        """Two formulas for one quantity make an equation, but a new value ends what rested on the old one."""
        if old.right.free and new.right.free and old.left == new.left:
            self.equations = [old.lapsed, *self.equations][:EQUATIONS_KEPT]
        else:
            self.equations = [fact for fact in self.equations if new.name not in fact.free]

    def _traits_of(self, definition: Fact) -> list[Trait]:
        name, body = definition.name, definition.right
        traits = []
        if definition.left.kind == Kind.CALL:
            traits.append(Trait(name, "function", tuple(part.text for part in definition.left.children[1:])))
        elif (not body.free and Kind.MATRIX not in body.kinds) or name in ("e", "i", "j"):
            traits.append(Trait(name, "variable"))
        if self._is_array(body):
            traits.append(Trait(name, "vector" if body.text == "1" or not core_letter(name).isupper() else "matrix"))
        return traits

    def _is_array(self, node: Node) -> bool:
        if node.kind in (Kind.ADD, Kind.NEGATE, Kind.DIVIDE):
            return self._is_array(node.children[0])
        if node.kind == Kind.MULTIPLY:
            return sum(map(self._is_array, node.children)) == 1 and Kind.MATRIX in node.kinds
        return node.kind == Kind.MATRIX

    def forget(self, facts: list[Fact]) -> None:
        self.definitions = {name: fact for name, fact in self.definitions.items() if fact not in facts}
        # A definition that was replaced lives on as an equation that is no longer firm.
        gone = [*facts, *(fact.lapsed for fact in facts)]
        self.equations = [fact for fact in self.equations if fact not in gone]
        self.history = [fact for fact in self.history if fact not in facts]
        self.conditions = [fact for fact in self.conditions if fact not in facts]
        self.passing = [fact for fact in self.passing if fact not in facts]
        self.local = [fact for fact in self.local if fact not in facts]
        self.supposed = [fact for fact in self.supposed if fact not in facts]

    def leave_part(self) -> None:
        """The equations of one part of a question end with it. The next part may still use their roots, or not."""
        for name, fact in self.definitions.items():
            if not fact.right.free and any(name in own.free and own.age <= fact.age for own in self.equations):
                self.definitions[name] = fact.lapsed
        self.forget([*self.equations, *self.passing])
        self.previous = None

    def retract(self, facts: list[Fact]) -> None:
        """From here on these can excuse a step, but verify none."""
        self.forget(facts)
        self.retracted = [*facts, *self.retracted][:RETRACTED_KEPT]
        self.previous = None if self.previous in facts else self.previous

    def expire(self, item: int, prose: Prose) -> None:
        self.supposed_traits = [own for own in self.supposed_traits if prose.same_paragraph(own[0], item)]
        if over := [fact for fact in self.passing if not prose.same_paragraph(fact.age, item)]:
            self.forget(over)
        if (self.supposed or self.supposed_traits) and prose.leaves_case(item):
            self._leave_case(prose.first_item(item))
        earlier = [fact for fact in self.local if fact.age < prose.first_item(item)]
        if earlier and prose.leaves_case(item):
            self.retract(earlier)
            self.previous = None
        elif (values := list(filter(_is_special_value, earlier))) and not prose.carries_on(item):
            self.retract(values)

    def _leave_case(self, sentence_start: int) -> None:
        """After "If n is even, ...", an "otherwise" ends what that supposed."""
        self.forget([fact for fact in self.supposed if fact.age < sentence_start])
        self.declare(trait._replace(holds=False) for item, trait in self.supposed_traits if item < sentence_start)
        self.supposed_traits = [own for own in self.supposed_traits if own[0] >= sentence_start]

    def release(self, names: Set[str], sentence_start: int) -> None:
        """These now take all their values, whatever earlier sentences supposed of them."""
        self.forget([fact for fact in self.supposed if fact.free <= names and fact.age < sentence_start])

    def symbols_on(self, letters: set[str], standing: "Scope") -> Symbols:
        """The part of the table that is built on these letters. Directives outrank prose."""
        return self.symbols.updated(standing.symbols.entries).only(lambda name: core_letter(name) in letters)

    def facts_for(
        self, names: frozenset[str], item: int, prose: Prose, standing: "Scope", introducing: bool = False
    ) -> Facts:
        """Only the facts that can reach these names, so that an edit elsewhere leaves the claim's cache key alone."""
        definitions = tuple((self.definitions | standing.definitions).values())
        near = names.union(*(fact.free for fact in reaching(definitions, names)))
        # An equation in `L_i` speaks of `L_x` too.
        tensors = {
            part.text for fact in (*standing.equations, *self.equations) for part in tree.find(Kind.TENSOR, fact.left)
        }
        near |= tensors.intersection(map(tree.base_name, near))
        equations = [fact for fact in (*standing.equations, *self.equations) if not near.isdisjoint(fact.free)]
        # After `f(x) = C e^x`, the equation `f(0) = 2` speaks of `C`.
        equations += [
            fact
            for fact in self.equations[:1]
            if fact not in equations and any(not near.isdisjoint(own.free) for own in reaching(definitions, fact.free))
        ]
        # A short commutation relation is a rule for all later steps, so their results must not crowd it out.
        equations.sort(key=lambda fact: not (fact.left.kind in (Kind.COMMUTATOR, Kind.TENSOR) and fact.left.size <= 6))
        near = near.union(*(fact.free for fact in equations[:EQUATIONS_OFFERED]))
        linked = [fact for fact in self.equations[:3] if fact not in equations and not near.isdisjoint(fact.free)]
        equations = (equations + linked)[:EQUATIONS_OFFERED]
        before = self.previous.free if self.previous else frozenset()
        near = near.union(*(fact.free for fact in equations), before if not names.isdisjoint(before) else ())
        near = near.union(*(fact.right.free for fact in self.scene.values()))
        definitions = reaching(definitions, near)
        near = near.union(*(fact.free for fact in definitions))
        stated = {name for fact in standing.conditions for name in fact.free}
        conditions = [*standing.conditions, *(fact for fact in self.conditions if not fact.free <= stated)]
        near = near.union(*(fact.free for fact in conditions if not near.isdisjoint(fact.free)))
        start, directed = prose.sentence(item)[0], set(map(id, standing.everything))

        def aged(fact: Fact, is_condition: bool = False) -> Fact:
            if not fact.firm or not prose.offsets or id(fact) in directed:
                return fact
            # "Let" and "choose" start anew, and a number is more often given again than a formula is.
            brief = is_condition or introducing or any(fact is own for own in self.passing)
            lapsed = (
                prose.offsets[fact.age] < start if brief else item - fact.age > FIRM_FOR // (3 if is_value(fact) else 1)
            )
            return fact.lapsed if lapsed else fact

        return Facts(
            tuple(map(aged, definitions)),
            tuple(map(aged, equations)),
            tuple(aged(fact, True) for fact in conditions if not near.isdisjoint(fact.free)),
            self.symbols_on({core_letter(name) for name in near}, standing),
            self.topics | standing.topics,
            tuple(self.scene.items()),
        )

    @property
    def everything(self) -> list[Fact]:
        return [*self.definitions.values(), *self.equations, *self.conditions]


def _is_special_value(fact: Fact) -> bool:
    return fact.left.kind == Kind.SYMBOL and fact.right.size <= LARGEST_VALUE


def signatures(nodes: tuple[Node, ...]) -> list[Trait]:
    """The functions that a formula shows with their variables, as `u(x, t)`."""
    calls = [call for call in tree.find(Kind.CALL, *nodes) if head_name(call) and not is_bold(call.children[1].text)]
    return [
        Trait(call.children[0].text, "function", tuple(part.text for part in call.children[1:])) for call in calls[:1]
    ]
