"""The text of a hover. It leads with the verdict, and whatever comes from the document stays text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from lsprotocol import types

from slipcheck.findings import OWN, Label, Span
from slipcheck.lsp.diagnostics import Pages, chance_of
from slipcheck.lsp.notebooks import in_cells
from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Project, Spot
from slipcheck.lsp.symbols import Origin, Symbol, formula_words, words_around
from slipcheck.report.wording import directive_effect
from slipcheck.results import Claim, Verdict
from slipcheck.sources.items import Located
from slipcheck.sources.project import OUTSIDE

Sections = tuple[tuple[str, str], ...]  # each a title, and LaTeX or plain text

HEADINGS = {
    Verdict.VERIFIED: "✓ **verified**",
    Verdict.REFUTED: "✗ **refuted**",
    Verdict.INCONCLUSIVE: "? **inconclusive**",
    Verdict.GIVEN: "**given**",
}
ABOUT_THE_SYMBOL = ("Kind", "Dimension")
LONGEST_QUOTE, MOST_LINKS = 60, 6
MARKUP = re.compile(r"[\\*_\[\]<>&~$]|(?<=\w):(?=//)|(?<=www)\.")


class Scene(NamedTuple):
    """Where a hover is shown."""

    project: Project
    page: Page
    pages: Pages
    above: list[types.Diagnostic]  # what the editor itself shows in the same box

    def shows(self, message: str) -> bool:
        return any(own.message.startswith(in_cells(message, self.page)) for own in self.above)

    def link(self, place: Located, offset: int) -> str:
        page, at = self.pages(self.project, place.source.path), place.start + offset
        name = page.line_name(at) + f" of {place.source.path.name}" * (place.source.path != self.page.source.path)
        target = page.location(at, at)
        # The URI of a cell has a fragment already.
        line = "" if page.cells else f"#L{target.range.start.line + 1}"
        return f"[{as_text(name.replace('`', ''))}]({quote(target.uri, safe=':/%#=')}{line})"


def spot_at(spots: Iterable[Spot], offset: int) -> Spot | None:
    """The claim that a place in a formula belongs to: the last sign before it in its row, or else the next."""
    own = [spot for spot in spots if spot.place.start <= offset < spot.place.start + len(spot.place.item.text)]
    if not own:
        return None
    text, start = own[0].place.source.text, own[0].place.start
    before = [spot for spot in own if spot.sign <= offset]
    after = [spot for spot in own if spot.sign > offset]
    if before:
        last = max(before, key=lambda spot: spot.sign)
        if not after or not re.search(r"\\\\|\\q?quad", text[start + last.finding.span.end : offset]):
            return last
    return min(after, key=lambda spot: spot.sign)


def hover_text(
    scene: Scene, spot: Spot | None, symbol: Symbol | None, sections: Sections, localized: list[Claim], footnote: str
) -> str:
    """A fault that only a localization found takes the place of the live verdict."""
    is_flagged = spot is not None and spot.finding.outcomes[0].verdict == Verdict.REFUTED
    faults = [own for own in localized if own.verdict == Verdict.REFUTED and not is_flagged]
    remarks = [own for own in localized if own.verdict != Verdict.REFUTED]

    def fresh(claims: list[Claim]) -> Iterator[tuple[Claim, str]]:
        return ((own, as_text(in_cells(own.message, scene.page))) for own in claims if not scene.shows(own.message))

    blocks = [f"{HEADINGS[own.verdict]} ({own.rule}): {message}" for own, message in fresh(faults)]
    blocks += _verdict(scene, spot) if spot and not faults else ()
    blocks += [f"Localize: {message}" for _, message in fresh(remarks)]
    blocks += _symbol(scene, symbol, [own for own in sections if own[0] in ABOUT_THE_SYMBOL])
    blocks += [f"{as_text(title)}\n{_fenced(body)}" for title, body in sections if title not in ABOUT_THE_SYMBOL]
    if spot and (reading := spot.finding.outcomes[0].reading):
        blocks.append(f"Read as\n{_fenced(reading)}")
    return "\n\n".join([*blocks, footnote] if footnote else blocks)


def _verdict(scene: Scene, spot: Spot) -> Iterator[str]:
    """It leaves out what the diagnostic above it says: the message, and the labels."""
    deciding, *others = spot.finding.outcomes
    chance = [] if deciding.confidence is None else [chance_of(deciding.confidence)]
    labels = [] if scene.shows(deciding.message) else [_labelled(scene, spot, own) for own in deciding.labels]
    if spot.baselined:
        yield f"{HEADINGS[spot.verdict]} (in the baseline): {as_text(deciding.message)}"
    elif not scene.shows(deciding.message):
        detail = deciding.rule if spot.verdict == Verdict.REFUTED else deciding.method
        yield HEADINGS[spot.verdict] + f" ({detail})" * bool(detail) + f": {as_text(deciding.message)}"
    else:
        # The diagnostic of a suspect gives its chance too.
        yield ": ".join([HEADINGS[spot.verdict], *chance * (spot.verdict == Verdict.REFUTED)])
        chance = []
    notes = [*deciding.notes, *chance, *_joined(deciding.reasons)]
    notes += [f"{other.check} {other.verdict}: {other.message}" for other in others if other.verdict != Verdict.GIVEN]
    notes += [directive_effect(deciding.directive)] * bool(deciding.directive)
    if lines := [*labels, *map(as_text, notes), *_grounds(scene, spot)]:
        yield "\n".join(f"- {line}" for line in dict.fromkeys(lines))


def _joined(reasons: tuple[str, ...]) -> Iterator[str]:
    """Those that start alike share a line, since a hover shows only a few."""
    tails: dict[str, list[str]] = {}
    for head, colon, tail in (reason.partition(": ") for reason in reasons):
        tails.setdefault(head + colon, []).append(tail)
    return (head + "; ".join(own) for head, own in tails.items())


def _labelled(scene: Scene, spot: Spot, label: Label) -> str:
    """A hover cannot point, so it quotes what a label is about, or links to its line."""
    start, end, item = label.span
    if item in (OWN, spot.finding.item) and end - start < len(spot.place.item.text):
        return as_text(f"`{abridged(spot.place.item.text[start:end])}`: {label.text}")
    if item != OWN and (place := spot.unit.task.placed.place(item)):
        return f"{scene.link(place, start)}: {as_text(label.text)}"
    return as_text(label.text)


def _grounds(scene: Scene, spot: Spot) -> Iterator[str]:
    """The claims that it comes from, but for the link before it in its chain, and those that a label names."""
    named = [label.span for label in spot.finding.outcomes[0].labels]

    def is_named(sign: Span) -> bool:
        return any(own.item == sign.item and own.start <= sign.start < own.end for own in named)

    for sign in [own for own in spot.finding.rests_on[spot.finding.is_later :] if not is_named(own)][:MOST_LINKS]:
        if place := spot.unit.task.placed.place(sign.item):
            at = place.start + sign.start
            other = next((own for own in scene.project.spots(place.source.path, at, at) if own.sign == at), None)
            start, end, _ = (other and other.finding.extent) or Span(0, len(place.item.text))
            standing = f" ({other.verdict})" if other else ""
            yield f"rests on {scene.link(place, sign.start)}{standing}{_quoted(place, start, end)}"


def _symbol(scene: Scene, symbol: Symbol | None, sections: list[tuple[str, str]]) -> Iterator[str]:
    lines = [_origin(scene, symbol.origin)] if symbol and symbol.origin else []
    lines += [as_text(f"{title}: {text}") for title, text in sections]
    if lines:
        yield "\n".join(
            [as_text(f"The symbol `{symbol.text}`" if symbol else "The symbol"), *(f"- {own}" for own in lines)]
        )


def _origin(scene: Scene, origin: Origin) -> str:
    place, start, _, is_defined = origin
    if is_defined:
        return f"Defined in {scene.link(place, start)}{_quoted(place, start, len(place.item.text))}"
    words = "" if OUTSIDE in place.item.macros else f": {as_text(words_around(place))}"
    return f"Introduced in {scene.link(place, start)}{words}"


def _quoted(place: Located, start: int, end: int) -> str:
    """Nothing of a file outside the project."""
    text = abridged(formula_words(place.item.text[start:end]))
    return "" if OUTSIDE in place.item.macros else as_text(f": `{text}`")


def abridged(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"


def as_text(message: str) -> str:
    """A message as one line of Markdown, in which only its code spans have any effect."""
    parts = " ".join(message.split()).split("`")
    written = ""
    for index, part in enumerate(parts):
        if index % 2 == 0 or index == len(parts) - 1:
            written += MARKUP.sub(r"\\\g<0>", part)
        elif part.strip():
            written += " " * written.endswith("`") + f"`{part}`"
    return written


def _fenced(body: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}latex\n{body}\n{fence}"
