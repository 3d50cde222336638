"""Write the learner's findings as the text of `rules.pl`."""

from collections.abc import Mapping, Sequence

from kanlp.files.terminal import visible
from kanlp.ilp.background import with_predicates
from kanlp.ilp.bodies import Origin
from kanlp.ilp.findings import Finding
from kanlp.ilp.listing import Listing, Note
from kanlp.ilp.types import Types, type_clauses
from kanlp.logic.clauses import Atom, Clause, Predicate, atoms_of
from kanlp.logic.fold import Folder
from kanlp.logic.labels import Labels
from kanlp.logic.printer import clause_text
from kanlp.logic.rules import Rule, head_of, reads, with_names
from kanlp.logic.vocabulary import Vocabulary, unused_name

# By whether the program is crisp.
PREFACES = {
    False: """\
% A probabilistic logic program in ProbLog. This file is the model: edit it, and the answers change.
% Facts are stored under the names that start with known_, and a known fact has probability 1.
% Any other atom has (1 - prod(1 - p)) * prod(1 - q), over the rules p and exceptions q that fire.
% A numbered helper holds a rule's body, so that the rule counts once however many ways it holds.""",
    True: "% A logic program. This file is the model: edit it, and the answers change.",
}


def compose(
    findings: Mapping[Predicate, Sequence[Finding]],
    vocabulary: Vocabulary,
    crisp: bool,
    types: Types,
    definitions: Sequence[Clause] = (),
) -> Listing:
    """All come in the user's names, and bodies read what the vocabulary stores.

    The vocabulary has every predicate with findings. A defined one that it lacks is a helper.
    """
    listing, lines, taken = Listing(), PREFACES[crisp].splitlines(), vocabulary.program_names()
    read = {predicate for own in findings.values() for finding in own for predicate in reads(finding.rule)}
    read.update(atom.predicate for clause in definitions for atom in atoms_of(clause.body))
    defined = dict.fromkeys(clause.head.name for clause in definitions)
    helpers = {name: unused_name(name, taken) for name in defined if name not in vocabulary.entries}
    type_names = {name: unused_name(name, taken) for name in types.positions if (name, 1) in read}
    listing.helpers, listing.types = list(helpers.values()), list(type_names.values())
    listing.background = [name for name in defined if name not in helpers]

    def name_of(predicate: Predicate) -> str:
        name = predicate[0]
        return type_names.get(name) or helpers.get(name) or vocabulary.entries[name].stored

    for user, entry in vocabulary.entries.items():
        own = findings.get((user, entry.arity), [])
        start = len(lines)
        if entry.stored != entry.name:
            head = head_of(entry.name, entry.arity)
            lines += ["", clause_text(Clause(head, (Atom(entry.stored, head.args),)))]
        rules = [with_names(finding.rule, entry.name, name_of) for finding in own]
        folder = Folder(rules, entry.stored, taken)
        for finding, rule in zip(own, rules, strict=True):
            lines += ["", _comment(finding), *_legend(rule, vocabulary.labels), *map(clause_text, folder.clauses(rule))]
            listing.notes[len(lines)] = Note(str(finding.origin), finding.record)
        listing.helpers += folder.names
        listing.sections[user] = start, len(lines)
    start = len(lines)
    for number, clause in enumerate(definitions):
        if not number or clause.head.name != definitions[number - 1].head.name:
            lines += ["", f"% {Origin.BACKGROUND}"]
        lines.append(clause_text(with_predicates(clause, name_of)))
        listing.notes[len(lines)] = Note(str(Origin.BACKGROUND), None)
    for name in type_names:
        lines += ["", "% a type: these argument positions share their names"]
        for clause in type_clauses(name, types.defining(name)):
            lines.append(clause_text(with_predicates(clause, name_of)))
    # Where rules read the results of others, none can be parsed alone.
    unstored = (p for p, own in findings.items() if own and name_of(p) == vocabulary.entries[p[0]].name)
    if crisp or any(predicate in read or predicate[0] in defined for predicate in unstored):
        start, listing.sections = 0, {}
    listing.shared = start, len(lines)
    listing.text = "\n".join(lines) + "\n"
    return listing


def _legend(rule: Rule, labels: Labels) -> list[str]:
    """Clauses hold ids, so a comment says what those in a rule stand for."""
    ids = {term: None for c in rule.conditions for x in c.literals for term in x.args if term in labels.given}
    return [f"% {visible(str(name))} is {visible(labels.given[str(name)])}" for name in ids]


def _comment(finding: Finding) -> str:
    rule, origin, record = finding
    if record is None:
        return f"% {origin}"
    things = {1: "names", 2: "pairs"}.get(len(rule.head.args), "cases")
    facts = record.facts(rule.exception)
    verb = "the head holds" if rule.exception else "holds"
    return (
        f"% {origin}: {verb} for {facts:,} of the {record.fits:,} {things} it fits{', by a sample' * record.estimated}"
    )
