"""What prose says about the formula beside it. These are data tables, English first."""

import re
from enum import StrEnum
from functools import lru_cache


class Cue(StrEnum):
    MISTAKE = "quoted mistake"
    EXERCISE = "exercise"
    APPROXIMATION = "approximation"
    ASSERTED = "asserted"  # an exercise states it as true
    ROUNDED = "rounded"
    EXACT = "exact"
    UPDATE = "update rule"
    PREMISE = "premise"  # the words just before it introduce it: let, suppose, where
    PASSING = "passing"  # it holds for a moment only: if, when, at
    CIRCUMSTANCE = "circumstance"  # it marks out the case that its sentence is about
    MENTIONED = "mentioned"  # it is asked about, excluded or given as a criterion, so it need not hold
    CONDITION = "condition"  # the sentence speaks of an equation to satisfy
    UNIVERSAL = "universal"
    REWRITING = "rewriting"
    CONSEQUENCE = "consequence"
    THEREFORE = "therefore"  # nothing but a word of conclusion stands before it
    MANIPULATION = "manipulation"  # it names what was done to the line before
    SOLVING = "solving"
    SOLUTION = "solution"
    SYSTEM = "system"
    GUESS = "guess"
    HOMOGENEOUS = "homogeneous"
    CONSERVED = "conserved"
    SOLVES = "solves"
    AHEAD = "ahead"  # the equation that it solves comes after it
    RESTRICTED = "restricted"  # words that we cannot read limit it to some case
    VARIANT = "variant"  # it is another choice or convention, so earlier equations need not fit it
    SUBJECT = "subject"  # it stands for the thing that it defines, of which the sentence goes on to speak
    UNIT_FOLLOWS = "unit follows"  # the words after it may be a unit that rescales it


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-zäöü\\])(?:{'|'.join(alternatives)})")


# Read from the whole paragraph, the sentence after the formula, and the text that introduces its list.
PARAGRAPH_CUES = {
    Cue.MISTAKE: _any(
        r"mistake|wrong|incorrect|erroneous|fallac|flaw|bogus|nonsens|absurd|contradict|impossib|paradox",
        r"untrue|not (?:true|correct|valid|right|equal|an identity|hold)|n't (?:true|hold|equal)|invalid|typo|misprint",
        r"tempt(?:ed|ing)|na[iï]vely|freshman|(?:find|spot|identify|locate|correct|common|an?y?) (?:the )?errors?\b"
        r"(?! (?:of|bound|term|less|at most|smaller|no |bar|rate|function|estimate|is))",
        r"false\b(?![- ](?:pos|neg|alarm|disc))|student(?:'s (?!t\b)| (?:writ|wrote|claim|say|argu|ha[ds]"
        r"|is ask|submit))",
        r"no (?:real )?solution|inconsistent|counter-?example|never (?:true|write)|do not write|don't write",
        r"is (?:it|this|their|the \w+) (?:true|correct)|falsch|fehler|widerspruch|faux|erreur|誤り|間違|矛盾|错误",
    ),
}
# A sentence that starts so speaks of what came before it, even if it has a formula of its own.
LOOKS_BACK = re.compile(
    r"[ .]*(?:th(?:is|at|ese)|but|however|yet|alas|of course|clearly|unfortunately|here|so|hence|thus|therefore|since"
    r"|which|what|where|something|is|contradict|an? contradict|the (?:\w+ )?(?:error|mistake|flaw|step|line|above)"
    r"|d(?:as|ies)|aber|c'est|mais)"
)
# A sentence that starts so leaves the case that the one before it was about.
LEAVES_CASE = re.compile(
    r"[ .]*(?:otherwise|else|away from|outside|inside|in (?:fact|reality|practice|general|contrast)|on the other hand"
    r"|however|if not|returning|(?:at|on|in) (?:the |an?y? |all |other )?(?:interior|other|later|earlier|general))"
)
# Beside a lone symbol, these give it a new meaning.
RENAMES = re.compile(
    r"(?:let § (?:now )?(?:be|denote)|(?:now|here on|henceforth|hereafter),? § (?:denotes|stands for))"
)
# With one of these, a case is taken up for what follows, and outlasts its sentence.
_TAKEN_UP = r"(?:consider|suppos|assum|let |take |now )"
# Read from the sentence up to the formula, and from notes inside the formula.
SENTENCE_CUES = {
    Cue.EXERCISE: _any(
        r"solve (?:each|the following|these)|(?<!, )(?<!§ )for which|for what|find (?:all|the values?)",
        r"determine (?:whether|if|all)|decide|which of|fill in|check (?:whether|if)|whether|true or",
        r"lösen sie|bestimmen sie",
    ),
    Cue.APPROXIMATION: _any(
        r"approx|(?:first|second|third|lowest|leading|linear|zeroth|next)[- ]order"
        r"(?! (?:linear|diff|ode|eq|part|cond|necessary|phase|reaction|kinetics|system|filter|logic))",
        r"to order|neglect|negligib|ignor|dropp|drop (?:the|all|terms|high)|discard|omit|truncat"
        r"|lineari[sz]|up to (?!the)|roughly|estimat(?:e|ing)\b",
        r"for (?:an? )?(?:slender|thin|shallow|weak|dilute|slow)\b",
        r"(?:sufficiently|all) large|large enough|eventually",
        r"small(?!er|est)|(?:for|at|is|are|very|of) large|in the .{0,30}limit|asymptotic|keeping|retain"
        r"|absorb|näher|vernachlässig|klein|近似|無視",
    ),
    Cue.MENTIONED: re.compile(r"(?:^|[.?!¶]) ?(?:is|does|can) $"),
    Cue.CIRCUMSTANCE: re.compile(
        r"(?:^|[.?!¶]) ?(?:if|when|at|on the|in the [\w -]+ case)\b"
        rf"(?![^.]*{_TAKEN_UP})[^.?!¶]*$"
    ),
    Cue.ASSERTED: _any(r"(?:show|prove|check|verify|recall|note|the fact) that|(?:derive|prove) the|zeigen sie, dass"),
    Cue.ROUNDED: _any(r"significant (?:fig|dig)|nearest|round(?:ed|ing|s)?\b|decimal places|gerundet|truncated"),
    Cue.EXACT: _any(r"exactly|exact (?:value|result|answer)|without rounding"),
    Cue.UPDATE: _any(r"update|iteration|assign|increment|overwrit|each step|pseudo-?code"),
    Cue.CONDITION: _any(
        r"equation|conditions?\b|constraint|requir|demand|subject to|such that|set(?:ting)? .{0,40}(?:zero|equal)",
        r"equat(?:e|ing)|satisf|must|need|want|solv|roots? of|intersect|vanish|stationary|critical|impos|curve|line\b",
        r"gleichung|bedingung|方程式|条件",
    ),
    Cue.UNIVERSAL: _any(r"for (?:all|every|any|each|arbitrary)|arbitrary|in any|identically|für alle|pour tout|任意"),
    Cue.REWRITING: _any(
        r"identit|expan[ds]|simplif|factori[sz]|factoring|rewrit|collect|multiply(?:ing)? out|multiplying,|opens? up",
        r"adding the fractions|combining the fractions",
        r"evaluating|adding up|differentiating|integrating|completing the square|common denominator|decompos|cancel",
        r"formula|the laws? of (?:exp|log)|(?:chain|product|quotient) rule|derivatives|binomial theorem"
        r"|ausmultipl|展開",
    ),
    Cue.MANIPULATION: _any(
        r"(?:divid|multiply|subtract|add|squar)(?:e|es|ing)?\b|rearrang|solving|solve for|substitut|insert|plug",
        r"both sides|quadratic formula|simplif|in terms of|einsetz|umform|umstell|代入|両辺",
    ),
    Cue.SOLVING: _any(r"solv(?:e|ing)|step by step|lösen|解く"),
    Cue.SOLUTION: _any(r"solutions?\b|solved|solves|lösung|の解|一般解"),
    Cue.GUESS: _any(
        r"tr(?:y|ies|ied|ial)\b|guess|ansatz|(?<!are )(?<!'re )(?:(?:look|search)\w* for|seek(?! is))",
        r"of the form|suppos|assum|propos|candidate|versuch|仮定",
    ),
    Cue.HOMOGENEOUS: _any(r"homogene|complementary|transient|unforced|同次|斉次"),
    Cue.CONSERVED: _any(r"first integral|conserved|(?:constant|integral)s? of (?:the )?motion|erhaltungsgr|保存量"),
    Cue.SYSTEM: _any(r"system|simultaneous|equations|連立"),
    Cue.VARIANT: _any(
        r"variant|version|(?:some|other|many) (?:books|authors|texts|people|programs|packages)|conventions?\b",
        r"(?:two|three|four|both|possible|several) (?:\w+ )?(?:cases|outcomes|choices|options)|defaults?\b|otherwise",
        r"^[ ¶]*for (?!example|instance|all|any|every|each|simpl|conven|brevity|this|that)[a-z][a-z' -]{2,30},",
    ),
}
# Read from the last words before the formula.
LEAD_CUES = {
    Cue.PREMISE: re.compile(
        r"(?<![a-z])(?:let(?:ting)?|defin\w+|denote|put(?:ting)?|set(?:ting)?|take|taking|choos\w+|suppos\w+|assum\w+"
        r"|where|(?<!left )(?<!up )with|given|using|use|(?<!to )write|writing"
        r"|substitut\w+|substitution|consider|recall|since|because"
        r"|sei(?:en)?|mit|wobei|setzen|soit|où|avec)(?: (?:that|us|now|also|again|as|by))*[ ,:]*$"
        r"|ここで|ただし|[设令记取] ?$"
    ),
    Cue.PASSING: re.compile(
        r"(?<![a-z])(?:if|when(?:ever)?|at|for|unless|until|near|around|from|between|case|either|on|line|point"
        r"|für|wenn|falls|bei|pour|si)(?: (?:all|any|every|each|some|small|large|real|integers?))*[ ,:(]*$"
        r"|(?:[若当]|如果) ?$"
    ),
    Cue.MENTIONED: re.compile(
        r"(?<![a-z])(?:whether(?: or not)?|(?:to say|saying|true|possible|unclear|unlikely|doubt) that"
        r"|(?:ask|wonder|check|test|see|know)\w* if|do(?:es)? \w+ have|if \w+ had|instead of|rather than"
        r"|unless|except(?: if| when| for| at)?|iff|only (?:if|when)|ob|es sei denn|außer|sauf(?: si)?"
        r"|(?:(?:can)?not|\w+n't|never) (?:\w+ )?(?:assume|have|require|imply|mean|need)(?: that)?"
        r"|(?:reject|rules? out|exclud)[\w ]{0,30}|null hypothesis(?: that| is)?)[ ,:]*$"
    ),
    Cue.CIRCUMSTANCE: re.compile(rf"^(?!.*{_TAKEN_UP})(?:.* )?(?:if|when|whenever|at|for|case|limit)[ ,:(]*$"),
    Cue.SOLVES: re.compile(r"(?:is an? (?:\w+ )?solution (?:of|to)|solves|satisfies)(?: the(?: [\w-]+){0,3})?[ ,:]*$"),
    Cue.THEREFORE: re.compile(
        r"^[ ,.¶]*(?:and |which )?(?:hence|thus|therefore|so|so that|gives|giving|yields|implies|or|i\.e\.|that is"
        r"|whence|from which|it follows that|also|somit|daher|donc|d'où|よって|ゆえに)[ ,:]*$"
    ),
    Cue.CONSEQUENCE: _any(
        r"hence|thus|therefore|so\b|then\b|gives?\b|giving|yield|(?:get|obtain|find|have|arrive at)\b|becomes?|follows",
        r"consequently|accordingly|as a result",
        r"leads? to|reduces to|implies|results? in|or\b|i\.e|that is|also\b|damit|somit|daher|folgt|ergibt"
        r"|donc|よって|より",
    ),
}
# Matched at the start of the words after the formula.
TRAILING_CUES = {
    Cue.AHEAD: re.compile(r"[^§]*\b(?:of|to|solves?|satisf\w+|into)\b[^§,]*§|[^§,]*\bnot?\b"),
    Cue.SUBJECT: re.compile(
        r" ?(?:(?:is|are)(?! true| valid| correct| possible)|ha(?:s|ve)|solves?|satisf\w+|converges?|lies?|an?)\b"
    ),
    Cue.SOLUTION: re.compile(r" ?(?:is|are) [\w -]{0,30}solutions?\b"),
    Cue.RESTRICTED: re.compile(
        r" ?,? ?\(?(?:(?:only )?(?:if|when(?:ever)?|provided|as long as)(?: that)? (?!(?:§|and |[ ,])*(?:[.;)¶]|$))"
        r"|(?:is|does|would|can) ?(?:not?\b|n't)|fails|(?:with|up to) an? (?:\w+ )?error"
        r"|unless|otherwise|mod(?:ulo)?\b|for (?:the|all) (?:\w+ ){1,2}(?:points|ones|case)|in the (?:\w+ )?case)"
    ),
    Cue.UNIT_FOLLOWS: re.compile(
        r" ?(?:%|(?:per ?cent|(?:with )?(?:a )?remainder|rest\b|degrees?|thousand|[mb]illion|cents?|pence"
        r"|(?:kilo|milli|micro|mega|centi|nano)\w+"
        r"|[kmµμnpgc](?:m|g|s|f|h|v|a|w|j|l|hz|pa|ev|n)|hours?|minutes?|bytes?|bits|[kmgt]i?b|[kmb])\b)"
    ),
}

# Under these rules even `1 + 1` has another value.
OTHER_ARITHMETIC = (
    r"modulo|modular arith|characteristic (?:\W*\d|two|§)|finite field|galois|boolean|tropical|semiring"
    r"|cardinal(?:s?\b| arith)|ordinal|p-adic|xor\b|congruen|parity bit|hour clock"
    r"|floating[- ]point|(?:single|double|half|machine|finite)[- ]precision|ieee[- ]?754|machine epsilon"
    r"|(?:legendre|jacobi) symbol|quadratic (?:recipro|residu)|ideals\b|(?:principal|prime|maximal) ideal"
    r"|interval arith|minkowski (?:sum|diff)|representations of the \w+ group|irreducible rep|irreps?\b"
    r"|logic (?:function|gate|circuit|expr)|(?:n?or|n?and) gate|switching (?:circ|alg|func)"
    r"|(?<!even )(?<!odd )(?<!cyclic )permutation|(?:free|symmetric|dihedral) group"
)
# What a document is about. A topic holds from its first mention in a section to the section's end.
TOPICS = {
    "matrices": r"matri(?:x|ces|zen)|行列",
    "operators": r"operators?\b|(?:anti-?)?commut|observable|hamiltonian operator|演算子",
    "intervals": r"intervals?\b",
    "vectors": r"vectors?\b|vektor|ベクトル",
    "complex": r"complex|conjugat|imaginary|komplex|wave ?function|複素",
    "phasor": r"phasor|impedance|admittance|transfer function|fourier|frequency response|imaginary unit",
    "coordinates": r"spacetime|space-time|minkowski|four-v|4-v|metric tensor|coordinates \W*\(?x\^",
    "summation convention": r"summation convention|einstein(?:'s)? (?:sum|conv|not)|(?:repeated|dummy) ind(?:ex|ices)"
    r"|(?:index|suffix|tensor) notation|summenkonvention|縮約",
    "ode": r"differential equation|odes?\b|equations? of motion|initial (?:value|condition)|differentialgl|微分方程式"
    r"|(?:general|particular) solution|dynamical system",
    "pde": r"pdes?\b|partial differential|(?:heat|wave|diffusion|transport|laplace'?s?) equation|separating variables",
    "inner product": r"inner product|skalarprodukt|内積",
    "laplace": r"laplace transform",
    "number base": r"bina(?:ry|ire)|binär|octal|hexadecimal|in base[- ](?!e\b|10\b|ten\b)"
    r"|integer division|division of integers|floor division|remainder of",
    "loose equality": r"up to (?:an? )?(?:\w+ ){0,2}(?:scal|factor|phase|normali|sign\b)|homogeneous coord"
    r"|from (?:one )?line to (?:line|the next|another)|generic (?:positive )?constant",
    "implicit": r"implicit(?:ly| diff)",
    "initial conditions": r"initial(?:ly| value| condition)|from rest|anfangs",
    "degrees": r"(?:\d|§|in) degrees?\b(?! of)",
    "radians": r"radians?\b|bogenma",
    "poisson": r"poisson bracket",
    "pauli": r"pauli(?!(?:.s)?[- ]?(?:excl|princ|prinz|block|villars|verbot|para|press))",
    "spin": r"spin(?:s|ors?)?\b|two-level|bloch",
    "dimension 2": r"(?:two|2)[- ]dimension|from 1 to 2",
    "dimension 3": r"(?:three|3)[- ]dimension|from 1 to 3|dreidimension",
    "dimension 4": r"(?:four|4)[- ](?:spacetime )?dimension|from 0 to 3",
    "basis": r"orthonormal|qubit|computational basis",
    "log base 2": r"log\w* .{0,30}base[- ~]*(?:2|two)\b|base[- ](?:2|two) log|binary logarithm",
    "log base 10": r"log\w* .{0,30}base[- ~]*(?:10|ten)\b|base[- ](?:10|ten) log|common logarithm",
    "log base e": r"natural logarithm",
    "other arithmetic": OTHER_ARITHMETIC,
    "other algebra": (
        rf"{OTHER_ARITHMETIC}|quaternion|octonion|grassmann|clifford|non-?commutative|non-?abelian"
        r"|[a-z]-forms?\b|one-forms?|differential forms?|anticommuting|subgroup|group element"
        r"|(?:be|is|in) (?:an?|any) (?:finite |arbitrary )?(?:group|monoid|semigroup)\b(?! of)"
    ),
    **{name: name for name in ("bessel", "legendre", "hermite", "laguerre", "chebyshev", "lambert", "digamma")},
    **{name: name for name in ("hypergeometric", "exponential integral", "beta function")},
    "gamma function": r"incomplete gamma",
    "elliptic": r"elliptic integral",
}
TOPIC_PATTERNS = {name: _any(pattern) for name, pattern in TOPICS.items()}
# These hold for the rest of the document. Those in PASSING_TOPICS end with their example, item or subsection.
LASTING_TOPICS = frozenset({"summation convention", "log base 2", "log base 10", "pauli", "phasor", "laplace"})
PASSING_TOPICS = frozenset(
    {"other algebra", "other arithmetic", "number base", "loose equality", "degrees", "implicit", "initial conditions"}
)
# In a text on quantum theory, these beside a printed matrix or in a commutator can only be Pauli's matrices.
PAULI_USE = re.compile(r"(?s)[\[{]\s*\\sigma_\{?[xyz123]\}?\s*,|\\sigma_\{?[xyz123].*\\begin\{[pb]matrix\}")
RING = re.compile(
    r"\\[QR]+\s*/\s*\\Z+\b"
    r"|\\mathbb\s*\{?[QR]\}?\s*/\s*\\mathbb|\\mathbb\s*\{?[ZF]\}?\s*(?:_\s*\{?[\dpqnm]|/)|GF\}?\("
)

_LINE_START = r"[\r\n](?:[ \t{*]|\\[a-zA-Z]+)*"
TYPED_HEADING = re.compile(
    _LINE_START
    + r"(?:(?:Problem|Example|Exercise|Question|Aufgabe|Beispiel)[ ~]|Q)\d[\d.]*[.:}*)]"
    + r"|[\r\n]\\[a-zA-Z]+\{\d+\.\d+\}\s*[\r\n]"
    + r"|[\r\n]\s*[\r\n]\s*(?:\\[a-z]+\s*)*(?:\\textbf\{|\{\\bf )\d+[.)]"
    + r"|\b(?:[Aa]nother|[Aa] (?:second|third|further|final|different)|(?:[Tt]he|[Oo]ur) next)\s+(?:example|problem)\b"
)
OR = re.compile(r"[\s,~]*(?:or|oder|ou|または)[\s~]*")
TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
CONDITIONAL_NOTE = re.compile(r"\W*(?:if|when|for|unless|otherwise|falls|für|si)\b")
TYPED_PART = re.compile(_LINE_START + r"\((?:[b-h]|ii+|iv)\)[ ~}]")
EXERCISE_ENVIRONMENT = re.compile(r"(?i).*(question|exercise|problem|quiz|task|aufgabe|homework).*|ex[co]?\*?")
ANSWER_ENVIRONMENT = re.compile(r"(?i).*(solution|answer|hint|l(ö|oe)sung).*|sol\*?")
LIST_ENVIRONMENT = re.compile(r"(?i)(enum|item|descr|compact|inpara|tasks|parts|subparts|choices).*")
FRESH_ENVIRONMENT = re.compile(
    r"(?i).*(example|theorem|lemma|proposition|corollary|proof|beispiel|satz|beweis).*|(thm|lem|prop|cor|eg|exa|pf)\*?"
)


@lru_cache(maxsize=16384)
def find_cues(sentence: str, lead: str) -> frozenset[Cue]:
    found = {cue for cue, pattern in SENTENCE_CUES.items() if pattern.search(sentence)}
    return frozenset(found | {cue for cue, pattern in LEAD_CUES.items() if pattern.search(lead)})


@lru_cache(maxsize=16384)
def paragraph_cues(text: str) -> frozenset[Cue]:
    return frozenset(cue for cue, pattern in PARAGRAPH_CUES.items() if pattern.search(text))


@lru_cache(maxsize=16384)
def plain(prose: str) -> str:
    """Prose in lower case, without markup. A paragraph break becomes `¶`."""
    text = re.sub(r"\\(?:label|index|cite\w*|includegraphics)(?:\[[^\]]*\])?\{[^{}]*\}|(?<=\])\([^()\s]*\)", "", prose)
    text = re.sub(r"(?:\r\n?+|\n)[ \t]*(?:\r\n?+|\n)\s*", "¶", text.replace("¶", " ").replace("§", " "))
    text = re.sub(r"\\(?:eq|c|C|auto)?ref\*?\{[^{}]*\}", "eq", text)
    return re.sub(r"(?:\\[a-zA-Z]+\*?|\\.|[{}\[\]~*_\s])+", " ", text).lower()


@lru_cache(maxsize=16384)
def find_topics(prose: str, names: frozenset[str] = frozenset(TOPICS)) -> frozenset[str]:
    if len(prose) < 3:
        return frozenset()
    text = plain(prose)
    return frozenset(name for name in names if TOPIC_PATTERNS[name].search(text))
