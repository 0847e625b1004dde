"""The nearest earlier definition of each name, however far back. A claim turns to these when the facts at hand fail."""

from dataclasses import dataclass, field

from slipcheck.document.bindings import bind, key_of
from slipcheck.document.scope import Scope
from slipcheck.expr.facts import Fact, is_value, reaching
from slipcheck.expr.tree import Kind


@dataclass
class Memory:
    # By level, as in the index. None says that the name was bound again, to nothing worth remembering.
    tables: list[dict[str, Fact | None]]
    arrays: set[str] = field(default_factory=set)  # the names that an earlier section declared as arrays

    def move_to(self, level: int) -> None:
        self.tables = [*self.tables, {}][: level + 1]

    def bind(self, name: str, definition: Fact | None) -> None:
        is_function = definition is not None and definition.left.kind == Kind.CALL
        bind(self.tables, key_of(name), definition, is_function)

    def beyond(
        self, scope: Scope, names: frozenset[str], cited: tuple[Fact, ...], with_values: bool
    ) -> tuple[Fact, ...]:
        """The definitions that these names can reach, and that are no longer in scope. What is cited comes first."""
        latest: dict[str, Fact | None] = {}
        for table in self.tables:
            latest.update(table)
        latest |= {key_of(own.name): own for own in cited if own.name and own.name not in own.right.free}
        taken = {*scope.definitions, *(fact.name for fact in scope.retracted)}
        distant = [fact for fact in latest.values() if fact and fact.name not in taken]
        distant = distant if with_values else [fact for fact in distant if not is_value(fact)]
        if not distant:
            return ()
        reached = reaching((*scope.definitions.values(), *distant), names)
        return tuple(fact for fact in reached if fact.name not in taken)
