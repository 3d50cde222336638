"""Rate a rule that a user types, or copies from `show`."""

from dataclasses import replace

from kanlp.errors import KanlpError
from kanlp.ilp.dropped import Drop, Filter, reason, verdict
from kanlp.ilp.reports import ShownRule
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.show import EDITED, Shower, shown_rule
from kanlp.ilp.storage import Contents
from kanlp.logic.clauses import Atom, Clause, Literal, Negation, Term, Variable, atoms_of, substitute, variables
from kanlp.logic.goals import parse_rule
from kanlp.logic.resolve import Known, note_variables, resolve_literals
from kanlp.logic.rules import Condition, Rule, head_variables, renamed, with_name
from kanlp.logic.unfold import Beyond, unfold


def rate_rule(book: Rulebook, text: str, learned: Rulebook, contents: Contents) -> ShownRule:
    """Its counts, with what would become of it as the verdict."""
    rule = _read_rule(text, book)
    name = book.vocabulary.user_name(rule.head.predicate)
    stored = book.vocabulary.stored[rule.head.predicate], len(rule.head.args)
    shower = Shower(book, [name], learned, contents)
    if (record := shower.recount.record(rule, stored)) is None:
        raise KanlpError(
            "it cannot be scored: its head has no facts of one or two arguments, or its join is too large."
        )
    shown = shown_rule(shower.wording, rule, EDITED._replace(record=record), shower.legends)
    base, facts, fits = shower.recount.base_rate(stored), record.facts(rule.exception), record.fits
    if not fits:
        said = "It fits no case."
    elif not base:
        said = "No example is positive."
    else:
        said = f"A case that it fits is a fact {facts / fits / base:,.3g} times as often as any other."
    if same := next((other for other in shower.rules(name) if other.rule == shown.rule), None):
        return replace(same, verdict=f"{said} It is in the program, on line {same.line}.")
    if not rule.exception:
        soundness = contents.summary.settings["soundness"]
        bar = base if soundness is None else soundness
        drop = Drop(verdict(facts, fits, bar), facts, fits, bar=bar)
        if drop.filter is Filter.WEIGHING:
            said += f" It passes the filters, and would add {fits - facts:,} answers."
        else:
            said += f" The {drop.filter} filter would drop it: {reason(drop)}."
    return replace(shown, probability=None, verdict=said)


def _read_rule(text: str, book: Rulebook) -> Rule:
    """Its body reads known facts, and it counts once for each head, as a learned rule does."""
    vocabulary, store = book.vocabulary, book.theory([]).store
    claim, plain, counts = parse_rule(text, Known(vocabulary, store))

    def stored(literal: Literal) -> Literal:
        if any(atom.name in book.listing.types for atom in atoms_of([literal])):
            return literal
        (resolved,) = resolve_literals([literal], vocabulary, store)
        return with_name(resolved, lambda predicate: vocabulary.stored[predicate])

    (head,), exception = atoms_of(resolve_literals([claim], vocabulary, store)), isinstance(claim, Negation)
    body = list(map(stored, plain))
    counts = [count._replace(literals=tuple(map(stored, count.literals))) for count in counts]
    note_variables([head, *body, *(x for count in counts for x in count.literals)], vocabulary, store)
    groups = [variables(body), *(variables(count.literals) for count in counts)]
    bound = variables(x for x in [*body, *(x for c in counts if c.low for x in c.literals)] if isinstance(x, Atom))
    for variable in variables([head]):
        if variable not in bound and not exception:
            raise KanlpError(f"{variable.name} is in the head, but no literal of the body gives it a value.")
    for variable in variables(x for x in body if not isinstance(x, Atom)):
        if variable not in (*bound, *head.args) and not variable.is_anonymous:
            raise KanlpError(f"{variable.name} is only tested, so nothing says what it can be.")
    for variable in (v for group in groups for v in group if v not in head.args and sum(v in g for g in groups) > 1):
        raise KanlpError(
            f"a count shares only the head's variables with the rest of the rule, and not {variable.name}."
        )
    try:
        rule = unfold(Clause(head, tuple(body), exception=exception), lambda predicate: None)
    except Beyond as beyond:
        raise KanlpError(f"it cannot be scored, since {beyond}.") from None
    names: dict[Variable, Term] = {v: Variable(f"#{v.name}") for group in groups for v in group}
    names |= {t: v for t, v in zip(head.args, head_variables(len(head.args)), strict=True) if isinstance(t, Variable)}
    counted = (Condition(renamed([substitute(x, names) for x in c.literals], rule.head), c.low, c.high) for c in counts)
    return rule._replace(conditions=(*counted, *rule.conditions))
