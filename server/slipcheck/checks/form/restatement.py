"""An equation that is stated again with one token changed."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from slipcheck.checks.doubts.text import INTRODUCING, doubts_in_words
from slipcheck.document.account import Account, Review
from slipcheck.evidence import Evidence, Mark, failing, observed, remark
from slipcheck.expr import vocabulary as words
from slipcheck.findings import Label, Span
from slipcheck.parse.links import Link, Side
from slipcheck.parse.pieces import Piece, Run
from slipcheck.prose.cues import Cue
from slipcheck.sources.items import ItemKind

RULE = "changed-restatement"
SHORTEST, LONG = 9, 18
SIGNS = ("+", "-")
CASES = frozenset({Cue.CIRCUMSTANCE, Cue.CONDITIONAL})


class Token(NamedTuple):
    text: str
    piece: Piece | None = None  # if a slip may have changed it
    is_subscript: bool = False


class Statement(NamedTuple):
    item: int
    link: Link
    texts: tuple[str, ...]
    tokens: list[Token]
    start: int  # of the right side, in the tokens


def review(account: Account) -> Review:
    statements = list(_statements(account))
    copies = Counter(own.texts for own in statements)
    positions = {(own.item, own.step.link.start): at for at, own in enumerate(account.judged)}
    by_length: dict[tuple[tuple[str, ...], int], list[Statement]] = {}
    found = Review()
    for later in statements:
        earlier = by_length.setdefault((later.texts[: later.start], len(later.texts)), [])
        pair = next(((own, at) for own in reversed(earlier) if (at := _changed(own, later)) is not None), None)
        earlier.append(later)
        if pair:
            # The version that stands alone is the odd one, and otherwise the later.
            is_first = copies[pair[0].texts] < copies[later.texts] and pair[0].item >= account.passage.lead_in
            odd, other = (pair[0], later) if is_first else (later, pair[0])
            position = positions.get((odd.item, odd.link.start))
            if position is not None and not account.judged[position].evidence.holds:
                rivals = {own.texts for own in earlier}
                found.evidence[position] = _evidence(account, position, odd, other, pair[1], copies, len(rivals))
    return found


def _statements(account: Account) -> Iterator[Statement]:
    """Each right side with the start of its chain."""
    for item, formula in account.formulas.items():
        heads: dict[int, Side] = {}
        for link in formula.links if item not in account.unchecked else ():
            head = heads.setdefault(link.chain, link.left)
            if link.sign in words.EQUATIONS and head.run and link.right.run:
                left = [*_tokens(head.run), Token("≈" if link.sign in words.APPROXIMATES else "=")]
                tokens = [*left, *_tokens(link.right.run)]
                if sum(own.piece is not None for own in tokens) >= SHORTEST:
                    yield Statement(item, link, tuple(own.text for own in tokens), tokens, len(left))


def _tokens(run: Run, is_subscript: bool = False) -> Iterator[Token]:
    for piece in run:
        if piece.is_sign((r"\cdot",)):
            continue
        yield Token(piece.text, piece if piece.kind != "group" else None, is_subscript)
        for mark, inner in (*(("{", part) for part in piece.parts), *sorted(piece.scripts, key=lambda own: own[0])):
            yield from (Token(mark), *_tokens(inner, is_subscript or mark == "_"), Token("}"))


def _changed(one: Statement, other: Statement) -> int | None:
    """Where two statements differ, if that is in one sign, number or letter. A formula may list its own cases."""
    places = [at for at, text in enumerate(one.texts) if text != other.texts[at]]
    if len(places) != 1 or one.item == other.item:
        return None
    kinds = {_kind(own.tokens[places[0]]) for own in (one, other)}
    return places[0] if len(kinds) == 1 and "" not in kinds else None


def _kind(token: Token) -> str:
    kind = token.piece.kind if token.piece else ""
    return "sign" if token.text in SIGNS else {"number": "number", "letter": "symbol"}.get(kind, "")


def _evidence(
    account: Account,
    position: int,
    odd: Statement,
    other: Statement,
    at: int,
    copies: Counter[tuple[str, ...]],
    versions: int,
) -> Evidence:
    step, token, items = account.judged[position].step, odd.tokens[at], account.passage.items
    assert token.piece is not None
    later = max(odd, other, key=lambda own: own.item)
    around = account.prose.cues(later.item)
    labels = account.formulas[min(odd.item, other.item)].labels
    signs = {
        "other-letter" if token.piece.kind == "letter" else f"wrong-{_kind(token)}": True,
        "other-root": token.text in SIGNS and odd.texts[at + 1 : at + 2] == (r"\sqrt",),
        "in-a-subscript": token.is_subscript,
        "outvoted": copies[other.texts] > copies[odd.texts],
        "recurs": copies[odd.texts] > 1,
        "several-versions": versions > 2,
        "long": sum(own.piece is not None for own in odd.tokens) > LONG,
        "quotes-it": Cue.RECALLED in around or any(name in labels for name in account.prose.cited(later.item)),
        "introduced": Cue.RECALLED not in around and not around.isdisjoint(INTRODUCING | CASES),
        "special-case": not account.prose.cues(min(odd.item, other.item)).isdisjoint(CASES),
        "distant-fact": other.item < account.passage.distant,
        "other-scope": any(min(odd.item, other.item) < own <= later.item for own in account.resets),
        "running-text": items[other.item].kind == ItemKind.INLINE,
    }
    span = Span(token.piece.start, token.piece.start + len(token.text))
    is_typed = items[odd.item].text[span.start : span.end] == token.text and not other.texts[at].startswith("\\")
    return failing(
        remark("restated", token.text, other.texts[at]),
        check="restatement",
        method="exact",
        rule=RULE,
        signs=(*doubts_in_words(step), *observed(signs)),
        marks=(Mark(Span(other.link.start, other.link.right.end, other.item), remark("stated-with", other.texts[at])),),
        fix=Label(span, other.texts[at]) if is_typed and token.text[0] != "\\" else None,
    )
