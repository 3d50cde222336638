"""Read and check all that `learn` is given."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.ilp.background import Background, constants_of
from kanlp.ilp.bodies import Origin
from kanlp.ilp.findings import Finding
from kanlp.ilp.naming import Names, read_names, with_ids, without_names
from kanlp.ilp.prior import Prior, PriorSource, prior_of, read_prior
from kanlp.ilp.steering import Steering
from kanlp.ilp.types import Types
from kanlp.logic.clauses import Clause, Predicate
from kanlp.logic.facts import Source, check_arities, read_facts
from kanlp.logic.labels import Labels
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import arguments


@dataclass(frozen=True)
class Inputs:
    """All in the user's names."""

    #: The stated facts, and a code for each name in a given clause. Nothing derived is here.
    facts: Store
    targets: list[Predicate]
    steering: Steering
    types: Types
    #: None unless names were given.
    labels: Labels | None = None
    #: The validation facts alone, with the codes of `facts` and any further names.
    valid: Store | None = None


def read_inputs(
    facts: Source,
    targets: str | Iterable[str],
    reading: Reading,
    *,
    valid: Source | None = None,
    names: Names | None = None,
    prior: PriorSource | None = None,
    bar: str | Iterable[str] = (),
) -> Inputs:
    given = read_facts(facts, reading)
    given = given if names is None else without_names(given, names)
    if not given.relations:
        raise KanlpError("There are no facts to learn from.")
    store = Store().with_facts(given.relations)
    ids = ChainMap(store.codes, given.arities)
    labels = Labels(None if names is None else read_names(names, ids, Reading(encoding=reading.encoding)), store.codes)
    predicates = _targets(_ids(targets, given.arities, labels), given.arities)
    inputs = steered(store, predicates, prior=prior, bar=bar, labels=labels, encoding=reading.encoding)
    held = None
    if valid is not None:
        validation = with_ids(read_facts(valid, reading), labels, store.codes, given.arities)
        check_arities(validation, given.arities)
        held = Store(inputs.facts.names).with_facts(validation.relations)
    return replace(inputs, labels=None if names is None else labels, valid=held)


def steered(
    facts: Store,
    targets: list[Predicate],
    *,
    definitions: Sequence[Clause] = (),
    prior: PriorSource | None = None,
    bar: str | Iterable[str] = (),
    labels: Labels | None = None,
    encoding: str | None = None,
) -> Inputs:
    """Join facts with the clauses and bars that steer learning.

    `definitions` are checked background clauses. Those of a target are kept as rules, like the prior's.
    """
    arities = dict(facts.relations.keys())
    own = [clause for clause in definitions if clause.head.predicate in targets]
    stated = prior_of(definitions, "the background", arities, targets) if own else Prior(definitions=[*definitions])
    facts = facts.with_facts(stated.facts, constants_of(definitions)) if definitions else facts
    given = Prior()
    if prior is not None:
        known = arities | Background(definitions).arities
        given = read_prior(prior, known, targets, facts.names, encoding)
        facts = facts.with_facts(given.facts, given.constants)
    kept: dict[Predicate, list[Finding]] = {}
    for origin, source in ((Origin.BACKGROUND, stated), (Origin.PRIOR, given)):
        for predicate, rules in source.rules.items():
            # An earlier model carries the background that is now given again.
            said = {finding.rule._replace(line=None) for finding in kept.setdefault(predicate, [])}
            kept[predicate] += [Finding(r, origin, None) for r in rules if r._replace(line=None) not in said]
    again = {clause._replace(line=None) for clause in stated.definitions}
    background = Background(
        [*stated.definitions, *(c for c in given.definitions if c._replace(line=None) not in again)],
        frozenset(kept.keys() - facts.relations.keys() - set(targets)),
    )
    arities |= background.arities | dict([*kept, *targets])
    barred = [(name, _arity(name, arities, "bar")) for name in _ids(bar, arities, labels or Labels())]
    if uncertain := sorted(name for name, _ in background.uncertain - background.helpers):
        note(f"No learned rule reads what is uncertain: {listed(uncertain)}.")
    closed = frozenset(background.through(barred) | background.uncertain | background.helpers)
    steering, types = Steering(kept, background, closed).typed(facts)
    return Inputs(facts, targets, steering, types)


def _ids(asked: str | Iterable[str], arities: Mapping[str, int], labels: Labels) -> list[str]:
    names = [asked] if isinstance(asked, str) else asked
    return [name if name in arities else labels.id_of(name, arities) or name for name in names]


def _arity(name: str, arities: Mapping[str, int], purpose: str) -> int:
    if name not in arities:
        raise KanlpError(f"The facts have no predicate {name!r} to {purpose}.{near_match(name, arities)}")
    return arities[name]


def _targets(names: list[str], arities: dict[str, int]) -> list[Predicate]:
    for name in names:
        if _arity(name, arities, "learn") not in (1, 2):
            raise KanlpError(
                f"{name!r} takes {arguments(arities[name])}. Only a predicate of one or two can be learned."
            )
    targets = sorted((name, arities[name]) for name in set(names or arities) if arities[name] in (1, 2))
    if not targets:
        raise KanlpError("The facts have no predicate of one or two arguments to learn.")
    return targets
