"""The expectations that cite a differential equation: `solves` and `conserved under`."""

from dataclasses import replace

from slipcheck.checks.demands import (
    doubt_about,
    first_unmet,
    met,
    quoted,
    residual,
    try_demand,
    undecided,
    unknown_functions,
    unmet,
)
from slipcheck.checks.expectations.subject import Subject, equations_in
from slipcheck.checks.expectations.symmetry import written_out
from slipcheck.checks.solutions import differential
from slipcheck.checks.solutions.differential import Equation
from slipcheck.checks.solutions.proposals import Proposal
from slipcheck.document.account import Account
from slipcheck.document.step import Sides, try_reading
from slipcheck.evidence import Evidence, remark
from slipcheck.expr import tree
from slipcheck.expr.errors import UndecidedError
from slipcheck.expr.facts import Fact, Facts, head_name, symbols_behind
from slipcheck.expr.tree import Kind, Node
from slipcheck.expr.vocabulary import core_letter
from slipcheck.numeric.evaluate import Budget
from slipcheck.parse.links import Link
from slipcheck.read.readings import Lexicon

# Letters that usually stand for a position or a velocity, and so cannot be taken as constant unasked.
STATES = frozenset({*"xyzvp", r"\theta"})
# In an equation these are more often parameters, but outside it they too may move.
MOVING = STATES | {"r", "u", r"\phi", r"\varphi", r"\omega"}


def cited_facts(account: Account, labels: list[str], lexicon: Lexicon) -> list[Fact]:
    """Each link under the labels, read as part of a differential equation. Raises UndecidedError."""
    lexicon = replace(lexicon, topics=lexicon.topics | {"ode", "pde"})
    found = []
    for label in labels:
        item, formula = next((at, own) for at, own in account.formulas.items() if label in own.labels)
        links = formula.links if len(formula.labels) == 1 else _row_of(formula.links, label)
        for link in (link for link in links if link.sign == "=" and link.joint != "note"):
            if (sides := try_reading((link.left, link.right), lexicon)) is None:
                raise UndecidedError(f"cannot read the equation labelled `{label}`")
            found.append(Fact("=", sides[0], sides[1], age=item))
    return found


def _row_of(links: tuple[Link, ...], label: str) -> list[Link]:
    chains = {link.chain for link in links if link.label == label}
    for link in links:
        if link.joint in ("beside", "system") and not link.label and link.chain - 1 in chains:
            chains.add(link.chain)
    return [link for link in links if link.chain in chains]


def _equations(stated: list[Fact], sought: frozenset[str]) -> list[Equation]:
    marked = [differential.marks_as_derivatives(fact, sought) for fact in stated]
    found = differential.read_equations(marked, sought)
    # In `F = m\ddot x = -kx` the first link only names the force.
    links = [own for own in found if not any(own.is_definition and own.fact.right == later.left for later in stated)]
    if not links:
        raise UndecidedError("the label is not that of a differential equation that we can read")
    return links


def solves(
    node: Node, facts: Facts, account: Account, subject: Subject, stated: list[Fact], budget: Budget
) -> Evidence:
    name = head_name(subject.head) if subject.head else ""
    equations = _equations(stated, frozenset({name, tree.base_name(name)}))
    proposal = _proposal((subject.head or tree.ZERO, node), facts, equations, _formulas(account, subject, facts))
    if (
        proposal.unknown
        and not proposal.subscript
        and (proposal.sides[0].kind == Kind.CALL or len(proposal.variables) == 1)
    ):
        conditions = tuple(fact for fact in stated if differential.is_condition(fact, proposal.unknowns))
        fitted = replace(proposal, conditions=conditions)
        proposal = proposal if fitted.constants else fitted
    demand, trial = first_unmet(proposal.demands(proposal.sides), budget)
    if trial.agrees:
        parts = (*(own.fact for own in proposal.equations), *proposal.conditions)
        return met(remark("solves-all", ", ".join(map(quoted, parts[:4]))), trial)
    if trial.comparison and (unknown := unknown_functions(trial) - proposal.unknowns):
        return undecided(remark("unknown-function", min(unknown)), template=f"let {min(unknown)}(x) = ...")
    if doubt := doubt_about(trial, budget):
        return undecided(doubt)
    missing, new = proposal.parameters - proposal.symbols, proposal.constants & proposal.sides[1].free
    if missing and (new := frozenset(filter(lambda own: not own[0].isupper() and own[0] != "c", new))):
        return undecided(remark("unknown-relation", min(new), min(missing)), template=f"let {min(new)} = ...")
    name, left = "does-not-meet" if demand.source in proposal.conditions else "does-not-solve", residual(trial, budget)
    return unmet(remark(name, quoted(demand.source), remark("residual", left)), trial, "not-a-solution")


def _formulas(account: Account, subject: Subject, facts: Facts) -> dict[str, Fact]:
    """The formulas that may give a system's other unknowns: earlier ones, and those beside the subject."""
    own = [judged for judged in equations_in(account, subject.item) if judged.step.link.position == 0]
    beside = [Fact("=", judged.sides[0], judged.sides[1]) for judged in own if judged.sides]
    return {fact.name: fact for fact in (*facts.definitions, *beside) if Kind.DERIVATIVE not in fact.right.kinds}


def _proposal(sides: Sides, facts: Facts, equations: list[Equation], formulas: dict[str, Fact]) -> Proposal:
    unknowns = frozenset().union(*(own.unknowns for own in equations))
    name = head_name(sides[0])
    unknown = next((own for own in (name, tree.base_name(name)) if own in unknowns), "")
    variables = {variable for own in equations for variable in own.variables}
    if unknowns & (sides[1].free if unknown else sides[0].free | sides[1].free):
        if len(variables) > 1 or sum(own.order(n) for own in equations for n in own.unknowns) > len(equations):
            raise UndecidedError("an implicit solution is checked only for ordinary equations of first order")
        return Proposal(sides, equations, differential.facts_beside(facts, equations))
    if not unknown and len(unknowns) > 1:
        raise UndecidedError(f"cannot tell which of {', '.join(f'`{own}`' for own in sorted(unknowns))} it gives")
    unknown = unknown or min(unknowns)
    if missing := sorted(unknowns - {unknown} - formulas.keys()):
        raise UndecidedError(f"the system also needs a formula for `{missing[0]}`")
    variable = differential.variable_of(sides, equations[0])
    equations = [own.in_variable(variable) for own in equations]
    partners = tuple(formulas[own] for own in sorted(unknowns - {unknown}))
    return Proposal(sides, equations, differential.facts_beside(facts, equations, [name]), unknown, partners)


def conserved_under(node: Node, facts: Facts, stated: list[Fact], budget: Budget) -> Evidence:
    equations = _equations(stated, frozenset(name.rstrip("'") for name in node.free) - {"t"})
    # After `v = \dot x`, an equation for `v` moves `x` too.
    linking = [fact for fact in facts.definitions if any(fact.name in own.unknowns for own in equations)]
    equations += [own for own in differential.read_equations(linking, frozenset()) if own.is_definition]
    equations = [own.in_variable("t" if "t" in node.free else equations[0].variables[0]) for own in equations]
    variables = {variable for own in equations for variable in own.variables}
    if len(variables) > 1:
        raise UndecidedError("conservation is checked only under ordinary differential equations")
    unknowns = frozenset().union(*(own.unknowns for own in equations))
    facts = differential.facts_beside(facts, equations)
    quantity = differential.marks_as_derivatives(Fact("=", written_out(node, facts), tree.ZERO), unknowns).left
    if quantity.free.isdisjoint(unknowns):
        raise UndecidedError(f"the formula does not contain `{min(unknowns)}`")
    trial = try_demand(differential.constancy(quantity, equations, facts), budget)
    names = tuple(quoted(own.fact) for own in equations[:3])
    if trial.agrees:
        return met(remark("conserved", names), trial)
    parameters = symbols_behind(facts, frozenset().union(*(own.parameters for own in equations)))
    others = quantity.free - unknowns - variables - facts.symbols.named("constant")
    loose = {name for name in others if core_letter(name) in (STATES if name in parameters else MOVING)}
    loose -= {name for name in loose if name.endswith("_{0}")}
    if trial.comparison and (open_names := loose | (unknown_functions(trial) - unknowns)):
        name = min(open_names)
        return undecided(remark("unknown-motion", name), template=f"let {name} = ...")
    if len(equations) < len(unknowns):
        return undecided(remark("few-equations"))
    if doubt := doubt_about(trial, budget):
        return undecided(doubt)
    return unmet(remark("not-conserved", names, residual(trial, budget)), trial)
