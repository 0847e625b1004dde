"""Quoting an edit with enough around it to tell where it is: `2\\pi r` for one of the twos in a formula."""

import re
from itertools import accumulate, product

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\d+(?:\.\d+)?|\S")
# A quotation must not part these from what comes after them, nor those from what comes before.
LEADS = re.compile(r"[\^_]|\\(?:[dt]?frac|sqrt|left|right|[bB]igg?[lr]?|hat|bar|vec|d?dot|tilde|math\w+|begin|end)")
TRAILS = re.compile(r"[\^_{'!]")
DANGLES = re.compile(r"[-+*/=<>,.]|\\(?:cdot|times|pm|[,;:! ])")
ROW_MARK = re.compile(r"[&$%]|\\[\\\[\]()]")
DEPTHS = {**dict.fromkeys("{([", 1), **dict.fromkeys("})]", -1)}
REACH, LONGEST = 12, 60  # in tokens on either side, and in characters


def pinpoint(text: str, start: int, end: int, new: str) -> tuple[str, str] | None:
    """The shortest stretch around an edit that stands only once in the text, before and after it. None if none does."""
    tokens = list(TOKEN.finditer(text))
    words = [token[0] for token in tokens]
    first = sum(token.end() <= start for token in tokens)
    last = sum(token.start() < end for token in tokens)
    wider = product(range(max(first - REACH, 0), first + 1), range(last, min(last + REACH, len(words)) + 1))
    # One that stays on its own side of the equation comes first.
    for low, high in sorted(wider, key=lambda at: ("=" in words[at[0] : at[1]], at[1] - at[0], -at[0])):
        is_own = (low, high) == (first, last) and text[start:end].split() == _spelled(text, tokens[low:high]).split()
        if low < high and (is_own or _is_whole(words, low, high)) and _count(words, words[low:high]) == 1:
            before, after = text[min(tokens[low].start(), start) : start], text[end : max(tokens[high - 1].end(), end)]
            old, edited = (" ".join((before + own + after).split()) for own in (text[start:end], new))
            return (old, edited) if is_own or len(old) <= LONGEST else None
    return None


def _spelled(text: str, tokens: list[re.Match[str]]) -> str:
    return text[tokens[0].start() : tokens[-1].end()] if tokens else ""


def _is_whole(words: list[str], low: int, high: int) -> bool:
    """Whether the stretch reads as mathematics by itself."""
    depths = list(accumulate(DEPTHS.get(word, 0) for word in words[low:high]))
    cuts = (at for at in (low, high) if 0 < at < len(words))
    if min(depths) < 0 or depths[-1] or any(LEADS.fullmatch(words[at - 1]) or TRAILS.match(words[at]) for at in cuts):
        return False
    return not DANGLES.fullmatch(words[high - 1]) and not any(map(ROW_MARK.fullmatch, words[low:high]))


def _count(words: list[str], part: list[str]) -> int:
    return sum(words[at : at + len(part)] == part for at, word in enumerate(words) if word == part[0])
