"""Check the validation examples before the search, so that a slip in them does not cost its result."""

from collections.abc import Iterator

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import listed, quiet
from kanlp.files.reading import Reading
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.naming import with_ids
from kanlp.ilp.tables.batch import check_labelled
from kanlp.logic.clauses import Atom
from kanlp.logic.examples import read_examples
from kanlp.logic.facts import Facts, check_arities
from kanlp.logic.labels import Labels
from kanlp.logic.sources import Source


def checked(valid: Source, inputs: Inputs, reading: Reading) -> Source:
    """What to give to `evaluate` later. Examples of other predicates than the targets are left out."""
    if inputs.schema:
        tables = list(valid) if isinstance(valid, Iterator) else valid
        with quiet():
            check_labelled(inputs.schema, tables, reading)
        return tables
    arities = dict(inputs.targets)
    examples = read_examples(valid, reading, list(arities), arities)
    atoms = {}
    for label, relations in (("pos", examples.positive), ("neg", examples.negative)):
        side = with_ids(Facts(relations, examples.places), inputs.labels or Labels(), inputs.facts.codes, arities)
        check_arities(side, arities)
        atoms[label] = [Atom(name, row) for name in arities for row in side.relations.get(name, ())]
    if not any(atoms.values()):
        name = next(iter(examples.places), "")
        raise KanlpError(
            f"{examples.places.get(name, 'valid')}: no validation example is about {listed(list(arities))}."
            f"{near_match(name, arities)}"
        )
    return atoms
