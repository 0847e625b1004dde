"""The sections of the documents in a report, each with its claims."""

import re
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.places import placed_passages
from slipcheck.engine.plan import Plan
from slipcheck.report.wording import one_line, shorten
from slipcheck.results import Claim, Report
from slipcheck.sources.items import ItemKind, Located

BRACED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
HEADING = re.compile(
    "|".join(
        (
            rf"\\[a-zA-Z]+\*?\s*(?:\[[^\]]*\]\s*)?\{{({BRACED})\}}",
            r"#+ +([^\r\n]*?)(?: *\{[#.-][^{}]*\})?[ #]*(?![^\r\n])",
        )
    )
)
UNDERLINE = re.compile(r"([^\w\s])\1\1")  # in reStructuredText the title stands above it
UNSPOKEN = re.compile(rf"\\(?:label|index|footnote)\{{{BRACED}\}}|%[^\r\n]*|\\texorpdfstring\{{{BRACED}\}}")
MARKUP = re.compile(r"\\(?:text\w*|emph|math\w+|gls\w*|protect)\b|\\[^a-zA-Z]|[\\{}$`*]")
LONGEST_HEADING = 400


class Section(NamedTuple):
    title: str
    path: Path
    line: int
    claims: list[tuple[Path, Claim]]


def sections_of(report: Report, plan: Plan) -> list[Section]:
    """In reading order. One without claims is left out."""
    sections: list[Section] = []
    starts = defaultdict[Path, dict[tuple[int, int], Section]](dict)
    for volume in plan.volumes:
        index = volume.document
        sections.append(Section("", index.scanned.root.path, 1, []))
        for _, place in (own for placed in placed_passages(index) for own in placed.own_places()):
            path, position = place.source.path, place.source.position(place.start)
            if place.item.kind == ItemKind.BOUNDARY and place.item.text == "section":
                sections.append(Section("" if path in index.scanned.outside else _title(place), path, position[0], []))
            elif path in volume.wanted:
                starts[path].setdefault(position, sections[-1])
    for file in report.files:
        positions = sorted(starts[file.path])
        for claim in file.claims:
            start = positions[max(bisect_right(positions, (claim.line, claim.column)) - 1, 0)]
            starts[file.path][start].claims.append((file.path, claim))
    return [section for section in sections if section.claims]


def _title(heading: Located) -> str:
    source, start = heading.source, heading.start
    found = HEADING.match(source.text[start : start + LONGEST_HEADING])
    typed = found[found.lastindex or 0] if found else ""
    if UNDERLINE.match(source.text, start):
        typed = source.line(max(source.position(start)[0] - 1, 1))
    return shorten(one_line(MARKUP.sub("", UNSPOKEN.sub("", typed)).replace("~", " ")))
