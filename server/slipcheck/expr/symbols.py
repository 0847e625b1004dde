"""The symbol table: what is known of each name. The reader, lowering and the checks all look it up here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

ARRAY_KINDS = frozenset({"vector", "matrix", "operator"})
NUMBER_KINDS = frozenset({"real", "complex", "integer"})
# Each of these comes with a strict sign, and adds zero to it.
WEAK_SIGNS = {"nonnegative": "positive", "nonpositive": "negative"}
SIGNS = frozenset({*WEAK_SIGNS, *WEAK_SIGNS.values()})
# These can hold back a pass, but say nothing of the values that a symbol takes.
HINTS = frozenset({"changing", "field", "element", "point", "pointwise", "measured"})
# A new trait ends the old ones of its sort.
SORTS = (ARRAY_KINDS | {"variable"}, NUMBER_KINDS | SIGNS | {"even", "odd"}, frozenset({"function", "constant"}))


class Trait(NamedTuple):
    """A declaration that a symbol has a kind or a property, such as `integer`, `matrix` or `symmetric`."""

    name: str
    trait: str
    detail: tuple[str, ...] = ()  # an array's sizes, a function's variables, or what a theory keeps
    holds: bool = True  # False ends the trait, unless the same place declares it again


class Symbol(NamedTuple):
    traits: frozenset[str] = frozenset()
    shape: tuple[str, ...] = ()  # as printed, if it is an array
    variables: tuple[str, ...] = ()  # the usual ones, if it is a function
    details: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of its other traits

    def detail(self, trait: str) -> tuple[str, ...]:
        return dict(self.details).get(trait, ()) if trait in self.traits else ()

    def after(self, fresh: list[Trait]) -> Symbol:
        """A trait that is declared again with no detail keeps its old one."""
        lapsed, fresh = {own.trait for own in fresh if not own.holds}, [own for own in fresh if own.holds]
        traits = {own.trait for own in fresh}
        ended = frozenset(lapsed).union(*(sort for sort in SORTS if sort & traits))

        def detail(kinds: Iterable[str], old: tuple[str, ...]) -> tuple[str, ...]:
            given = [own.detail or old * (own.trait in self.traits) for own in fresh if own.trait in kinds]
            return max(given, default=old * ended.isdisjoint(kinds))

        shape, variables = detail(ARRAY_KINDS, self.shape), detail({"function"}, self.variables)
        details = {trait: own for trait, own in self.details if trait not in ended}
        details |= {
            own.trait: own.detail for own in fresh if own.detail and own.trait not in {*ARRAY_KINDS, "function"}
        }
        kept = self.traits - ended | traits
        return self._replace(traits=kept, shape=shape, variables=variables, details=tuple(sorted(details.items())))


UNKNOWN_SYMBOL = Symbol()


@dataclass(frozen=True)
class Symbols:
    """A table is never changed, so a part of it can be the key under which a claim's evidence is remembered."""

    entries: Mapping[str, Symbol] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Symbol:
        return self.entries.get(name, UNKNOWN_SYMBOL)

    def __hash__(self) -> int:
        return hash(frozenset(self.entries.items()))

    def named(self, *traits: str) -> frozenset[str]:
        """The symbols that have any of these traits."""
        if not self.entries:
            return frozenset()
        return frozenset([name for name, own in self.entries.items() if not own.traits.isdisjoint(traits)])

    @cached_property
    def functions(self) -> dict[str, tuple[str, ...]]:
        return {name: self[name].variables for name in self.named("function")}

    @cached_property
    def arrays(self) -> frozenset[str]:
        return self.named(*ARRAY_KINDS)

    @cached_property
    def values(self) -> frozenset[str]:
        """The names that are known to be no functions, and no mathematical constants."""
        return self.named("constant", "variable", *NUMBER_KINDS) - self.named("function")

    def declare(self, traits: Iterable[Trait]) -> Symbols:
        fresh: dict[str, list[Trait]] = {}
        for trait in traits:
            fresh.setdefault(trait.name, []).append(trait)
        return self.updated({name: self[name].after(own) for name, own in fresh.items()})

    def updated(self, entries: Mapping[str, Symbol]) -> Symbols:
        return Symbols({**self.entries, **entries}) if entries else self

    def merged(self, other: Symbols) -> Symbols:
        """All that either table knows."""

        def both(old: Symbol, new: Symbol) -> Symbol:
            latest = Symbol._make(one or another for one, another in zip(new, old, strict=True))
            return latest._replace(traits=old.traits | new.traits)

        return self.updated({name: both(self[name], own) for name, own in other.entries.items()})

    def only(self, wanted: Callable[[str], bool]) -> Symbols:
        return Symbols({name: own for name, own in self.entries.items() if wanted(name)})

    def keeping(self, traits: frozenset[str]) -> Symbols:
        """Only these traits, and only the symbols that have one."""
        return Symbols({name: self[name]._replace(traits=self[name].traits & traits) for name in self.named(*traits)})

    def without(self, traits: Iterable[str], names: Iterable[str]) -> Symbols:
        known = self.entries.keys() & names
        return self.updated({name: self[name]._replace(traits=self[name].traits - {*traits}) for name in known})


NO_SYMBOLS = Symbols()


def all_of(trait: str, names: Iterable[str]) -> Symbols:
    return Symbols(dict.fromkeys(names, Symbol(frozenset({trait}))))
