"""Mathematics in Markdown, as GitHub, Pandoc, Quarto and MyST write it. Code and prices are none.

The usual parsers give lines but no columns, and each knows one dialect, so the few marks that matter are found here.
"""

import re
from contextlib import suppress

from slipcheck.sources.items import Document, ItemKind, Surroundings, titled
from slipcheck.sources.mathjax import macros_around, macros_in
from slipcheck.sources.plain import DOLLARS, LINE_START, SAME_PARAGRAPH, Page
from slipcheck.sources.reading import UnreadableFileError
from slipcheck.sources.source import Source
from slipcheck.sources.tex.extent import DISPLAY_ENVIRONMENTS
from slipcheck.sources.tex.macros import DEFINERS, read_definition
from slipcheck.sources.tex.packages import read_definitions

_ENVIRONMENTS = "|".join(re.escape(name) for name in sorted(DISPLAY_ENVIRONMENTS))
# A rule at the top of a page is no front matter: that has a key in its next line.
FRONT_MATTER = re.compile(r"(?s)---[ \t]*(?:\r\n?|\n)((?:#[^\r\n]*+\s*+)*+[\w\"' -]++:.*?[\r\n])(?:---|\.\.\.)")
# A display can hold blank lines, but no heading and no code.
_SPACED = r"(?:(?![\r\n]\#+ )[^$`])"
# The search for the end of a formula stops where the next of its kind opens, or each would search the whole paragraph.
_NOT_AGAIN = r"(?!\\begin\{(?P=name)\})"
MARK = re.compile(
    "|".join(
        (
            rf"{LINE_START}(?P<quote>[ \t>]*+)(?:[-*+] +|\d+[.)] +)?(?P<fence>`{{3,}}+|~{{3,}}+|:{{3,}}+)"
            r"(?P<language>[^\r\n`]*+)(?![^\r\n])",
            r"<!--\s*+(?:slipcheck[ \t]*:[ \t]*+(?P<directive>.*?)|.*?)(?:-->|\Z)",
            rf"(?:\$`|\{{math\}}`)(?P<role>(?:{SAME_PARAGRAPH}[^`])++)`\$?",
            rf"(?P<ticks>`{{1,80}}+)(?:{SAME_PARAGRAPH}.)+?(?P=ticks)",
            rf"(?P<display>\$\$(?:{SAME_PARAGRAPH}.)+?\$\$|\\\[(?=\s)(?:(?!(?<!\\)\\\[\s){SAME_PARAGRAPH}.)+?\\\]"
            rf"|\\begin\{{(?P<name>{_ENVIRONMENTS})\}}"
            rf"(?:(?:{_NOT_AGAIN}{SAME_PARAGRAPH}.)+?|(?:{_NOT_AGAIN}{_SPACED}){{1,4000}}?)\\end\{{(?P=name)\}}"
            rf"|\$\$(?=[ \t]*[\r\n]|\s*\\[a-zA-Z]){_SPACED}{{1,4000}}?\$\$)",
            rf"\$\$(?=(?P<unfinished>(?:{SAME_PARAGRAPH}[^$]){{0,4000}}))",
            rf"(?P<inline>{DOLLARS}|\\\((?:(?!\\\()[^\r\n])+?\\\))",
            rf"{LINE_START}(?:(?P<section>\#{{1,2}} )|(?P<paragraph>\#{{3,6}} )|(?P<item> {{0,3}}(?:\d+[.)]|[-*+]) ))",
            r"\{\{< *include +(?P<include>[^>\r\n]+?) *>\}\}",
            r"(?P<command>\\[a-zA-Z]+|\\.)",
        )
    ),
    re.DOTALL,
)
FORMULAS = {"display": ItemKind.DISPLAY, "inline": ItemKind.INLINE, "role": ItemKind.INLINE}
QUOTE_MARKS = re.compile(r"(?<=[\r\n])[ \t]*>[ >]*")
END_OF_QUOTE = re.compile(r"(?=(?:\r\n?+|\n)(?![ \t]*+(?:>|\Z)))")
OPTIONS = re.compile(r"(?:\s*:[\w-]+:[^\r\n]*|\s*---\s.*?\s---)*", re.DOTALL)
# The directives of MyST whose body is text. Any other between backticks holds code or data.
WITH_TEXT = re.compile(
    r"\{(?:prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|margin|sidebar|aside"
    r"|grid\S*|only|dropdown|toggle|card|tab-\w+|topic|div|epigraph|figure|table|list-table|exercise\S*|solution\S*|proof"
    r"|theorem)\}"
)
PART = re.compile(r"exercise|solution|example|theorem|lemma|corollary|proposition|proof|(?<=#)(?:thm|lem|cor)(?=-)")


def scan_markdown(source: Source, surroundings: Surroundings) -> Document:
    page, text = Page(source, macros_around(source, surroundings)), source.text
    front = FRONT_MATTER.match(text, 0, min(source.cell_ends, default=0))
    page.macros |= macros_in(front[1]) if front else {}
    fences: list[tuple[str, str]] = []
    at = front.end() if front else 0
    # No mark reaches from one of a notebook's cells into the next.
    for end in source.cell_ends:
        while match := MARK.search(text, at, end):
            page.prose.append(text[at : match.start()])
            at = _fence(page, match, fences) if match["fence"] else _mark(page, match, surroundings)
        page.prose.append(text[at:end])
        at = max(at, end)
    return page.finish(at)


def _mark(page: Page, match: re.Match[str], surroundings: Surroundings) -> int:
    group = match.lastgroup or ""
    if group == "directive":
        page.emit(ItemKind.DIRECTIVE, match[group].rstrip(), match.start(group))
    elif group in FORMULAS:
        page.formula(FORMULAS[group], _unquoted(page.source, match.start(group), match[group]), match.start(group))
    elif group == "unfinished":
        page.emit(ItemKind.UNFINISHED, match[0] + match[group], match.start())
    elif group in ("section", "paragraph", "item"):
        page.emit(ItemKind.BOUNDARY, titled(group, match.string, match.end()), match.start())
    elif group == "include":
        with suppress(UnreadableFileError):
            found = surroundings.load(page.source.path.parent / match[group])
            page.macros |= read_definitions(found.text) if found and surroundings.is_inside(found.path) else {}
    elif match[0] in DEFINERS and (defined := read_definition(match[0], match.string, match.end(), page.macros)):
        page.macros |= {macro.name: macro for macro in defined.macros}
        return defined.end
    elif group == "command":
        page.prose.append(match[0])
    return match.end()


def _fence(page: Page, match: re.Match[str], fences: list[tuple[str, str]]) -> int:
    """`fences` are the open ones that hold text, each with the environment that it stands for."""
    fence, language, text = match["fence"], match["language"].strip(), match.string
    if not language and fences and fence.startswith(fences[-1][0]):
        if name := fences.pop()[1]:
            page.emit(ItemKind.BOUNDARY, f"end {name}", match.start())
        page.prose.append("\n")
        return match.end()
    is_math = language.partition(" ")[0] in ("math", "{math}")
    if not is_math and (WITH_TEXT.match(language) or (fence[0] == ":" and not language.startswith("{code"))):
        part = PART.search(language.partition("}")[0])
        fences.append((fence, part[0] if part else ""))
        if part:
            page.emit(ItemKind.BOUNDARY, f"begin {part[0]}", match.start())
        return match.end()
    closer = re.compile(rf"{LINE_START}[ \t>]*{fence}+[ \t]*(?![^\r\n])").search(text, match.end(), match.endpos)
    if ">" in match["quote"] and (
        left := END_OF_QUOTE.search(text, match.end(), closer.start() if closer else match.endpos)
    ):
        closer = left
    end = closer.start() if closer else match.endpos
    if is_math:
        start = text.index("math", match.start("language")) + len("math}") - (language[0] != "{")
        options = OPTIONS.match(text, start, end)
        start = options.end() if options else start
        page.formula(ItemKind.DISPLAY, _unquoted(page.source, match.start("fence"), text[start:end]), start)
    elif language in ("{=latex}", "{=tex}"):
        page.macros |= read_definitions(text[match.end() : end])
    return closer.end() if closer else end


def _unquoted(source: Source, start: int, formula: str) -> str:
    """In a block quote each line starts with `>`, which is no relation. Blanks keep the columns."""
    line_start = max(source.text.rfind(ending, max(start - 2000, 0), start) for ending in "\r\n") + 1
    if not source.text[line_start:start].lstrip().startswith(">"):
        return formula
    return QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), formula)
