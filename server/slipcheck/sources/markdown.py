"""Mathematics in Markdown: `$` and `$$`, but not code or prices."""

import re
from pathlib import Path

from slipcheck.sources.items import Document, Item, ItemKind, Located
from slipcheck.sources.source import Source
from slipcheck.sources.tex.extent import DISPLAY_ENVIRONMENTS, used_macros
from slipcheck.sources.tex.macros import Macros
from slipcheck.sources.tex.packages import read_definitions
from slipcheck.sources.tex.scan import Loader

_LINE_START = r"(?<![^\r\n])"
_SAME_PARAGRAPH = r"(?!(?:\r\n?+|\n)[ \t]*[\r\n])"
_ENVIRONMENTS = "|".join(re.escape(name) for name in sorted(DISPLAY_ENVIRONMENTS))
MARK = re.compile(
    "|".join(
        (
            r"(?P<front>\A---[ \t]*[\r\n].*?[\r\n]---)",
            rf"{_LINE_START}[ \t>]*(?P<fence>`{{3,}}+|~{{3,}}+)(?P<language>[^\r\n`]*+)(?![^\r\n])"
            rf"(?P<code>.*?)(?:{_LINE_START}[ \t>]*(?P=fence)|\Z)",
            r"<!--\s*(?:slipcheck[ \t]*:[ \t]*(?P<directive>.*?)\s*|.*?)(?:-->|\Z)",
            rf"(?P<ticks>`++)(?:{_SAME_PARAGRAPH}.)+?(?P=ticks)",
            rf"(?P<display>\$\$(?:{_SAME_PARAGRAPH}.)+?\$\$|\\\[(?=\s)(?:{_SAME_PARAGRAPH}.)+?\\\]"
            rf"|\\begin\{{(?P<name>{_ENVIRONMENTS})\}}(?:{_SAME_PARAGRAPH}.)+?\\end\{{(?P=name)\}})",
            r"(?P<unfinished>\$\$)",
            # Pandoc's rule keeps prices out: no space inside either dollar, and no digit after the second.
            rf"(?P<inline>\$(?!\s)(?:{_SAME_PARAGRAPH}(?:\\.|[^$\\`]))++(?<!\s)\$(?!\d)"
            r"|\$ [^$\r\n]*[\\^=][^$\r\n]* \$(?!\d)|\\\([^\r\n]+?\\\))",
            rf"{_LINE_START}(?:(?P<section>\#{{1,2}} )|(?P<paragraph>\#{{3,6}} )|(?P<item> {{0,3}}(?:\d+[.)]|[-*+]) ))",
            r"\\.",
        )
    ),
    re.DOTALL,
)
FORMULAS = {"display": ItemKind.DISPLAY, "inline": ItemKind.INLINE}
QUOTE_MARKS = re.compile(r"(?<=[\r\n])[ \t]*>[ >]*")


def scan_markdown(source: Source, _load: Loader, _project: Path, known: Macros) -> Document:
    document, macros, at, prose = Document(source, sources={source.path: source}), dict(known), 0, ""

    def emit(kind: ItemKind, text: str, start: int) -> None:
        nonlocal prose
        document.items.append(Located(Item(kind, text, prose, used_macros(text, macros)), source, start))
        prose = ""

    for match in MARK.finditer(source.text):
        prose, at = prose + source.text[at : match.start()], match.end()
        group = match.lastgroup or ""
        if group == "code" and match["language"].strip() == "math":
            emit(ItemKind.DISPLAY, match["code"], match.start("code"))
        elif group == "directive":
            emit(ItemKind.DIRECTIVE, match[group], match.start(group))
        elif group in FORMULAS:
            if defined := read_definitions(match[0]):
                macros.update(defined)
            else:
                emit(FORMULAS[group], _unquoted(source, match), match.start())
        elif group in ("section", "paragraph", "item"):
            emit(ItemKind.BOUNDARY, group, match.start())
        elif not group and match[0][0] == "\\":
            prose += match[0]
    prose += source.text[at:]
    emit(ItemKind.BOUNDARY, "end", len(source.text))
    return document


def _unquoted(source: Source, formula: re.Match[str]) -> str:
    """In a block quote each line starts with `>`, which is no relation. Blanks keep the columns."""
    line, _ = source.position(formula.start())
    if not source.line(line).lstrip().startswith(">"):
        return formula[0]
    return QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), formula[0])
