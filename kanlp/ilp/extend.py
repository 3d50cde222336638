"""Add facts to a learned program, read as its background was."""

from dataclasses import replace

from kanlp.errors import KanlpError
from kanlp.ilp.bodies import Origin
from kanlp.ilp.listing import Note
from kanlp.ilp.storage import Contents
from kanlp.logic.clauses import Atom, Clause
from kanlp.logic.facts import Facts
from kanlp.logic.printer import clause_text
from kanlp.logic.uncertain import chances_of, either, probability_name, probability_rows, with_probabilities


def uncertain_names(contents: Contents) -> list[str]:
    """The predicates that had probabilistic facts in the background."""
    arities = {name: entry.arity for name, entry in contents.vocabulary.entries.items()}
    return with_probabilities(contents.listing.background, arities)


def extended(contents: Contents, given: Facts) -> Contents:
    """An atom of an uncertain predicate keeps one row for its probability, and gets a clause for each new one."""
    entries, store = contents.vocabulary.entries, contents.facts
    stored = {_stored(contents, name, given): rows for name, rows in given.relations.items()}
    clauses = []
    for name in uncertain_names(contents):
        valued = entries[probability_name(name)]
        predicate, certain = (valued.stored, valued.arity), given.relations.get(name, [])
        stated = chances_of(stored.get(valued.stored, []))
        if not (stated or certain):
            continue
        chances = chances_of(map(store.decode, store.rows(predicate)))
        for args, probability in stated.items():
            if not 0 <= probability <= 1:
                raise KanlpError(f"{given.places[probability_name(name)]}: a probability lies between 0 and 1.")
            before = chances.get(args)
            chances[args] = either({probability, probability if before is None else before})
            if chances[args] != before:
                clauses.append(Clause(Atom(entries[name].stored, args), (), probability))
        stored[valued.stored] = probability_rows(chances, certain)
        store = store.with_relations({predicate: store.rows(predicate)[:0]})
    contents = contents._replace(facts=store.with_facts(stored))
    return _with_background(contents, clauses) if clauses else contents


def _stored(contents: Contents, name: str, given: Facts) -> str:
    entries = contents.vocabulary.entries
    try:
        for certain in (other for other in entries if probability_name(other) == name and name not in entries):
            raise KanlpError(
                f"{certain!r} had no probabilities when the model was learned, so its rules cannot use one. "
                "State the fact plainly, or learn again with it in the background."
            )
        return contents.vocabulary.entry(name, len(given.relations[name][0])).stored
    except KanlpError as error:
        raise KanlpError(f"{given.places[name]}: {error}") from None


def _with_background(contents: Contents, clauses: list[Clause]) -> Contents:
    """The text as learned gets the clauses too, so that they do not count as an edit."""
    listing = contents.listing
    added = "\n".join(["", f"% {Origin.BACKGROUND}", *map(clause_text, clauses), ""])
    end = (listing.text + added).count("\n")
    notes = dict.fromkeys(range(end - len(clauses) + 1, end + 1), Note(str(Origin.BACKGROUND), None))
    listing = replace(listing, text=listing.text + added, shared=(listing.shared[0], end), notes=listing.notes | notes)
    return contents._replace(listing=listing, text=contents.text + added)
