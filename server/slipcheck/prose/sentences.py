"""A passage's prose as one text, with a `§` for each formula, so that cues can be read sentence by sentence."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import zip_longest

from slipcheck.languages import GRAMMAR, language_of
from slipcheck.prose import cues
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import Item, ItemKind

SENTENCE_END = re.compile(
    r"[.?!。．¶](?:(?<=[。．¶])|(?<!\beq.)(?<!\beq[sn].)(?<!i\.e.)(?<!e\.g.)(?<!\bfig.)(?=[\s¶)]))"
)
ENDS_WITH_STOP = re.compile(r"\.(?:\s|\\[,;!\\\]]|[$}]|\\(?:end|label|tag)\{[^{}]*\}|\\nonumber|%.*)*\Z")
JOINING = re.compile(rf"[ ,]*+(?:{GRAMMAR['and']}|or|as well as)?[ ,]*")
REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref\*?\s*\{([^{}]*)\}")
LONGEST_CONTEXT, SHORTEST_SENTENCE, NEAR = 600, 7, 8


@dataclass(frozen=True)
class Prose:
    text: str
    offsets: tuple[int, ...]  # where each item stands
    sentence_ends: tuple[int, ...]
    references: tuple[tuple[int, str], ...]
    displays: frozenset[int]  # those that come just after an inline formula

    def sentence(self, item: int) -> tuple[int, int]:
        """Where the sentence around an item starts and ends."""
        index = bisect_right(self.sentence_ends, self.offsets[item])
        return self.sentence_ends[index - 1], self.sentence_ends[min(index, len(self.sentence_ends) - 1)]

    def first_item(self, item: int) -> int:
        """The first item of an item's sentence."""
        return bisect_left(self.offsets, self.sentence(item)[0])

    def neighbours(self, item: int) -> range:
        """The items of an item's sentence, itself among them, as far as they are near."""
        last = bisect_left(self.offsets, self.sentence(item)[1])
        return range(max(self.first_item(item), item - NEAR), min(max(last, item + 1), item + NEAR))

    def lead(self, item: int) -> str:
        """In `solve for $X$:` and then a display, the `for` belongs to the inline formula alone."""
        text = self.text[self.sentence(item)[0] : self.offsets[item]][-LONGEST_CONTEXT:]
        last = text.rpartition("§")[2]
        return last if item in self.displays and not last.strip(" ,") else last_words(text)

    def introduction(self, item: int) -> str:
        """The sentence up to a formula; or the one before, as well, if no more than a "Then" starts this one."""
        start, at = self.sentence(item)[0], self.offsets[item]
        if len(self.text[start:at].strip(" ¶")) < SHORTEST_SENTENCE:
            start = self.sentence_ends[
                max(bisect_right(self.sentence_ends, len(self.text[:start].rstrip(" ¶.")) - 1) - 1, 0)
            ]
        return self.text[max(start, at - LONGEST_CONTEXT) : at]

    def language(self, item: int) -> str:
        """That of an item's paragraph, or of the passage if the paragraph has too few words to tell."""
        at = self.offsets[item]
        start, end = self.text.rfind("¶", 0, at) + 1, self.text.find("¶", at)
        return language_of(self.text[start : end if end >= 0 else None][:4000]) or language_of(self.text[:4000])

    def cues(self, item: int) -> frozenset[Cue]:
        at, end, language = self.offsets[item], self.sentence(item)[1], self.language(item)
        start = self.text.rfind("¶", 0, max(at - len(self.introduction(item)), 0)) + 1
        following = self.sentence_ends[min(bisect_right(self.sentence_ends, end), len(self.sentence_ends) - 1)]
        if "§" in self.text[end:following] and not cues.LOOKS_BACK.match(self.text, end):
            following = end
        after = self.text[at : min(following, at + LONGEST_CONTEXT)].partition("¶")[0]
        found = cues.find_cues(self.introduction(item), self.lead(item), language)
        found |= cues.cues_in(self.text[max(start, at - LONGEST_CONTEXT) : at] + after, "paragraph", language)
        trailing = cues.cues_in(self.text[at : min(end, at + 120)], "sentence", language) & {
            Cue.APPROXIMATION,
            Cue.ROUNDED,
            Cue.EXACT,
            Cue.UNIVERSAL,
            Cue.ANY_REAL,
            Cue.ANY_COMPLEX,
        }
        rest = self.text[at + 1 : min(end, at + 120)]
        trailing |= cues.cues_in(rest, "trailing", language)
        return found | trailing | ({Cue.EXERCISE} if self.text[end - 1 : end] == "?" else set())

    def leaves_case(self, item: int) -> bool:
        return bool(cues.LEAVES_CASE.match(self.text, self.sentence(item)[0]))

    def renames(self, item: int) -> bool:
        """Whether the words around an inline symbol give it a new meaning."""
        at = self.offsets[item]
        found = cues.RENAMES.finditer(self.text, max(at - 60, 0), at + 20)
        return any(match.start() <= at < match.end() for match in found)

    def carries_on(self, item: int) -> bool:
        """Whether an item's sentence draws on the one before it."""
        start = self.sentence(item)[0]
        words = self.text[start : self.offsets[item]][-LONGEST_CONTEXT:]
        if len(words.strip(" ¶")) < SHORTEST_SENTENCE or cues.LOOKS_BACK.match(self.text, start):
            return True
        return not cues.find_cues(words, words, self.language(item)).isdisjoint((Cue.CONSEQUENCE, Cue.MANIPULATION))

    def cited(self, item: int) -> list[str]:
        """The labels that the words before a formula refer to."""
        at, start = self.offsets[item], self.sentence(item)[0]
        # What led to the formula that ends the sentence before does not lead to this one.
        start = start if self.text.endswith("§.", 0, start) else at - len(self.introduction(item))
        return [label for offset, label in self.references if max(start, at - LONGEST_CONTEXT) <= offset <= at]

    def same_paragraph(self, one: int, other: int) -> bool:
        return self.text.find("¶", self.offsets[one], self.offsets[other]) < 0


def last_words(text: str) -> str:
    """The words that introduce a formula at the end of a text. In `let § and §`, both have the same."""
    parts = text.split("§")
    while len(parts) > 1 and JOINING.fullmatch(parts[-1]):
        parts.pop()
    return parts[-1]


def read_prose(items: tuple[Item, ...]) -> Prose:
    parts, offsets, references, length = [], [], [], 0
    for item, following in zip_longest(items, items[1:]):
        words = cues.plain(item.prose)
        length += len(words)
        offsets.append(length)
        if "ref" in item.prose:
            references += [
                (length, name.strip()) for names in REFERENCE.findall(item.prose) for name in names.split(",")
            ]
        mark = "§" if item.is_formula else "" if item.kind == ItemKind.DIRECTIVE or _is_layout(item) else "¶"
        mark += ". " if item.is_formula and _ends_sentence(item, following) else ""
        parts += [words, mark]
        length += len(mark)
    text = "".join(parts)
    ends = (0, *(match.end() for match in SENTENCE_END.finditer(text)), len(text) + 1)
    after_inline = (at for at in range(1, len(items)) if items[at - 1].kind == ItemKind.INLINE)
    displays = frozenset(at for at in after_inline if items[at].kind == ItemKind.DISPLAY)
    return Prose(text, tuple(offsets), ends, tuple(references), displays)


def _ends_sentence(formula: Item, following: Item | None) -> bool:
    """Many people put no full stop in a display, but all start the next sentence with a capital."""
    word = following.prose.lstrip()[:2] if following and formula.kind == ItemKind.DISPLAY else ""
    return bool(ENDS_WITH_STOP.search(formula.text[-80:])) or (word.istitle() and word.isalpha())


def _is_layout(boundary: Item) -> bool:
    return boundary.text.partition(" ")[2] in ("subequations", "center", "small", "footnotesize", "widetext")
