"""Mathematics in reStructuredText: the `math` directive and role, and dollars as Sphinx's extensions allow them.

Docutils keeps no columns, and would run the document's own `include` and `raw` directives.
"""

import re

from slipcheck.sources.items import Document, ItemKind, Surroundings
from slipcheck.sources.mathjax import macros_around
from slipcheck.sources.plain import DOLLARS, LINE_START, SAME_PARAGRAPH, Page
from slipcheck.sources.source import Source
from slipcheck.sources.tex.packages import read_definitions

_REST_OF_LINE = r"[^\r\n]*"
MARK = re.compile(
    "|".join(
        (
            rf"{LINE_START}(?P<indent>[ \t]*(?:[-*+] |\d+\. |#\. )?)\.\. +"
            rf"(?:slipcheck *: *(?P<directive>{_REST_OF_LINE})|(?P<name>[\w:-]+) ?::|(?P<comment>(?![\[_|])))",
            r"(?P<literal>::)[ \t]*(?=[\r\n])",
            rf"``(?:{SAME_PARAGRAPH}.)+?``",
            r":math:`(?P<role>[^`]+)`",
            rf"(?::[\w:-]{{1,60}}:)?`(?P<default>(?:{SAME_PARAGRAPH}[^`])++)`(?P<suffix>:math:|_)?",
            rf"(?P<inline>{DOLLARS})",
            rf"{LINE_START}(?P<rule>(?P<stroke>[-=~^#*+\"'])(?P=stroke){{2,}})[ \t]*(?![^\r\n])",
            rf"{LINE_START}(?P<item>(?:\d+[.)]|#\.|[-*+]) )",
            r"\\.",
        )
    ),
    re.DOTALL,
)
LINE = re.compile(r"(?:\r\n?|\n)([ \t]*)([^\r\n]*)")
LIST_MARK = re.compile(r"([ \t]*(?:[-*+] +|(?:\d+|#)[.)] +)?).*")
OPTIONS = re.compile(r"(?:\s*:[\w-]+:[^\r\n]*)*")
# Sphinx sets each paragraph of a directive as an equation of its own.
PARAGRAPH = re.compile(rf"\S(?:{SAME_PARAGRAPH}.)*", re.DOTALL)
WITH_CODE = re.compile(r".*code.*|doctest|test\w+|literalinclude|plot|ipython|jupyter-\w+|raw|graphviz|tikz|highlight")


def scan_rst(source: Source, surroundings: Surroundings) -> Document:
    page, text, at = Page(source, macros_around(source, surroundings)), source.text, 0
    strokes: list[str] = []
    is_math_default = bool(re.search(r"\.\. +default-role:: *math", text))
    while match := MARK.search(text, at):
        page.prose.append(text[at : match.start()])
        at = match.end()
        is_default = (
            match["default"] and match[0][0] == "`" and (match["suffix"] or is_math_default * ":math:") == ":math:"
        )
        if group := "default" if is_default else next((own for own in ("role", "inline") if match[own]), ""):
            page.formula(ItemKind.INLINE, match[group], match.start(group))
        elif match["directive"]:
            page.emit(ItemKind.DIRECTIVE, match["directive"].rstrip(), match.start("directive"))
        elif match["indent"] is not None or match["literal"]:
            at = _block(page, match)
        elif match["rule"]:
            # The first two kinds of underline mark chapters and sections.
            strokes += [match["stroke"]] * (match["stroke"] not in strokes)
            page.emit(ItemKind.BOUNDARY, "section" if match["stroke"] in strokes[:2] else "paragraph", match.start())
        elif match["item"]:
            page.emit(ItemKind.BOUNDARY, "item", match.start())
    return page.finish(at)


def _block(page: Page, match: re.Match[str]) -> int:
    """Where to go on after a directive, a comment or a literal block."""
    text, name = match.string, match["name"]
    if name and name != "math" and not WITH_CODE.fullmatch(name):
        return match.end()
    line = re.split(r"[\r\n]", text[max(match.start() - 2000, 0) : match.start()])[-1]
    end = _end_of_block(text, match.end(), len((match["indent"] or LIST_MARK.sub(r"\1", line, 1)).expandtabs()))
    if name == "raw":
        page.macros |= read_definitions(text[match.end() : end])
    elif name == "math":
        options = OPTIONS.match(text, match.end(), end)
        start = options.end() if options else match.end()
        # The blank lines around a directive are its syntax, and end no sentence.
        page.prose = ["".join(page.prose).rstrip(), "\n"]
        for paragraph in PARAGRAPH.finditer(text, start, end):
            if not OPTIONS.fullmatch(paragraph[0]):
                page.formula(ItemKind.DISPLAY, paragraph[0], paragraph.start())
        return end + len(blank[0]) - 1 if (blank := re.compile(r"\s+(?=[a-z])").match(text, end)) else end
    return end


def _end_of_block(text: str, at: int, indent: int) -> int:
    end = at
    for line in LINE.finditer(text, at):
        end = line.start() if end == at else end
        if line[2] and len(line[1].expandtabs()) <= indent:
            return end
        end = line.end() if line[2] else end
    return end if end > at else len(text)
