"""The tree of scopes, as a walk meets it: which are open at an item, and what the text has said holds in them."""

import re
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from slipcheck.document.marks import first_word
from slipcheck.languages import GRAMMAR, phrases
from slipcheck.prose import cues
from slipcheck.prose.unit_systems import unit_topics
from slipcheck.sources.items import Item, ItemKind
from slipcheck.sources.tex.macros import THEOREM


class Part(StrEnum):
    SECTION = "section"
    SUBSECTION = "subsection"
    EXAMPLE = "example"
    EXERCISE = "exercise"
    ANSWER = "answer"
    THEOREM = "theorem"
    PROOF = "proof"
    LIST = "list"
    ITEM = "item"
    FLOAT = "float"
    OPEN = "open"  # a definition or a remark, which speaks to the text around it


# What is bound in one of these ends with it.
LOCAL = frozenset(Part) - {Part.SUBSECTION, Part.LIST, Part.ANSWER, Part.OPEN}
# Equations and values from before one of these do not reach into it.
FRESH = frozenset({Part.SECTION, Part.SUBSECTION, Part.EXAMPLE, Part.EXERCISE, Part.THEOREM, Part.PROOF})
HEADINGS = {"section": Part.SECTION, "paragraph": Part.SUBSECTION}
NAMES = {Part(key): re.compile(words, re.IGNORECASE) for key, words in phrases("environments").items()}
# As in "over $\mathbb{C}$".
COMPLEX_SPACE = re.compile(r"(?:\$|\\\() ?\\mathbb ?\{?C\}?(?:\^\S+?)?[ ,.]*(?:\$|\\\))")
FOR_THE_REST = re.compile(GRAMMAR["for_the_rest"])
STANDING = re.compile(r"(?:assume|let|dim|units)\b")
PRINTS_HEADING = re.compile(r"\\refstepcounter|(?:\\(?:textbf|textsc|paragraph\*?)\{|\\bf(?:series)? )[A-Z]")
DEEPEST = 24


class Frame(NamedTuple):
    part: Part
    environment: str = ""  # the one whose end it waits for; nothing after a heading, or once that end has come
    topics: tuple[str, ...] = ()  # that were said to hold throughout it


class Move(NamedTuple):
    opens: bool
    frame: Frame


class Outline(NamedTuple):
    frames: tuple[Frame, ...] = (Frame(Part.SECTION),)
    lasting: tuple[str, ...] = ()  # the topics that hold to the end of the document
    mentioned: tuple[str, ...] = ()  # the others
    preamble: tuple[Item, ...] = ()  # the directives that stand for the whole document
    standing: tuple[Item, ...] = ()  # and those that stand for the section
    is_off: bool = False

    @property
    def topics(self) -> frozenset[str]:
        return frozenset(self.lasting).union(self.mentioned, *(frame.topics for frame in self.frames))

    @property
    def level(self) -> int:
        """How many scopes are open in the document, with its section as the first."""
        return sum(frame.part in LOCAL for frame in self.frames)


def moves_before(outline: Outline, item: Item) -> list[Move]:
    """What the words before an item do. Many authors type "Problem 2." rather than use an environment."""
    top = outline.frames[-1]
    # A theorem's scope waits for its proof, and for nothing else.
    is_over = top.part == Part.THEOREM and not top.environment and _begins(item) != Part.PROOF
    moves = [Move(False, top)] * is_over
    if _has_typed_heading(item.prose):
        moves += _opening(outline.frames[: len(outline.frames) - is_over], Frame(Part.EXAMPLE))
    return moves


def moves_at(outline: Outline, item: Item) -> list[Move]:
    if item.kind != ItemKind.BOUNDARY:
        return []
    frames, (edge, _, name) = outline.frames, item.text.partition(" ")
    titled = _part_of(name, "") if edge == "paragraph" and name else None
    if titled == Part.ANSWER:
        return []
    if edge in HEADINGS:
        # A subsection can stand inside an environment, but a section ends any that was left open.
        kept = 0 if edge == "section" else _last(frames, lambda own: own.part == Part.SECTION or own.environment) + 1
        parts = [HEADINGS[edge], *[Part.EXAMPLE] * (titled in (Part.EXAMPLE, Part.EXERCISE))]
        return [*_closing(frames, kept), *(Move(True, Frame(part)) for part in parts)]
    if edge == "item":
        at = _last(frames, lambda own: own.part == Part.LIST)
        return (
            [*_closing(frames, at + 1), Move(True, Frame(Part.ITEM))]
            if at > 0
            else _opening(frames, Frame(Part.EXAMPLE))
        )
    if edge == "begin":
        part = _begins(item)
        return _opening(frames, Frame(part, name)) if part and part != Part.OPEN and len(frames) < DEEPEST else []
    at = _last(frames, lambda own: own.environment == name) if name else -1
    if at < 0:
        return []
    # A question shares its scope with whatever answers it, and a theorem with its proof.
    return _closing(frames, at + (frames[at].part in (Part.EXERCISE, Part.THEOREM)))


def moved(outline: Outline, moves: list[Move]) -> Outline:
    for opens, frame in moves:
        outline = outline._replace(frames=(*outline.frames, frame) if opens else outline.frames[:-1])
        if frame.part == Part.SECTION:
            outline = outline._replace(mentioned=(), standing=())
        elif frame.part in FRESH and not keeps_domains(Move(opens, frame)):
            outline = outline._replace(
                mentioned=tuple(own for own in outline.mentioned if own not in cues.PASSING_TOPICS)
            )
    return outline


def keeps_domains(move: Move) -> bool:
    """A theorem's conditions still hold in its proof, and in the text that goes on from it."""
    return move.frame.part == Part.PROOF or (not move.opens and move.frame.part == Part.THEOREM)


def told(outline: Outline, item: Item) -> Outline:
    """With the topics of an item, and of the words before it."""
    lasting, mentioned, declared = _topics_of(item.prose, item.text if item.is_formula else "")
    if not (lasting or mentioned):
        return outline
    *outer, top = outline.frames
    return outline._replace(
        frames=(*outer, top._replace(topics=_joined(top.topics, declared))),
        lasting=_joined(outline.lasting, lasting),
        mentioned=_joined(outline.mentioned, mentioned),
    )


def passed(outline: Outline, item: Item) -> Outline:
    """With what a directive or the end of an environment leaves behind. This comes after the item's moves."""
    if item.kind == ItemKind.DIRECTIVE:
        word = first_word(item)
        standing = outline.standing + (item,) * bool(STANDING.match(item.text))
        return outline._replace(standing=standing, is_off=word == "off" or (outline.is_off and word != "on"))
    if item.kind != ItemKind.BOUNDARY:
        return outline
    *outer, top = outline.frames
    if top.environment and item.text == f"end {top.environment}" and top.part in (Part.EXERCISE, Part.THEOREM):
        return outline._replace(frames=(*outer, top._replace(environment="")))
    if item.text == "begin document":
        return outline._replace(preamble=outline.preamble + outline.standing, standing=())
    return outline


def starts_afresh(item: Item) -> bool:
    return item.kind == ItemKind.BOUNDARY and any(
        move.opens and move.frame.part in FRESH for move in moves_at(Outline(), item) if item.text != "item"
    )


def _joined(old: tuple[str, ...], new: frozenset[str]) -> tuple[str, ...]:
    return old if new.issubset(old) else tuple(sorted(new.union(old)))


@lru_cache(maxsize=16384)
def _topics_of(prose: str, formula: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """Those that last, those that are mentioned, and those that are said to hold from here on."""
    found = cues.find_topics(prose) | ({"complex"} if COMPLEX_SPACE.fullmatch(formula) else set())
    sentences = cues.plain(prose).split(". ") if found & cues.PASSING_TOPICS else ()
    declared = frozenset[str]().union(*(cues.find_topics(own) for own in sentences if FOR_THE_REST.search(own)))
    return found & cues.LASTING_TOPICS | unit_topics([Item(ItemKind.INLINE, formula, prose)]), found, declared


@lru_cache(maxsize=16384)
def _has_typed_heading(prose: str) -> bool:
    return bool(cues.TYPED_HEADING.search(prose))


def _begins(item: Item) -> Part | None:
    if item.kind != ItemKind.BOUNDARY or not item.text.startswith("begin "):
        return None
    return _part_of(item.text[6:], item.macros[0].body if item.macros else "")


@lru_cache(maxsize=1024)
def _part_of(name: str, definition: str) -> Part | None:
    """By its name; or else by the title that it prints, and the environments that it is made of."""
    title = re.sub(r"\\[a-zA-Z@]+", " ", definition)
    for words in ([name], re.findall(r"[^\W\d_]{4,}", title)):
        for part, pattern in NAMES.items():
            if any(map(pattern.fullmatch, words)):
                return part
    return Part.EXAMPLE if definition.startswith(THEOREM) or PRINTS_HEADING.search(definition) else None


def _last(frames: tuple[Frame, ...], wanted: Callable[[Frame], object]) -> int:
    return next((at for at in reversed(range(len(frames))) if wanted(frames[at])), -1)


def _closing(frames: tuple[Frame, ...], kept: int) -> list[Move]:
    return [Move(False, frame) for frame in reversed(frames[kept:])]


def _opening(frames: tuple[Frame, ...], frame: Frame) -> list[Move]:
    """An example, an exercise or a theorem ends the one before it, if nothing else has."""
    kept = len(frames)
    if frame.part in (Part.EXAMPLE, Part.EXERCISE, Part.THEOREM):
        kept = _last(frames, lambda own: own.environment or own.part not in (Part.EXAMPLE, Part.EXERCISE)) + 1
    return [*_closing(frames, kept), Move(True, frame)]
