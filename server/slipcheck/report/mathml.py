"""LaTeX into MathML that is safe in a page.

latex2mathml passes a document's text into its output unescaped, follows `\\href` and `\\style`, and expands
definitions without limit. So definitions are refused, and the output is written again from a list of what is allowed.
"""

import re
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from slipcheck.report.lettering import pieces, space_row, styled
from slipcheck.report.wording import printable

LONGEST = 4000
REFUSED = re.compile(r"\\(?:[gex]?def|let|\w*(?:command|environment)|Declare\w+|href|url|style|class|unicode)(?![a-z])")
CHILDREN = {**dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2), "msubsup": 3, "munderover": 3}
ELEMENT = re.compile("|".join([*CHILDREN, "m[ino]|mrow|mtext|mspace|msqrt|mtable|mtr|mtd|mstyle|mpadded|mphantom"]))
ATTRIBUTE = re.compile(
    "accent|accentunder|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|mathvariant|maxsize"
    "|minsize|movablelimits|scriptlevel|stretchy|width"
)
PLAIN_VALUE = re.compile(r"[a-z -]{1,40}|-?\d(?:\.\d+)?(?:em|ex|pt)?")
CHARACTER = re.compile(r"&#x(0*[0-9A-Fa-f]{1,5});")
COMMAND = re.compile(r"\\[a-zA-Z]")
UPRIGHT = re.compile(r"\\mathrm\s*\{\s*([a-zA-Z])\s*\}")
CAPITAL_GREEK = re.compile("[\\u0393-\\u03a9]")
BOLD_NUMBER = re.compile(r"\\bf\s*(\d+)")
ROWS = frozenset({"mrow", "mtd", "msqrt", "mstyle"})


@lru_cache(maxsize=1024)
def mathml(latex: str) -> str:
    """Nothing if it cannot be typeset faithfully. It is several `math` elements, so that a long formula can wrap."""
    if len(latex) > LONGEST or REFUSED.search(latex):
        return ""
    try:
        # The converter loses the style of a lone upright letter, and of a number after `\bf`.
        latex = BOLD_NUMBER.sub(r"\\bf \\mathbf{\1}", UPRIGHT.sub(r"\\mathrm{{\1}}", latex))
        root = convert_to_element(latex, display="block")
        for element in root.iter():
            text = CHARACTER.sub(lambda found: chr(int(found[1], 16)), element.text or "")
            if COMMAND.search(text):
                return ""
            element.text = styled(printable(text), element.get("mathvariant", ""))
            if element.tag == "mi" and CAPITAL_GREEK.fullmatch(element.text):
                element.set("mathvariant", "normal")
        for row in [own for own in root.iter() if own.tag in ROWS]:
            space_row(row)
        is_visible = "".join(root.itertext()).strip()
        return "".join(f"<math>{''.join(map(_written, piece))}</math>" for piece in pieces(root)) if is_visible else ""
    except Exception:  # Its errors have no common base, and bad input also raises built-in ones.
        return ""


def _written(element: Element) -> str:
    text = element.text or ""
    misbuilt = len(element) != CHILDREN.get(element.tag, len(element))
    if not ELEMENT.fullmatch(element.tag) or misbuilt:
        raise ValueError(f"`{text or element.tag}` was not understood")
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.items()
        if ATTRIBUTE.fullmatch(name) and PLAIN_VALUE.fullmatch(value)
    )
    return f"<{element.tag}{attributes}>{escape(text)}{''.join(map(_written, element))}</{element.tag}>"
