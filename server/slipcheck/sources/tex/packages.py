"""What LaTeX and common packages mean, written as macros over the few commands that the grammar knows.

Commands that end in `@` exist only here: `\\group@` is an unprinted bracket, `\\brace@` is one whose scripts are
only notes, `\\hedge@` marks a formula whose printed form may leave something out, and `\\quantity@` is a number with
a unit.
"""

import re
from collections import ChainMap
from functools import cache

from slipcheck.sources.tex.macros import COMMAND, DEFINERS, PRIMITIVE, Macro, read_definition, read_group

ALIASES = {
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac \ifrac",
    r"\binom": r"\dbinom \tbinom",
    r"\le": r"\leq \leqslant \leqq",
    r"\ge": r"\geq \geqslant \geqq",
    r"\ne": r"\neq",
    "<": r"\lt",
    ">": r"\gt",
    r"\approx": r"\approxeq \thickapprox \fallingdotseq",
    r"\coloneqq": r"\coloneq \triangleq \defeq \eqdef \Coloneqq",
    r"\to": r"\rightarrow \longrightarrow \rarr",
    r"\leftarrow": r"\gets \longleftarrow",
    r"\leftrightarrow": r"\longleftrightarrow",
    r"\implies": r"\Rightarrow \Longrightarrow \leadsto",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \dotso \dotsi \hdots",
    r"\cdot": r"\cdotp \dotproduct \vdot \bullet \centerdot \*",
    r"\times": r"\cross \crossproduct",
    "*": r"\ast",
    r"\top": r"\intercal",
    r"\square": r"\Box",
    r"\dagger": r"\dag",
    "|": r"\vert",
    r"\|": r"\Vert",
    r"\left|": r"\lvert",
    r"\right|": r"\rvert",
    r"\left\|": r"\lVert",
    r"\right\|": r"\rVert",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "(": r"\lparen",
    ")": r"\rparen",
    ":": r"\colon \vcentcolon",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline \widebar",
    r"\vec": r"\overrightarrow \va \vv",
    r"\hbar": r"\hslash",
    r"\mathbf": r"\boldsymbol \bm \pmb \symbf \mathbfit \bold \vb \vectorbold",
    r"\mathcal": r"\mathscr",
    r"\mathbb": r"\mathds \mathbbm \Bbb",
    r"\mathrm": r"\mathup \symup \mathtt",
    r"\text": r"\textrm \textnormal \textup \textsf \texttt \textsc \mbox \hbox",
    r"\textit": r"\emph \textsl",
    r"\rm": r"\tt",
    r"\intertext": r"\shortintertext",
    r"\left": r"\bigl \Bigl \biggl \Biggl \mleft",
    r"\right": r"\bigr \Bigr \biggr \Biggr \mright",
    r"\,": r"\: \; \> \thinspace \medspace \thickspace \enspace \space",
    r"\quad": r"\qquad \hfill",
    r"\\": r"\cr \newline",
    r"\pi": r"\uppi",
    r"\mu": r"\upmu",
    r"\Delta": r"\varDelta \Updelta",
    r"\Gamma": r"\varGamma",
    r"^{\circ}": r"\textdegree",
    "": r"""\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \! \/ \-
        \big \Big \bigg \Bigg \bigm \Bigm \biggm \Biggm \middle \allowbreak \relax \protect \xspace \strut \mathstrut
        \qedhere \qed \hline \centering \small \footnotesize \scriptsize \tiny \large \Large \normalsize \negthinspace
        \negmedspace \negthickspace \nobreak \normalfont \boldmath \unboldmath \it \mit \sf \ensuremath \mathit
        \mathnormal \mathord \mathbin \mathrel \mathopen \mathclose \mathinner \mathclap \mathllap \mathrlap
        \lefteqn \shoveleft \shoveright \$ \euro \pounds \noindent \hfil \IEEEyesnumber \IEEEnonumber \checkmark
        \aftergroup \expandafter \noexpand \begingroup \endgroup \global \long \null \unskip \ignorespaces \vcenter
        \leavevmode \nolinebreak \linebreak \pagebreak \nopagebreak \allowdisplaybreaks \cramped \bigskip \medskip
        \smallskip \empty \LARGE \huge \Huge \upshape \itshape \makeatletter \makeatother \m@th \delimsize""",
    "{": r"\bgroup",
    "}": r"\egroup",
    r"\perp": r"\bot",
}

# One row for each command: its name, its arguments in the letters of xparse, and its meaning.
STANDARD = r"""
\tag {s m} {}
\color {o m} {}
\textcolor {o m m} {{#3}}
\mathcolor {o m m} {{#3}}
\colorbox {m m} {{#2}}
\hspace {s m} {\quad}
\mspace {m} {\,}
\vspace {s m} {}
\vphantom {m} {}
\hphantom {m} {}
\noalign {m} {}
\footnote {o m} {}
\marginpar {o m} {}
\marginnote {o m} {}
\index {m} {}
\cline {m} {}
\smash {o m} {{#2}}
\displaybreak {o} {}
\MoveEqLeft {o} {}
\pause {o} {}
\onslide {d<>} {}
\only {d<> m} {\hedge@{#2}}
\uncover {d<> m} {{#2}}
\visible {d<> m} {{#2}}
\alert {d<> m} {{#2}}
\structure {d<> m} {{#2}}
\raisebox {m o o m} {{#4}}
\scalebox {m o m} {{#3}}
\resizebox {s m m m} {{#4}}
\adjustbox {m m} {{#2}}
\mathmakebox {o o m} {{#3}}
\makebox {o o m} {\text{#3}}
\framebox {o o m} {{#3}}
\fcolorbox {m m m} {{#3}}
\smashoperator {o m} {#2}
\mathlarger {m} {{#1}}
\mathsmaller {m} {{#1}}
\splitfrac {m m} {#1#2}
\splitdfrac {m m} {#1#2}
\rule {o m m} {\hedge@}
\setlength {m m} {}
\addtolength {m m} {}
\addtocounter {m m} {}
\stepcounter {m} {}
\refstepcounter {m} {}
\tikzmark {m} {}
\hyperref {o m} {{#2}}
\class {m m} {{#2}}
\cssId {m m} {{#2}}
\bbox {o m} {{#2}}
\require {m} {}
\boxed {m} {{#1}}
\Aboxed {m} {{#1}}
\answer {o m} {\group@{#2}}
\fbox {m} {{#1}}
\mathchoice {m m m m} {{#1}}
\tcboxmath {o m} {{#2}}
\underbrace {m} {\brace@{#1}}
\overbrace {m} {\brace@{#1}}
\underbracket {o o m} {\brace@{#3}}
\overbracket {o o m} {\brace@{#3}}
\cancel {m} {\struck@{#1}}
\bcancel {m} {\struck@{#1}}
\xcancel {m} {\struck@{#1}}
\cancelto {m m} {\hedge@\group@{#2}}
\stackrel {m m} {\overset{#1}{#2}}
\underset {m m} {\overset{#1}{#2}}
\xlongequal {o m} {\overset{#2}{=}}
\xRightarrow {o m} {\hedge@\implies}
\xrightarrow {o m} {\to}
\substack {m} {#1}
\SI {o m o m} {\quantity@{#2}{#4}}
\qty {o m m} {\quantity@{#2}{#3}}
\si {o m} {\quantity@{}{#2}}
\unit {o m} {\quantity@{}{#2}}
\num {o m} {\quantity@{#2}{}}
\numprint {m} {\quantity@{#1}{}}
\nombre {m} {\quantity@{#1}{}}
\Arrow {o m} {}
\pmatrix {m} {\begin{pmatrix}#1\end{pmatrix}}
\matrix {m} {\begin{matrix}#1\end{matrix}}
\eqalign {m} {\begin{aligned}#1\end{aligned}}
\ang {o m} {{#2}^{\circ}}
\abs {s m} {\left|#2\right|}
\norm {s m} {\left\|#2\right\|}
\ket {s m} {\left|#2\right\rangle}
\bra {s m} {\left\langle#2\right|}
\Ket {m} {\ket{#1}}
\Bra {m} {\bra{#1}}
\braket {s m g} {\langle#2\IfValueT{#3}{|#3}\rangle}
\Braket {m} {\langle#1\rangle}
\dd {o g} {\,\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{{#2}}}
\dv {s o m g} {\derivative@{\mathrm{d}}{\IfValueT{#2}{^{#2}}}{\IfValueT{#4}{#3}}{\IfValueTF{#4}{#4}{#3}}}
\pdv {s o m g g} {\IfValueTF{#5}{\frac{\partial^2{#3}}{\partial#4\partial#5}}
    {\derivative@{\partial}{\IfValueT{#2}{^{#2}}}{\IfValueT{#4}{#3}}{\IfValueTF{#4}{#4}{#3}}}}
\diffp {s o m t/ m o} {\keyed@{\partial}{#2}{#3}{#5}\IfValueT{#6}{\unknown@}}
\derivative@ {m m m m} {\frac{#1#2#3}{#1#4#2}}
"""

WITH_POWERS = "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln"
MORE_WITH_POWERS = "sech csch arccsc arcsec arccot asin acos atan acsc asec acot"
PACKAGES = {
    "physics": r"""
\qty {g g} {\IfValueTF{#2}{\quantity@{#1}{#2}}{\IfValueT{#1}{(#1)}}}
\quantity {} {\qty}
\pqty {m} {(#1)}
\bqty {m} {[#1]}
\Bqty {m} {\{#1\}}
\vqty {m} {\abs{#1}}
\absolutevalue {} {\abs}
\derivative {} {\dv}
\partialderivative {} {\pdv}
\differential {} {\dd}
\eval {s g} {\IfValueTF{#2}{\left.#2\right|}{\unknown@}}
\order {s m} {\mathcal{O}(#2)}
\comm {s m m} {[#2,#3]}
\commutator {} {\comm}
\acomm {s m m} {\{#2,#3\}}
\anticommutator {} {\acomm}
\vu {s m} {\hat{\mathbf{#2}}}
\vb {s m} {\mathbf{#2}}
\va {s m} {\vec{#2}}
\grad {g} {\nabla\IfValueT{#1}{\group@{#1}}}
\gradient {} {\grad}
\div {g} {\nabla\cdot\IfValueT{#1}{\group@{#1}}}
\divergence {} {\div}
\divisionsymbol {} {/}
\curl {g} {\nabla\times\IfValueT{#1}{\group@{#1}}}
\laplacian {g} {\nabla^2\IfValueT{#1}{\group@{#1}}}
\tr {g} {\operatorname{tr}\IfValueT{#1}{(#1)}}
\Tr {} {\tr}
\trace {} {\operatorname{tr}}
\erf {} {\operatorname{erf}}
\rank {} {\operatorname{rank}}
\cp {} {\times}
\pb {s m m} {\{#2,#3\}}
\braket {s m g} {\langle#2|\IfValueTF{#3}{#3}{#2}\rangle}
\ip {} {\braket}
\innerproduct {} {\braket}
\ketbra {s m g} {\ket{#2}\bra{\IfValueTF{#3}{#3}{#2}}}
\dyad {} {\ketbra}
\op {} {\ketbra}
\expval {s m g} {\IfValueTF{#3}{\bra{#3}(#2)\ket{#3}}{\langle#2\rangle}}
\ev {} {\expval}
\mel {s m m m} {\bra{#2}(#3)\ket{#4}}
\matrixel {} {\mel}
\mqty {g d() d[] d||} {\IfValueTF{#4}{\vmqty{#4}}{\pmqty{\IfValueT{#1}{#1}\IfValueT{#2}{#2}\IfValueT{#3}{#3}}}}
\pmqty {m} {\begin{pmatrix}#1\end{pmatrix}}
\bmqty {m} {\pmqty{#1}}
\vmqty {m} {\begin{vmatrix}#1\end{vmatrix}}
\mdet {m} {\vmqty{#1}}
\qq {s m} {\quad\text{#2}\quad}
\qc {} {,\quad}
\qand {} {\qq{and}}
\qor {} {\qq{or}}
\qif {} {\qq{if}}
\qfor {} {\qq{for}}
\Re {g} {\primitive@\Re\IfValueT{#1}{(#1)}}
\Im {g} {\primitive@\Im\IfValueT{#1}{(#1)}}
"""
    # Braces after these are printed as brackets, and an option is a power.
    + "".join(rf"\{name} {{g}} {{\primitive@\{name}\IfValueT{{#1}}{{(#1)}}}}" for name in ("exp", "det", "Pr"))
    + "".join(rf"\{name} {{o d()}} {{\raised@{{\primitive@\{name}}}{{#1}}{{#2}}}}" for name in WITH_POWERS.split())
    + "".join(
        rf"\{name} {{o d()}} {{\raised@{{\operatorname{{{name}}}}}{{#1}}{{#2}}}}" for name in MORE_WITH_POWERS.split()
    )
    + r"\raised@ {m m m} {#1\IfValueTF{#3}{\IfValueT{#2}{^{#2}}(#3)}{\IfValueT{#2}{[#2]}}}",
    "derivative": r"""
\odv {s o m t/ m} {\keyed@{\mathrm{d}}{#2}{#3}{#5}}
\pdv {s o m t/ m} {\keyed@{\partial}{#2}{#3}{#5}}
\odif {s o m} {\,\IfValueTF{#2}{\unknown@}{\mathrm{d}#3}}
""",
    "diffcoeff": r"""
\diff {s o m t/ m o} {\keyed@{\mathrm{d}}{#2}{#3}{#5}\IfValueT{#6}{\unknown@}}
\diffp {s o m t/ m o} {\keyed@{\partial}{#2}{#3}{#5}\IfValueT{#6}{\unknown@}}
\dl {} {\,\mathrm{d}}
""",
    "esdiff": r"""
\diff {s o m m} {\IfBooleanTF{#1}{\unknown@}{\keyed@{\mathrm{d}}{#2}{#3}{#4}}}
\diffp {s o m m} {\IfBooleanTF{#1}{\unknown@}{\keyed@{\partial}{#2}{#3}{#4}}}
""",
    "commath": r"""
\dif {} {\,\mathrm{d}}
\od {o m m} {\dv[\IfValueTF{#1}{#1}{1}]{#2}{#3}}
\pd {o m m} {\pdv[\IfValueTF{#1}{#1}{1}]{#2}{#3}}
\del {o m} {(#2)}
\sbr {o m} {[#2]}
""",
    "units": r"\unit {O{} m} {#1\quantity@{}{#2}} \unitfrac {O{} m m} {#1\quantity@{}{#2/(#3)}}",
    "gensymb": r"\degree {} {^{\circ}}",
    "tensor": r"\tensor {m m} {#1#2} \indices {m} {#1}",
}


@cache
def standard_macros() -> dict[str, Macro]:
    aliases = {name: Macro(name, (), body) for body, names in ALIASES.items() for name in names.split()}
    return aliases | _read_table(STANDARD)


@cache
def package_macros(package: str, options: str = "") -> dict[str, Macro]:
    macros = _read_table(PACKAGES.get(package, ""))
    if package == "physics" and "notrig" in options:
        return {name: macro for name, macro in macros.items() if name[1:] not in f"{WITH_POWERS} exp det Pr".split()}
    return unit_settings(options) if package == "siunitx" else macros


def unit_settings(options: str) -> dict[str, Macro]:
    """With `sticky-per`, siunitx's `\\per` divides by all the units after it, as a slash does."""
    found = re.search(r"sticky-per\s*(=\s*false)?", options)
    return {r"\per": Macro(r"\per", (), rf"{PRIMITIVE}\per" if found[1] else "/")} if found else {}


def read_definitions(text: str, known: dict[str, Macro] | None = None) -> dict[str, Macro]:
    """The macros that a piece of LaTeX defines, with those of the packages that it loads."""
    macros: dict[str, Macro] = {}
    at = 0
    while command := COMMAND.search(text, at):
        at = command.end()
        if command[0] in (r"\usepackage", r"\require") and (names := read_group(text, at)):
            for name in names[0].split(","):
                macros |= package_macros(name.strip())
        elif command[0] in DEFINERS and (found := read_definition(command[0], text, at, ChainMap(macros, known or {}))):
            macros.update((macro.name, macro) for macro in found.macros)
            at = found.end
    return macros


def _read_table(table: str) -> dict[str, Macro]:
    macros, at = {}, 0
    while definition := read_definition(r"\NewDocumentCommand", table, at, {}):
        macros[definition.macros[0].name] = definition.macros[0]
        at = definition.end
    return macros
