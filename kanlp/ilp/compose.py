"""Write the learner's findings as the text of `rules.pl`."""

from kanlp.ilp.findings import Finding
from kanlp.ilp.listing import Listing, Note
from kanlp.ilp.search import Outcome
from kanlp.logic.clauses import Atom, Clause, Predicate, Variable
from kanlp.logic.fold import Folder
from kanlp.logic.labels import Labels
from kanlp.logic.names import visible
from kanlp.logic.printer import clause_text
from kanlp.logic.rules import Rule, X, head_of, reads, with_names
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


def compose(outcome: Outcome, vocabulary: Vocabulary) -> Listing:
    listing, lines, taken = Listing(), PREFACES[outcome.crisp].splitlines(), vocabulary.program_names()
    read = {name for findings in outcome.findings.values() for finding in findings for name, _ in reads(finding.rule)}
    types = {name: unused_name(name, taken) for name in outcome.types.positions if name in read}
    listing.types = list(types.values())

    def name_of(predicate: Predicate) -> str:
        return types.get(predicate[0]) or vocabulary.entries[predicate[0]].stored

    for user, entry in vocabulary.entries.items():
        findings = outcome.findings.get((user, entry.arity), [])
        start = len(lines)
        if entry.stored != entry.name:
            head = head_of(entry.name, entry.arity)
            lines += ["", clause_text(Clause(head, (Atom(entry.stored, head.args),)))]
        rules = [with_names(finding.rule, entry.name, name_of) for finding in findings]
        folder = Folder(rules, entry.stored, taken)
        for finding, rule in zip(findings, rules, strict=True):
            lines += ["", _comment(finding), *_legend(rule, vocabulary.labels), *map(clause_text, folder.clauses(rule))]
            listing.notes[len(lines)] = Note(str(finding.origin), finding.record)
        listing.helpers += folder.names
        listing.sections[user] = start, len(lines)
    start = len(lines)
    for name, written in types.items():
        lines += ["", "% a type: these argument positions share their names"]
        for predicate, position in outcome.types.positions[name]:
            args = tuple(X if i == position else Variable(f"_#{i}") for i in range(predicate[1]))
            lines.append(clause_text(Clause(Atom(written, (X,)), (Atom(name_of(predicate), args),))))
    # Crisp rules read one another, so none can be parsed alone.
    listing.shared = (0 if outcome.crisp else start), len(lines)
    if outcome.crisp:
        listing.sections = {}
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
    things = "pairs" if len(rule.head.args) == 2 else "names"
    facts = record.fits - record.support if rule.exception else record.support
    verb = "the head holds" if rule.exception else "holds"
    return f"% {origin}: {verb} for {facts:,} of the {record.fits:,} {things} it fits"
