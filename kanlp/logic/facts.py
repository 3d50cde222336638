"""Facts from files and from memory, gathered by predicate."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kanlp import limits
from kanlp.errors import KanlpError, place
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.logic.clauses import Atom
from kanlp.logic.prolog_reader import Prolog, Statement
from kanlp.logic.readers import Fact
from kanlp.logic.sources import Source, opened
from kanlp.logic.uncertain import Chances, merged, probability_name, probability_rows
from kanlp.logic.vocabulary import arguments

# Beyond this many facts a program wrote them, and looking for slips in every name would slow the reading.
_TYPED_BY_HAND = 20_000


@dataclass(frozen=True)
class Facts:
    """Each predicate's argument tuples, in the order read. A fact that was given twice is here twice."""

    relations: dict[str, list[tuple[str, ...]]]
    # Where each predicate's first fact stands, for later messages.
    places: dict[str, str]

    def __len__(self) -> int:
        return sum(map(len, self.relations.values()))

    @property
    def arities(self) -> dict[str, int]:
        return {name: len(rows[0]) for name, rows in self.relations.items() if rows}


#: A predicate's arity, and the place that shows it.
Use = tuple[int, str]


class Gathered(NamedTuple):
    facts: Facts
    chances: Chances
    rules: list[Statement]
    directives: list[Statement]
    #: Of each predicate with facts, certain or not.
    uses: dict[str, Use]


def read_facts(sources: Source, reading: Reading | None = None) -> Facts:
    """The facts of a file, folder, frame, graph or mapping of relations, or of any mix, tuples and atoms too."""
    gathered = gather(sources, reading or Reading())
    for rule in gathered.rules:
        raise rule.fault(
            "this is a rule, and only facts are read here. Put it in the background that the model learns from, "
            "or write out the facts that follow from it."
        )
    return gathered.facts


def gather(sources: Source, reading: Reading) -> Gathered:
    """All that some sources state. `0.8::smokes(ann)` gives the fact `smokes_probability(ann, 0.8)`."""
    relations: dict[str, list[tuple[str, ...]]] = {}
    uses: dict[str, Use] = {}
    uncertain: list[tuple[str, Atom, float]] = []
    rules: list[Statement] = []
    directives: list[Statement] = []
    for source, facts in opened(sources, reading, "facts"):
        filled = add_facts(relations, uses, source, facts)
        if isinstance(facts, Prolog):
            for fact in facts.negatives:
                raise KanlpError(
                    f"{place(source, fact.line)}: neg(...) is a negative example, not a fact. "
                    "Give it among the examples, or remove it: what is not stated counts as false."
                )
            add_facts({}, uses, source, (fact for fact, _ in facts.uncertain))
            uncertain += [(place(source, line), Atom(name, args), p) for (name, args, line), p in facts.uncertain]
            rules += facts.rules
            directives += facts.directives
            filled = filled or bool(facts.rules or facts.uncertain)
        if not filled:
            raise KanlpError(f"{source}: {'it' if source.endswith(' facts') else 'the file'} has no facts.")
    chances = merged(uncertain, relations)
    first_places = {atom.name: where for where, atom, _ in reversed(uncertain)}
    for name, atoms in chances.items():
        arity, valued, where = uses[name][0], probability_name(name), first_places[name]
        if valued in uses:
            raise KanlpError(
                f"{where}: the probabilities of {name!r} become facts of {valued!r}, "
                f"but that name is in use at {uses[valued][1]}. Rename one of the two."
            )
        relations[valued], uses[valued] = probability_rows(atoms, relations.get(name, [])), (arity + 1, where)
    gathered = Facts(relations, {name: uses[name][1] for name in relations})
    _note_lookalikes(gathered)
    return Gathered(gathered, chances, rules, directives, uses)


def add_facts(
    relations: dict[str, list[tuple[str, ...]]], uses: dict[str, Use], source: str, facts: Iterable[Fact]
) -> bool:
    """Add facts to their relations, each of one arity. Returns whether there were any."""
    name = None
    spellings: dict[str, str] = {}  # A name is held once, however many facts it stands in.
    for name, args, line in facts:
        rows = relations.get(name)
        if rows is None or len(args) != len(rows[0]):
            use = len(args), place(source, line)
            if len(args) > limits.ARITY:
                raise KanlpError(f"{use[1]}: {name!r} has over {limits.ARITY} arguments, which is the limit.")
            if uses.setdefault(name, use)[0] != len(args):
                raise arity_fault(name, use, uses[name])
            rows = relations[name] = []
        rows.append(tuple(map(spellings.setdefault, args, args)))
    return name is not None


def arity_fault(name: str, here: Use, first: Use) -> KanlpError:
    return KanlpError(
        f"{here[1]}: {name!r} has arity {here[0]} here, but {first[0]} at {first[1]}. "
        "Give each arity a name of its own."
    )


def _note_lookalikes(facts: Facts) -> None:
    """Point out names that may be one name typed in two ways. They are never merged."""
    typed = facts.relations.values() if len(facts) <= _TYPED_BY_HAND else ()
    for names in (facts.relations, dict.fromkeys(name for rows in typed for row in rows for name in row)):
        first: dict[str, str] = {}
        pairs = [
            (known, name)
            for name in names
            if (known := first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name
        ]
        if pairs:
            more = f", as are {len(pairs) - 1} more pairs like them" if len(pairs) > 1 else ""
            note(f"{pairs[0][0]!r} and {pairs[0][1]!r} are two names{more}. If they mean one thing, spell them alike.")


def check_arities(facts: Facts, arities: Mapping[str, int]) -> None:
    """Refuse facts that use a known predicate with another number of arguments."""
    for name, arity in facts.arities.items():
        if arities.get(name, arity) != arity:
            raise KanlpError(f"{facts.places[name]}: {name!r} takes {arguments(arities[name])}, not {arity}.")
