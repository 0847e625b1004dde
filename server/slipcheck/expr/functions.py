"""The known functions: one row each, with its names, its implementations and its domain."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    """`derivative` and `formula` are LaTeX. The last argument is `x`, and those before it are `n`, `m` and `k`.

    A row has either a `formula` in terms of other rows, or a name in python-flint and one in mpmath. A row with
    neither is called in a way of its own by `numeric/library_calls.py`, or is evaluated by the evaluator itself.
    """

    name: str
    forms: str = ""  # other names in print
    flint: str = ""
    mpmath: str = ""
    sympy: str = ""
    derivative: str = ""
    formula: str = ""
    arity: int = 1  # 0 for any number
    kinked: bool = False  # it has a corner, jump or branch point, so both sides of that must be sampled
    integers: bool = False  # its arguments are integers unless stated otherwise
    inverse: str = ""  # what a superscript -1 means
    rival: str = ""  # the row that other authors mean by the same name
    topic: str = ""  # with which a text says that it means this row and not its rival


def _usual(name: str, derivative: str = "", forms: str = "", kinked: bool = False, inverse: str = "") -> Function:
    return Function(name, forms, name, name, name, derivative, kinked=kinked, inverse=inverse)


def _op(name: str, arguments: str = "x") -> str:
    return rf"\operatorname{{{name}}}({arguments})"


def _neighbours(name: str, sign: str) -> str:
    return rf"\frac12 ({_op(name, 'n-1,x')} {sign} {_op(name, 'n+1,x')})"


UNIT = r"\mathrm{i}"
FRESNEL_PHASE = r"(\frac{\pi x^2}{2})"
SINE_TAIL, COSINE_TAIL = (rf"(\frac12 - {_op(name)})" for name in ("fresnels", "fresnelc"))

ROWS = (
    _usual("exp", r"\exp(x)"),
    Function("ln", "Log Ln", "log", "log", "log", "1/x", kinked=True),
    Function("logarithm", formula=r"\frac{\ln x}{\ln n}", arity=2),
    Function("lg", formula=r"\frac{\ln x}{\ln 10}", rival="lb", topic="log base 10"),
    Function("lb", "ld", formula=r"\frac{\ln x}{\ln 2}", topic="log base 2"),
    _usual("sqrt", r"\frac{1}{2\sqrt{x}}", kinked=True),
    _usual("sin", r"\cos x", "sen", inverse="asin"),
    _usual("cos", r"-\sin x", inverse="acos"),
    _usual("tan", r"\sec^2 x", "tg", inverse="atan"),
    _usual("cot", r"-\csc^2 x", "ctg cotg cotan", inverse="acot"),
    _usual("sec", r"\sec x\tan x", inverse="asec"),
    _usual("csc", r"-\csc x\cot x", "cosec", inverse="acsc"),
    _usual("sinh", r"\cosh x", "sh", inverse="asinh"),
    _usual("cosh", r"\sinh x", "ch", inverse="acosh"),
    _usual("tanh", r"\frac{1}{\cosh^2 x}", inverse="atanh"),
    _usual("coth", r"-\frac{1}{\sinh^2 x}", inverse="acoth"),
    Function("sech", formula=r"\frac{1}{\cosh x}", inverse="asech"),
    Function("csch", "cosech", formula=r"\frac{1}{\sinh x}", inverse="acsch"),
    _usual("asin", r"\frac{1}{\sqrt{1-x^2}}", "arcsin", kinked=True),
    _usual("acos", r"-\frac{1}{\sqrt{1-x^2}}", "arccos", kinked=True),
    _usual("atan", r"\frac{1}{1+x^2}", "arctan arctg", kinked=True),
    Function("acot", "arccot", formula=r"\frac\pi2 - \arctan x", rival="oddacot"),
    Function("oddacot", formula=r"\arctan\frac1x", topic="odd arccot"),
    Function("asec", "arcsec", formula=r"\arccos\frac1x", rival="thirdasec"),
    Function("acsc", "arccsc", formula=r"\arcsin\frac1x", rival="thirdacsc"),
    # Some calculus books put the values for negative arguments in the third quadrant.
    Function("thirdasec", formula=rf"\pi - {_op('sign')}\cdot(\pi - \arccos\frac1x)"),
    Function("thirdacsc", formula=rf"\frac\pi2 - {_op('sign')}\cdot(\frac\pi2 - \arcsin\frac1x)"),
    _usual("asinh", r"\frac{1}{\sqrt{1+x^2}}", "arcsinh arsinh"),
    _usual("acosh", r"\frac{1}{\sqrt{x-1}\sqrt{x+1}}", "arccosh arcosh", kinked=True),
    _usual("atanh", r"\frac{1}{1-x^2}", "arctanh artanh", kinked=True),
    Function("acoth", "arccoth arcoth", formula=_op("atanh", "1/x")),
    Function("asech", "arcsech arsech", formula=_op("acosh", "1/x")),
    Function("acsch", "arccsch arcsch", formula=_op("asinh", "1/x")),
    Function("abs", sympy="Abs", derivative=r"\frac{x}{|x|}", kinked=True),
    Function("sign", "sgn", "sgn", "sign", "sign", "0", kinked=True),
    # The first argument of the delta is the order of its derivative. One that no theory takes out is any function.
    Function("heaviside", "Heaviside", derivative=_op("dirac", "0,x"), formula=rf"\frac{{1 + {_op('sign')}}}{{2}}"),
    Function("dirac", derivative=_op("dirac", "n+1,x"), formula=r"\delta(n,x)", arity=2),
    Function("floor", sympy="floor", derivative="0", kinked=True),
    Function("ceiling", sympy="ceiling", derivative="0", kinked=True),
    Function("max", sympy="Max", arity=0, kinked=True),
    Function("min", sympy="Min", arity=0, kinked=True),
    Function("gcd", sympy="gcd", arity=0, integers=True),
    Function("lcm", sympy="lcm", arity=0, integers=True),
    Function("powermod", arity=3, integers=True),
    Function("conjugate", sympy="conjugate"),
    Function("re", r"Re \mathfrakR", sympy="re"),
    Function("im", r"Im \mathfrakI", sympy="im"),
    Function("arg", "Arg ph", "arg", "arg", "arg", kinked=True),
    Function("factorial", sympy="factorial", integers=True),
    Function("doublefactorial", sympy="factorial2", integers=True),
    Function("binomial", sympy="binomial", arity=2, integers=True),
    Function("det"),
    Function("trace", "tr Tr Sp"),
    Function("transpose"),
    Function("adjoint"),
    Function("norm"),
    Function("diag", arity=0),
    _usual("gamma", _op("gamma") + _op("digamma")),
    Function("rgamma", "", "rgamma", "rgamma", "", "-" + _op("rgamma") + _op("digamma")),
    Function("beta", formula=r"\frac{\Gamma(n)\Gamma(x)}{\Gamma(n+x)}", arity=2),
    _usual("digamma", _op("polygamma", "1,x")),
    Function("polygamma", "", "polygamma", "psi", "polygamma", _op("polygamma", "n+1,x"), arity=2),
    Function("uppergamma", "", "gamma_upper", "gammainc", "uppergamma", r"-x^{n-1}\exp(-x)", arity=2),
    Function("lowergamma", formula=r"\Gamma(n) - " + _op("uppergamma", "n,x"), arity=2),
    _usual("zeta", _op("zetaderivative", "1,x")),
    Function("zetaderivative", derivative=_op("zetaderivative", "n+1,x"), arity=2),
    Function("hurwitz", derivative="-n" + _op("hurwitz", "n+1,x"), arity=2),
    _usual("erf", r"\frac{2}{\sqrt\pi}\exp(-x^2)", "Erf"),
    _usual("erfc", r"-\frac{2}{\sqrt\pi}\exp(-x^2)", "Erfc"),
    _usual("erfi", r"\frac{2}{\sqrt\pi}\exp(x^2)"),
    Function("Ei", "", "ei", "ei", "Ei", r"\frac{\exp(x)}{x}"),
    Function("expint", "", "expint", "expint", "expint", "-" + _op("expint", "n-1,x"), arity=2),
    Function("Si", "", "si", "si", "Si", r"\frac{\sin x}{x}"),
    Function("Ci", "", "ci", "ci", "Ci", r"\frac{\cos x}{x}"),
    Function("Shi", "", "shi", "shi", "Shi", r"\frac{\sinh x}{x}"),
    Function("Chi", "", "chi", "chi", "Chi", r"\frac{\cosh x}{x}"),
    _usual("li", r"\frac{1}{\ln x}"),
    Function("besselj", "", "bessel_j", "besselj", "besselj", _neighbours("besselj", "-"), arity=2),
    Function("bessely", "", "bessel_y", "bessely", "bessely", _neighbours("bessely", "-"), arity=2),
    Function("besseli", "", "bessel_i", "besseli", "besseli", _neighbours("besseli", "+"), arity=2),
    Function("besselk", "", "bessel_k", "besselk", "besselk", "-" + _neighbours("besselk", "+"), arity=2),
    Function("hankelone", formula=rf"{_op('besselj', 'n,x')} + {UNIT}{_op('bessely', 'n,x')}", arity=2),
    Function("hankeltwo", formula=rf"{_op('besselj', 'n,x')} - {UNIT}{_op('bessely', 'n,x')}", arity=2),
    Function("sphericalj", formula=r"\frac{\sqrt\pi}{\sqrt{2x}}" + _op("besselj", r"n+\frac12,x"), arity=2),
    Function("sphericaly", formula=r"\frac{\sqrt\pi}{\sqrt{2x}}" + _op("bessely", r"n+\frac12,x"), arity=2),
    Function("Ai", "", "airy_ai", "airyai", "airyai", _op("airyaiprime")),
    Function("Bi", "", "airy_bi", "airybi", "airybi", _op("airybiprime")),
    Function("airyaiprime", sympy="airyaiprime", derivative="x" + _op("Ai")),
    Function("airybiprime", sympy="airybiprime", derivative="x" + _op("Bi")),
    Function(
        "legendre",
        flint="legendre_p",
        mpmath="legendre",
        sympy="legendre",
        derivative=r"\frac12 n\cdot(n+1)" + _op("gauss", r"1-n,n+2,2,\frac{1-x}{2}"),
        arity=2,
    ),
    Function(
        "hermite",
        "",
        "hermite_h",
        "hermite",
        "hermite",
        "2n" + _op("hermite", "n-1,x"),
        arity=2,
        rival="He",
        topic="physicists",
    ),
    Function("He", formula=r"2^{-n/2}" + _op("hermite", r"n,\frac{x}{\sqrt{2}}"), arity=2, topic="probabilists"),
    Function("laguerre", formula=_op("kummer", "-n,1,x"), arity=2, rival="wholelaguerre"),
    Function("wholelaguerre", formula="n!" + _op("kummer", "-n,1,x"), arity=2),
    Function("chebyshevt", "", "chebyshev_t", "chebyt", "chebyshevt", "n" + _op("chebyshevu", "n-1,x"), arity=2),
    Function(
        "chebyshevu",
        flint="chebyshev_u",
        mpmath="chebyu",
        sympy="chebyshevu",
        derivative=rf"\frac{{(n+1){_op('chebyshevt', 'n+1,x')} - x{_op('chebyshevu', 'n,x')}}}{{x^2-1}}",
        arity=2,
    ),
    Function("lambertw", "", "lambertw", "lambertw", "LambertW", rf"\frac{{1}}{{x + \exp({_op('lambertw')})}}"),
    Function("polylog", "Li", "polylog", "polylog", "polylog", rf"\frac{{{_op('polylog', 'n-1,x')}}}{{x}}", arity=2),
    Function(
        "ellipk",
        flint="elliptic_k",
        mpmath="ellipk",
        sympy="elliptic_k",
        derivative=rf"\frac{{{_op('ellipe')} - (1-x){_op('ellipk')}}}{{2x\cdot(1-x)}}",
    ),
    Function("ellipe", "", "elliptic_e", "ellipe", "elliptic_e", rf"\frac{{{_op('ellipe')} - {_op('ellipk')}}}{{2x}}"),
    Function("kummer", "", "hypgeom_1f1", "hyp1f1", "", r"\frac{n}{m}" + _op("kummer", "n+1,m+1,x"), arity=3),
    Function("gauss", "", "hypgeom_2f1", "hyp2f1", "", r"\frac{nm}{k}" + _op("gauss", "n+1,m+1,k+1,x"), arity=4),
    Function("limitkummer", "", "hypgeom_0f1", "hyp0f1", "", r"\frac1n" + _op("limitkummer", "n+1,x"), arity=2),
    Function("tricomi", "", "hypgeom_u", "hyperu", "", "-n" + _op("tricomi", "n+1,m+1,x"), arity=3),
    Function("olverkummer", formula=_op("kummer", "n,m,x") + r"/\Gamma(m)", arity=3),
    Function("olvergauss", formula=_op("gauss", "n,m,k,x") + r"/\Gamma(k)", arity=4),
    # The number of upper parameters, the upper and the lower ones, and the argument.
    Function("pFq", arity=0),
    # The period of a continued fraction, and then its numerators and denominators in turn.
    Function("continuedfraction", arity=0),
    Function("plainsinc", "", "sinc", "sinc", "sinc", rf"\frac{{\cos x - {_op('plainsinc')}}}{{x}}"),
    Function("sinc", formula=_op("plainsinc"), rival="normalsinc"),
    Function("normalsinc", formula=_op("plainsinc", r"\pi x"), topic="normalized sinc"),
    Function("gd", formula=r"2\arctan(\tanh\frac{x}{2})", inverse="arcgd"),
    Function("arcgd", formula="2" + _op("atanh", r"\tan\frac{x}{2}")),
    Function("rising", derivative=rf"{_op('rising', 'n,x')}({_op('digamma', 'x+n')} - {_op('digamma')})", arity=2),
    Function("harmonicnumber", formula=f"{_op('digamma', 'x+1')} - {_op('digamma', '1')}"),
    Function("barnesg", flint="barnes_g", mpmath="barnesg"),
    Function("bernoullipoly", sympy="bernoulli", derivative="n" + _op("bernoullipoly", "n-1,x"), arity=2),
    Function("bernoullinumber", formula=_op("bernoullipoly", "x,0"), rival="plusbernoulli"),
    Function("plusbernoulli", formula=_op("bernoullipoly", "x,1")),
    Function(
        "eulerpoly",
        formula=rf"\frac{{2}}{{n+1}}({_op('bernoullipoly', 'n+1,x')} - 2^{{n+1}}{_op('bernoullipoly', 'n+1,x/2')})",
        arity=2,
    ),
    Function("eulernumber", formula="2^x" + _op("eulerpoly", "x,1/2")),
    Function("lowershare", formula=_op("lowergamma", "n,x") + r"/\Gamma(n)", arity=2),
    Function("uppershare", formula=_op("uppergamma", "n,x") + r"/\Gamma(n)", arity=2),
    Function("lowerbeta", formula=r"\frac{n^m}{m}" + _op("gauss", "m,1-x,m+1,n"), arity=3),
    Function("betashare", formula=f"{_op('lowerbeta', 'n,m,x')}/{_op('beta', 'm,x')}", arity=3),
    Function("Ein", derivative=r"\frac{1 - \exp(-x)}{x}"),
    Function("Cin", derivative=r"\frac{1 - \cos x}{x}"),
    Function("si", formula=_op("Si") + r" - \frac\pi2"),
    Function("sinef", formula=rf"{_op('Ci')}\sin x - {_op('si')}\cos x"),
    Function("sineg", formula=rf"-{_op('Ci')}\cos x - {_op('si')}\sin x"),
    Function("fresnels", "", "fresnel_s", "fresnels", "fresnels", rf"\sin{FRESNEL_PHASE}"),
    Function("fresnelc", "", "fresnel_c", "fresnelc", "fresnelc", rf"\cos{FRESNEL_PHASE}"),
    Function("fresneltail", formula=rf"{COSINE_TAIL} + {UNIT}\cdot{SINE_TAIL}"),
    Function("fresnelf", formula=rf"{SINE_TAIL}\cos{FRESNEL_PHASE} - {COSINE_TAIL}\sin{FRESNEL_PHASE}"),
    Function("fresnelg", formula=rf"{COSINE_TAIL}\cos{FRESNEL_PHASE} + {SINE_TAIL}\sin{FRESNEL_PHASE}"),
    Function("dawson", formula=r"\frac{\sqrt\pi}{2}\exp(-x^2)" + _op("erfi")),
    Function("faddeeva", formula=r"\exp(-x^2)" + _op("erfc", f"-{UNIT}x")),
    Function(
        "goodwin",
        formula=rf"\sqrt\pi{_op('dawson')} + \exp(-x^2)\cdot"
        rf"(\frac{{{_op('digamma', '1')} + {_op('Ein', '-x^2')}}}{{2}} - \ln x)",
    ),
    Function("repeatederfc", formula=r"\frac{2}{\sqrt\pi}\exp(-x^2)" + _op("hermite", "-n-1,x"), arity=2),
    Function("lambertbranch", derivative=rf"\frac{{1}}{{x + \exp({_op('lambertbranch', 'n,x')})}}", arity=2),
    Function("genlaguerre", formula=rf"\frac{{{_op('rising', 'n,m+1')}}}{{n!}}" + _op("kummer", "-n,m+1,x"), arity=3),
    Function(
        "gegenbauer", "", "gegenbauer_c", "gegenbauer", "gegenbauer", "2m" + _op("gegenbauer", "n-1,m+1,x"), arity=3
    ),
    Function(
        "jacobipoly",
        "",
        "jacobi_p",
        "jacobi",
        "jacobi",
        r"\frac{n+m+k+1}{2}" + _op("jacobipoly", "n-1,m+1,k+1,x"),
        arity=4,
    ),
)
FUNCTIONS = {row.name: row for row in ROWS}
# In running mathematics these are an element and a unit.
BY_FORM = {form: row for row in ROWS for form in (row.name, *row.forms.split()) if form not in ("He", "lb")}
PARAMETERS = ("n", "m", "k")
TRIGONOMETRIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})

# These letters are functions unless the text gives them another meaning. Any other needs support.
LETTER_FUNCTIONS = {r"\Gamma": "gamma", r"\zeta": "zeta"}
