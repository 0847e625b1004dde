"""The nearest earlier definition of each name, however far back. A claim turns to these when the facts at hand fail."""

from dataclasses import dataclass, field, replace

from slipcheck.document.bindings import key_of
from slipcheck.document.scope import Scope
from slipcheck.expr.facts import Fact, is_value, reaching


@dataclass
class Memory:
    # By level, as in the index. None says that the name was bound again, to nothing worth remembering.
    tables: list[dict[str, Fact | None]]
    arrays: set[str] = field(default_factory=set)  # the names that an earlier section declared as arrays

    def move_to(self, level: int) -> None:
        self.tables = [*self.tables, {}][: level + 1]

    def bind(self, name: str, definition: Fact | None, level: int | None = None) -> None:
        # A definition in the running text outlasts its section.
        table = self.tables[(0 if len(self.tables) == 2 else -1) if level is None else level]
        table[key_of(name)] = definition and replace(definition, firm=False)

    def beyond(self, scope: Scope, names: frozenset[str], with_values: bool) -> tuple[Fact, ...]:
        """The definitions that these names can reach, and that are no longer in scope."""
        latest: dict[str, Fact | None] = {}
        for table in self.tables:
            latest.update(table)
        taken = {*scope.definitions, *(fact.name for fact in scope.retracted)}
        distant = [fact for fact in latest.values() if fact and fact.name not in taken]
        distant = distant if with_values else [fact for fact in distant if not is_value(fact)]
        if not distant:
            return ()
        reached = reaching((*scope.definitions.values(), *distant), names)
        return tuple(fact for fact in reached if fact.name not in taken)
