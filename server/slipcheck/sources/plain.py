"""What the formats other than LaTeX share: prose with formulas in it, and macros that hold from where they stand."""

from dataclasses import dataclass, field

from slipcheck.sources.items import Document, Item, ItemKind, Located
from slipcheck.sources.source import Source
from slipcheck.sources.tex.extent import used_macros
from slipcheck.sources.tex.macros import Macro
from slipcheck.sources.tex.packages import read_definitions

LINE_START = r"(?<![^\r\n])"
SAME_PARAGRAPH = r"(?!(?:\r\n?+|\n)[ \t]*[\r\n])"
# Pandoc's rule keeps prices out: no space inside either dollar, and no digit after the second.
DOLLARS = rf"\$(?!\s)(?:{SAME_PARAGRAPH}(?:\\.|[^$\\`]))++(?<!\s)\$(?!\d)" r"|\$ [^$\r\n\\^=]*+[\\^=][^$\r\n]* \$(?!\d)"


@dataclass
class Page:
    source: Source
    macros: dict[str, Macro]
    items: list[Located] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)  # since the last item

    def emit(self, kind: ItemKind, text: str, start: int) -> None:
        macros = used_macros(text, self.macros) if kind != ItemKind.BOUNDARY else ()
        self.items.append(Located(Item(kind, text, "".join(self.prose), macros), self.source, start))
        self.prose.clear()

    def formula(self, kind: ItemKind, text: str, start: int) -> None:
        """In MathJax, what one formula defines holds for the rest of the page."""
        defined = read_definitions(text, self.macros)
        self.macros |= {name: macro for name, macro in defined.items() if name not in self.macros}
        self.emit(kind, text, start)
        self.macros |= defined

    def finish(self, at: int) -> Document:
        self.prose.append(self.source.text[at:])
        self.emit(ItemKind.BOUNDARY, "end", len(self.source.text))
        return Document(self.source, self.items, sources={self.source.path: self.source})
