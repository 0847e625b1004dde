"""The text of a hover. It leads with the verdict, and whatever comes from the document stays text."""

import re
from collections.abc import Iterable

from slipcheck.findings import OWN, Label
from slipcheck.lsp.projects import Spot
from slipcheck.report.wording import directive_effect
from slipcheck.results import Claim, Verdict

Sections = tuple[tuple[str, str], ...]  # each a title, and LaTeX or plain text

HEADINGS = {
    Verdict.VERIFIED: "✓ **verified**",
    Verdict.REFUTED: "✗ **refuted**",
    Verdict.INCONCLUSIVE: "? **inconclusive**",
    Verdict.GIVEN: "**given**",
}
LONGEST_QUOTE = 60
MARKUP = re.compile(r"[\\*_\[\]<>&~$]|(?<=\w):(?=//)|(?<=www)\.")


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


def hover_text(spot: Spot | None, sections: Sections, footnote: str, localized: list[Claim]) -> str:
    """A fault that only a localization found takes the place of the live verdict."""
    faults = [own for own in localized if own.verdict == Verdict.REFUTED and not (spot and spot.verdict == own.verdict)]
    blocks = [f"{HEADINGS[own.verdict]} ({own.rule}): {as_text(own.message)}" for own in faults]
    blocks += _verdict(spot) if spot and not faults else ()
    blocks += [f"Localize: {as_text(own.message)}" for own in localized if own.verdict != Verdict.REFUTED]
    blocks += [f"{as_text(title)}\n{_fenced(body)}" for title, body in sections]
    if spot and (reading := spot.finding.outcomes[0].reading):
        blocks.append(f"Read as\n{_fenced(reading)}")
    return "\n\n".join([*blocks, footnote] if footnote else blocks)


def _verdict(spot: Spot) -> Iterable[str]:
    deciding, *others = spot.finding.outcomes
    detail = deciding.rule if spot.verdict == Verdict.REFUTED else deciding.method
    yield HEADINGS[spot.verdict] + f" ({detail})" * bool(detail) + f": {as_text(deciding.message)}"
    notes = [*(_labelled(spot, label) for label in deciding.labels), *deciding.notes]
    if deciding.confidence is not None:
        notes += [f"the chance of a real slip is about {deciding.confidence:.0%}", *deciding.reasons]
    notes += [f"{other.check} {other.verdict}: {other.message}" for other in others if other.verdict != Verdict.GIVEN]
    if deciding.directive:
        notes.append(directive_effect(deciding.directive))
    if notes:
        yield "\n".join(f"- {as_text(note)}" for note in dict.fromkeys(notes))


def _labelled(spot: Spot, label: Label) -> str:
    """A hover cannot point, so it quotes what a label is about, or names its line."""
    start, end, item = label.span
    if item in (OWN, spot.finding.item) and end - start < len(spot.place.item.text):
        return f"`{abridged(spot.place.item.text[start:end])}`: {label.text}"
    if item != OWN and (place := spot.unit.task.placed.place(item)):
        file = "" if place.source is spot.place.source else f"{place.source.path.name}, "
        return f"{file}line {place.source.position(place.start + start)[0]}: {label.text}"
    return label.text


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
