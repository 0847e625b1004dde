"""TeX tokens that remember where they were typed. Unicode mathematics becomes the LaTeX that prints it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from slipcheck.sources.tex.macros import UNKNOWN_BODY


class Token(NamedTuple):
    text: str
    start: int
    end: int


# Verbatim text, and a length that is set or skipped, are one token each.
VERBATIM = r"\\verb\*?(?P<fence>[^a-zA-Z\s*])[^\r\n]*?(?P=fence)"
LENGTH = r"\\[a-z]*(?:skip|sep|kern|jot|raise|lower) *+=? *+[-+]?[\d.]+ *(?:pt|em|ex|mm|cm|mu|in)"
TOKEN = re.compile(rf"{VERBATIM}|{LENGTH}|" r"%[^\r\n]*|\\[a-zA-Z]+|\\[^\r]|\s+|[⁰¹²³⁴-⁹⁺⁻ⁿ]+|[₀-₉]+|.", re.DOTALL)
# In a macro's body `@` is a letter, and `#1` is one token.
BODY_TOKEN = re.compile(rf"{LENGTH}|\\[a-zA-Z@]+|#[#1-9]|" + TOKEN.pattern, re.DOTALL)

_SIGNS = (
    r"− - – - ‐ - ‑ - × \times · \cdot ⋅ \cdot ∙ \cdot ÷ \div ∕ / ⁄ / ± \pm ∓ \mp ≤ \le ⩽ \le ≥ \ge ⩾ \ge ≠ \ne "
    r"≈ \approx ≃ \simeq ≅ \cong ≡ \equiv ∼ \sim ∝ \propto ≔ \coloneqq ≪ \ll ≫ \gg ∞ \infty ∂ \partial ∇ \nabla "
    r"∫ \int ∬ \iint ∮ \oint ∑ \sum ∏ \prod √ \sqrt → \to ⇒ \implies ⟹ \implies ⇔ \iff ⟺ \iff ∈ \in ∀ \forall "
    r"… \dots ⋯ \dots ′ ' ’ ' ″ '' ° ^{\circ} ⟨ \langle ⟩ \rangle ‖ \| ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil "
    r"† \dagger ⊗ \otimes ⊤ \top ∘ \circ ∗ * ∴ \therefore ℏ \hbar ħ \hbar ℓ \ell µ \mu ϕ \phi φ \varphi ϵ \epsilon "
    r"ε \varepsilon ϑ \vartheta ∆ \Delta ½ \frac12 ⅓ \frac13 ⅔ \frac23 ¼ \frac14 ¾ \frac34 ⅆ \mathrm{d} "
    r"ⅇ \mathrm{e} ⅈ \mathrm{i} ℝ \mathbb{R} ℂ \mathbb{C} ℤ \mathbb{Z} ℕ \mathbb{N} ℚ \mathbb{Q}"
)
SIGNS = dict(zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True))
FONTS = {"BOLD": r"\mathbf", "SCRIPT": r"\mathcal", "DOUBLE-STRUCK": r"\mathbb", "FRAKTUR": r"\mathfrak"}


def tokenize(text: str, pattern: re.Pattern[str] = TOKEN) -> list[Token]:
    """Comments are dropped, and a run of white space is one space."""
    tokens = []
    for match in pattern.finditer(text):
        word = match[0]
        if word.isspace():
            tokens.append(Token(" ", *match.span()))
        elif word[0] == "\\" and len(word) > 2 and not word[1:].replace("@", "a").isalpha():
            tokens.append(Token(UNKNOWN_BODY if match["fence"] else r"\,", *match.span()))
        elif word[0] == "\\":
            tokens.append(Token("\\ " if word[-1].isspace() else word, *match.span()))
        elif word.isascii():
            if word[0] != "%":
                tokens.append(Token(word, *match.span()))
        elif word[0] != "%":
            tokens.extend(Token(part, *match.span()) for part in _spell(word))
    return tokens


def untokenize(tokens: Iterable[Token]) -> str:
    parts: list[str] = []
    for token in tokens:
        if parts and parts[-1][0] == "\\" and parts[-1][-1].isalpha() and token.text[0].isalpha():
            parts.append(" ")
        parts.append(token.text)
    return "".join(parts)


@lru_cache(maxsize=1024)
def _spell(word: str) -> tuple[str, ...]:
    return tuple(match[0] for match in TOKEN.finditer(_latex_for(word)))


def _latex_for(word: str) -> str:
    if word in SIGNS:
        return SIGNS[word]
    name, plain = unicodedata.name(word[0], ""), unicodedata.normalize("NFKC", word)
    if unicodedata.category(word[0]) == "Cf":
        return ""
    if name.startswith(("SUPERSCRIPT", "SUBSCRIPT")):
        return ("^" if name.startswith("SUPER") else "_") + "{" + plain.replace("−", "-") + "}"
    if plain != word and len(plain) == 1:
        letter = plain if plain.isascii() else _latex_for(plain)
        return next((f"{font}{{{letter}}}" for style, font in FONTS.items() if style in name), letter)
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        letter = greek[2].lower().replace("lamda", "lambda")
        return "\\" + (letter if greek[1] == "SMALL" else letter.capitalize())
    return word
