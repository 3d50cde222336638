"""A rule as a user types it, or copies it from `show`."""

from kanlp.errors import KanlpError
from kanlp.ilp.rulebook import Rulebook
from kanlp.logic.clauses import Atom, Clause, Literal, Negation, Term, Variable, atoms_of, substitute, variables
from kanlp.logic.goals import parse_rule
from kanlp.logic.resolve import Known, note_variables, resolve_literals
from kanlp.logic.rules import Condition, Rule, head_variables, renamed, with_name
from kanlp.logic.unfold import Beyond, unfold


def read_rule(text: str, book: Rulebook) -> Rule:
    """Its body reads known facts, and it counts once for each head, as a learned rule does."""
    vocabulary, store = book.vocabulary, book.theory([]).store
    claim, plain, counts = parse_rule(text, Known(vocabulary, store))

    def stored(literal: Literal) -> Literal:
        if any(atom.name in book.listing.types for atom in atoms_of([literal])):
            return literal
        (resolved,) = resolve_literals([literal], vocabulary, store)
        return with_name(resolved, lambda predicate: vocabulary.stored[predicate])

    (head,), exception = atoms_of(resolve_literals([claim], vocabulary, store)), isinstance(claim, Negation)
    body, counts = (
        list(map(stored, plain)),
        [count._replace(literals=tuple(map(stored, count.literals))) for count in counts],
    )
    note_variables([head, *body, *(x for count in counts for x in count.literals)], vocabulary, store)
    groups = [variables(body), *(variables(count.literals) for count in counts)]
    bound = variables(x for x in [*body, *(x for c in counts if c.low for x in c.literals)] if isinstance(x, Atom))
    for variable in variables([head]):
        if variable not in bound and not exception:
            raise KanlpError(f"{variable.name} is in the head, but no literal of the body gives it a value.")
    for variable in variables(x for x in body if not isinstance(x, Atom)):
        if variable not in (*bound, *head.args) and not variable.name.startswith("_#"):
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
