"""A class for each new row, with the rules that fired."""

import math
from collections.abc import Iterator

import numpy as np

from kanlp.files.reading import Reading
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.tables.batch import Batch, read_batch
from kanlp.ilp.tables.facts import keys_of
from kanlp.ilp.tables.predictions import Prediction, Reason
from kanlp.ilp.tables.schema import Schema
from kanlp.kernels import Ints
from kanlp.logic import join
from kanlp.logic.clauses import Comparison, Term, Variable, substitute
from kanlp.logic.grid import ground_frame
from kanlp.logic.names import quote, quote_constant
from kanlp.logic.proofs import Proof
from kanlp.logic.prover import Prover
from kanlp.logic.rules import Condition, Rule, head_constants, head_variables, local_variables
from kanlp.logic.sources import Source
from kanlp.logic.store import Store
from kanlp.logic.wording import Wording, for_user

_HEAD = head_variables(2)


def predict_rows(
    book: Rulebook, schema: Schema | None, tables: Source, reading: Reading, why: bool
) -> list[Prediction]:
    batch = read_batch(book, schema, tables, reading, keep_blanks=True)
    wording, choices = Wording(book.vocabulary, book.listing.types), batch.choices
    classes = [option.spelling for option in batch.schema.classes]
    reasons = _reasons(batch, wording, batch.atoms[np.arange(len(choices)), choices])
    proofs = _proofs(batch, wording) if why else {}
    keys = keys_of(batch.schema.tables[0], batch.records)
    return [
        Prediction(
            keys[row] or row + 1,
            classes[choice],
            chances[choice],
            dict(zip(classes, chances, strict=True)),
            (*_default(chances, classes), *reasons[row]),
            tuple(proofs.get(row, ())),
        )
        for row, (choice, chances) in enumerate(zip(choices.tolist(), batch.probabilities.tolist(), strict=True))
    ]


def _default(chances: list[float], classes: list[str]) -> Iterator[Reason]:
    """Why the commonest class was taken, if it was."""
    best = max(chances)
    if not best:
        yield Reason("no rule gives a class, so this is the commonest class in training")
    elif chances.count(best) > 1:
        tied = " and ".join(quote(name) for name, chance in zip(classes, chances, strict=True) if chance == best)
        yield Reason(f"{tied} tie, and this is the commonest of them in training")


def _reasons(batch: Batch, wording: Wording, atoms: Ints) -> list[list[Reason]]:
    """The rules that fire on each atom, the strongest first, and then its exceptions.

    The prover joins once for each atom. A whole table cannot wait for that, so here a rule is joined once for all.
    """
    store = batch.theory.store
    frame = ground_frame(store, atoms)
    reasons: list[list[Reason]] = [[] for _ in atoms]
    for rule in batch.theory.rules(batch.predicate):
        fired = frame.meeting(rule.conditions)[0]
        if not rule.weight or not len(fired):
            continue
        coins = np.ones(len(fired)) * np.prod([frame.counts(c.literals, fired) for c in rule.conditions if c.each], 0)
        told = [c for c in rule.conditions if not _goes_without_saying(c, rule, wording)]
        texts = [_with_values(store, rule, condition, atoms[fired], wording) for condition in told]
        shown = wording.rule(rule)
        for row, tosses, *parts in zip(fired.tolist(), coins.tolist(), *texts, strict=True):
            chance = rule.probability if tosses == 1 and rule.probability else -math.expm1(-rule.weight * tosses)
            text = ", ".join(parts) or "this rule holds for every row"
            reasons[row].append(Reason(text, shown, rule.line, chance, rule.exception))
    for found in reasons:
        found.sort(key=lambda reason: (reason.exception, -(reason.probability or 0)))
    return reasons


def _goes_without_saying(condition: Condition, rule: Rule, wording: Wording) -> bool:
    """Whether it only names the class, or is the guard by which an exception spares known facts."""
    only, *others = condition.literals
    names_class = not others and isinstance(only, Comparison) and only.op == "=" and _HEAD[1] in only.args
    return names_class or not _for_user(condition, rule, wording)


def _for_user(condition: Condition, rule: Rule, wording: Wording) -> tuple[Condition, ...]:
    """The condition less any guard, or nothing. A guard that names the class is known only beside `Y = class`."""
    fixing = tuple(c for c in rule.conditions if head_constants([c]))
    return for_user(rule._replace(conditions=(*fixing, condition)), wording.vocabulary).conditions[len(fixing) :]


def _with_values(store: Store, rule: Rule, condition: Condition, atoms: Ints, wording: Wording) -> list[str]:
    """For each atom, one way in which a condition holds. The variables of a count or a denial stay open."""
    local = local_variables(condition.literals, rule.head) if condition.is_plain else []
    values = atoms
    if local:
        values = np.column_stack([atoms, join.groundings(store, condition.literals, local, _HEAD, atoms, most=1)[1]])
    # No name is printed with a control character, so those can stand for braces while the names' own are doubled.
    slots: dict[Variable, Term] = {v: Variable(f"\1{index}\2") for index, v in enumerate([*_HEAD, *local])}
    (said,) = _for_user(condition, rule, wording)
    text = wording.condition(said._replace(literals=tuple(substitute(x, slots) for x in said.literals)))
    template = text.translate(str.maketrans({"{": "{{", "}": "}}", "\1": "{", "\2": "}"}))
    shown = {code: quote_constant(store.names[code]) for code in np.unique(values).tolist()}
    return [template.format(*map(shown.get, row)) for row in values.tolist()]


def _proofs(batch: Batch, wording: Wording) -> dict[int, list[Proof]]:
    proved = Prover(batch.theory, wording).proofs(batch.predicate, batch.atoms.reshape(-1, 2))
    order = np.argsort(-batch.probabilities, axis=1, kind="stable")
    places = order + order.shape[1] * np.arange(len(order))[:, None]
    return {row: [proved[p] for p in own if proved[p].rules] for row, own in enumerate(places.tolist())}
