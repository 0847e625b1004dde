"""The commands that the grammar knows, by role."""

from functools import lru_cache


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


LETTERS = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
    Omega varPhi varPsi varOmega varTheta varLambda varSigma ell hbar imath jmath"""
)
OPERATOR_NAMES = _commands(
    """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp ln log lg det max min arg gcd lim Re Im Pr
    sup inf limsup liminf dim ker deg angle"""
)
ACCENTS = _commands("hat bar tilde vec dot ddot dddot check breve acute grave underline mathring slashed")
FONTS = _commands("mathbf mathcal mathbb mathfrak")
UPRIGHT = _commands("mathrm mathsf")
TEXT_FONTS = {r"\textbf": r"\mathbf", r"\textit": ""}  # and the font of a lone letter in each
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
FRACTIONS = {r"\over": r"\frac", r"\choose": r"\binom"}
OPENERS = frozenset({"(", "[", r"\{", r"\langle", r"\lfloor", r"\lceil"})
CLOSERS = {")": "([", "]": "[(", r"\}": r"\{", r"\rangle": r"\langle", r"\rfloor": r"\lfloor", r"\rceil": r"\lceil"}
BARS = frozenset({"|", r"\|"})
THIN_SPACES = frozenset({r"\,", "\\ ", "~"})

EQUALS = frozenset({"=", r"\equiv"})
DEFINES = frozenset({r"\coloneqq", r"\eqqcolon"})
APPROXIMATES = frozenset({r"\approx", r"\simeq", r"\cong", r"\doteq"})
EQUATIONS = EQUALS | DEFINES | APPROXIMATES
ORDERS = frozenset({"<", ">", r"\le", r"\ge"})
DEMANDED = r"\overset{!}{=}"
PROPORTIONAL = r"\propto"
# Signs that make a claim, and signs that only relate two things.
RELATIONS = EQUALS | DEFINES | APPROXIMATES | ORDERS | {r"\ne", DEMANDED}
LOOSE_RELATIONS = _commands(
    """in notin ni subset subseteq supset supseteq sim propto ll gg lesssim gtrsim to mapsto leftarrow leftrightarrow
    Leftarrow Longleftarrow impliedby prec preceq succ succeq asymp rightleftharpoons"""
)
IMPLICATIONS = _commands("implies iff therefore")
ADDITIVE = frozenset({"+", "-", r"\pm", r"\mp"})
MULTIPLICATIVE = frozenset({"*", "/", r"\cdot", r"\times", r"\div", r"\otimes"})
INTEGRALS = _commands("int iint iiint oint")
BIG_OPERATORS = INTEGRALS | _commands("sum prod")
SIGNS = (
    RELATIONS
    | LOOSE_RELATIONS
    | IMPLICATIONS
    | ADDITIVE
    | MULTIPLICATIVE
    | BIG_OPERATORS
    | frozenset("!,;:.?")
    | {r"\%"}
    | _commands(
        """partial nabla infty dots vdots ddots circ dagger top star perp parallel mid prime forall exists because
        uparrow downarrow odot oplus cup cap wedge land vee lor setminus pmod bmod mod triangle square emptyset"""
    )
)

LAYOUTS = frozenset({"aligned", "split", "gathered", "alignedat", "multlined", "subequations", "lgathered", "small"})
LAYOUTS |= {"WithArrows"}
CASES = frozenset({"cases", "dcases", "rcases"})
DETERMINANTS = frozenset({"vmatrix"})
MATRICES = frozenset(
    {"matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix", "array"}
)
ENVIRONMENTS_WITH_COLUMNS = frozenset(
    {"array", "alignat", "xalignat", "alignedat", "IEEEeqnarray", "empheq", "subarray"}
)

UPRIGHT_D = r"\mathrm{d}"
INDEX_LETTERS = frozenset("ijklmnN")
# Physicists set these to 1 without warning.
PHYSICAL_CONSTANTS = frozenset({"c", r"\hbar", "G", "k_{B}", r"\epsilon_{0}", r"\varepsilon_{0}", r"\mu_{0}"})
BOLD = (r"\mathbf{", r"\vec{")


@lru_cache(maxsize=4096)
def is_bold(name: str) -> bool:
    head = name.partition("_{")[0]
    return any(mark in head for mark in BOLD)


@lru_cache(maxsize=4096)
def core_letter(name: str) -> str:
    """The letter under a symbol's fonts, accents and scripts."""
    return name.partition("_{")[0].partition("^")[0].rstrip("}'").rpartition("{")[2]
