"""The state of a pass over a LaTeX document: its macros, its open groups, and the text that is being read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from slipcheck.sources.items import Defined, Document, FileProblem, Group, Item, ItemKind, Located, State, Surroundings
from slipcheck.sources.source import Source
from slipcheck.sources.tex.extent import used_macros
from slipcheck.sources.tex.macros import Macro

FILE = "file@"  # the group that a file stands in, which nothing in that file can close
DEEPEST_GROUP = 255


@dataclass(frozen=True)
class Visit:
    """One text being read, and how we came to it. It is a file, or the body of a macro that the file calls."""

    source: Source
    text: str
    base: Path
    parents: tuple[Path, ...] = ()
    macros_only: bool = False
    outside: bool = False
    call: int | None = None  # where in the file that macro is called
    depth: int = 0  # of calls
    is_global: bool = False  # the call follows `\global`
    options: str = ""  # with which a package is loaded

    @property
    def is_shown(self) -> bool:
        return not self.macros_only and self.call is None


@dataclass
class Scan:
    document: Document
    surroundings: Surroundings
    read: Callable[["Scan", Visit], None]
    macros: dict[str, Macro] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)
    groups: tuple[Group, ...] = ()
    libraries: set[Path] = field(default_factory=set)
    acting: dict[str, bool] = field(default_factory=dict)  # whether a call does more than print, while no macro changes
    in_preamble: bool = False
    has_text: bool = False
    visits: int = 0
    calls: int = 0

    @property
    def state(self) -> State:
        return State(len(self.document.definitions), self.groups)

    def emit(self, visit: Visit, kind: ItemKind, text: str, start: int) -> None:
        if not visit.is_shown and (visit.macros_only or kind != ItemKind.BOUNDARY):
            return
        if kind == ItemKind.BOUNDARY:
            # What the author's own environment is for shows in its definition.
            own = self.macros.get(rf"\begin{{{text.partition(' ')[2]}}}")
            macros: tuple[Macro, ...] = (own._replace(outside=False),) if own else ()
        else:
            macros = used_macros(text, self.macros) if "\\" in text else ()
        item = Item(kind, text, "".join(self.prose), macros)
        self.document.items.append(Located(item, visit.source, start if visit.call is None else visit.call, self.state))
        self.has_text |= kind != ItemKind.SEAM
        self.prose.clear()

    def say(self, visit: Visit, words: str) -> None:
        if visit.is_shown:
            self.prose.append(words)

    def report(self, visit: Visit, offset: int, message: str) -> None:
        if not visit.macros_only:
            self.document.problems.append(
                FileProblem(visit.source, offset if visit.call is None else visit.call, message)
            )

    def define(self, macros: Iterable[Macro], is_global: bool = False) -> None:
        for macro in macros:
            self.change(Defined(macro.name, macro, self.macros.get(macro.name), is_global))

    def change(self, defined: Defined) -> None:
        self.document.definitions.append(defined)
        self.acting.clear()
        if defined.macro:
            self.macros[defined.name] = defined.macro
        else:
            self.macros.pop(defined.name, None)

    def open(self, name: str, is_local: bool = True, is_guard: bool = False) -> None:
        # TeX stops at this depth. The oldest group goes, since it is most likely one that is never closed.
        kept = self.groups[1 - DEEPEST_GROUP :]
        self.groups = (*kept, Group(name, len(self.document.definitions), is_local, is_guard))

    def close(self, name: str, passing: Callable[[Group], bool] = lambda group: group.name != FILE) -> Group | None:
        """End the innermost group of this name, and those inside it, provided that they may be passed."""
        for at in reversed(range(len(self.groups))):
            if (group := self.groups[at]).name == name:
                self.groups = self.groups[:at]
                if group.is_local and group.defined < len(self.document.definitions):
                    self._restore(self.document.definitions[group.defined :])
                return group
            if not passing(group):
                break
        return None

    def _restore(self, changes: list[Defined]) -> None:
        wanted: dict[str, Macro | None] = {}
        for name, macro, before, is_global in changes:
            wanted[name] = macro if is_global else wanted.get(name, before)
        for name, macro in wanted.items():
            if macro != self.macros.get(name):
                self.change(Defined(name, macro, self.macros.get(name)))
