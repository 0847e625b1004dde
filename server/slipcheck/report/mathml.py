"""LaTeX into MathML that is safe in a page.

latex2mathml passes a document's text into its output unescaped, follows `\\href` and `\\style`, and expands
definitions without limit. So definitions are refused, and the output is written again from a list of what is allowed.
"""

import re
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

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


def mathml(latex: str) -> str:
    """Nothing if it cannot be typeset faithfully."""
    if len(latex) > LONGEST or REFUSED.search(latex):
        return ""
    try:
        root = convert_to_element(latex, display="block")
        return f'<math displaystyle="true">{"".join(map(_written, root))}</math>'
    except Exception:  # Its errors have no common base, and bad input also raises built-in ones.
        return ""


def _written(element: Element) -> str:
    text = CHARACTER.sub(lambda found: chr(int(found[1], 16)), element.text or "")
    misbuilt = len(element) != CHILDREN.get(element.tag, len(element))
    if not ELEMENT.fullmatch(element.tag) or misbuilt or COMMAND.search(text):
        raise ValueError(f"`{text or element.tag}` was not understood")
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.items()
        if ATTRIBUTE.fullmatch(name) and PLAIN_VALUE.fullmatch(value)
    )
    return f"<{element.tag}{attributes}>{escape(text)}{''.join(map(_written, element))}</{element.tag}>"
