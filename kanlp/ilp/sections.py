"""A program's sections of the HTML report."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.terminal import visible
from kanlp.ilp.bodies import THRESHOLDS, Body, Shape
from kanlp.ilp.fixed import steps_of
from kanlp.ilp.reports import VISIBLE, Matrix, ShownRule, Summary
from kanlp.ilp.rulebook import Rulebook
from kanlp.logic.clauses import Atom, atoms_of
from kanlp.logic.printer import plain_text
from kanlp.logic.results import Answer
from kanlp.logic.rules import Rule, head_of, reads
from kanlp.logic.unfold import Beyond
from kanlp.logic.wording import Wording, for_user
from kanlp.sections import Section, counts, overview, table

if TYPE_CHECKING:
    from kanlp.ilp.program import Program

CURVES = 8  # For each predicate.
CONDITIONS = 16  # Of a rule matrix: those that some row relies on most.
#: New facts are shown in all, are sought for at most so many predicates, and from so many subjects in all.
NEW_FACTS, NEW_TARGETS, SUBJECTS = 300, 50, 10_000
_RULE_FIELDS = "english", "rule", "probability", "precision", "support", "exception", "cases"


def program_sections(program: "Program", book: Rulebook, of_table: bool) -> Iterator[Section]:
    shown = {name: own for name in book.vocabulary.entries if (own := program.show(name))}
    wording, summary = Wording(book.vocabulary, book.listing.types), program.summary
    rules = {name: list(_rules(book, wording, name)) for name in shown}

    def label(name: str) -> str:
        return visible(book.vocabulary.labels(name))

    every = [rule for own in shown.values() for rule in own]
    yield _overview(summary, every, book.edited)
    if summary.held_out and not book.edited:
        yield _quality(summary)
    if every:
        yield Section(
            "Rules",
            "Capital letters stand for any names. Strength is the chance that a rule gives its conclusion, or the "
            "share that an exception takes away. The last columns say how often it holds where it fits, and in how "
            "many cases it holds. A counter-example fits the rule but is not known to be true.",
            "rules",
            [{"target": label(name)} | {f: getattr(r, f) for f in _RULE_FIELDS} for name in shown for r in shown[name]],
        )
    if not of_table:
        yield from _new_facts(program, book, wording)
    if links := _links(book, rules, {rule.line: rule for rule in every}):
        about = (
            "Conclusions on the right draw on the facts on the left. Wider lines explain more. Red ones are exceptions."
        )
        yield Section(
            "What depends on what", about, "graph", [x | {k: label(x[k]) for k in ("from", "to")} for x in links]
        )
    if groups := [
        {"target": wording.sentence([own[0].head]), "curves": found}
        for own in rules.values()
        if (found := _curves(own, wording))
    ]:
        about = (
            "The program is also a small network, a KAN, with one curve for each pattern of facts. A curve shows what "
            "the pattern gives to a conclusion, or takes away, by the number of ways in which it holds."
        )
        yield Section("Curves", about, "curves", groups)
    if matrices := list(_matrices(program.matrices(), label)):
        about = (
            "While learning, each numbered column was one trial rule. Dark cells are the conditions that it came to "
            f"rely on, of which the strongest {CONDITIONS} are listed. Only trials that proved useful became rules."
        )
        yield Section("Rule matrix", about, "matrices", matrices)


def _overview(summary: Summary, rules: Sequence[ShownRule], edited: bool) -> Section:
    exceptions = sum(rule.exception for rule in rules)
    tiles = counts(rule=len(rules) - exceptions, exception=exceptions, fact=summary.facts)
    figures = {label: text for label, text in (tiles | {"entities": f"{summary.names:,}"}).items() if text != "0"}
    if edited:
        return overview(figures, "The rules have been edited since they were learned, so they are untested.")
    if summary.held_out:
        figures["hidden facts ranked first"] = f"{summary.held_out.program['both'].hits_at_1:.0%}"
    elif summary.training:
        figures["right on its training examples"] = f"{1 - summary.training.mistakes / summary.training.examples:.0%}"
    return overview(figures, summary)


def _quality(summary: Summary) -> Section:
    assert summary.held_out is not None
    rankers = {"These rules": summary.held_out.program, "Guessing the most popular": summary.held_out.popularity}
    both = {name: metrics["both"] for name, metrics in rankers.items()}
    return table(
        "How well it predicts",
        f"{summary.held_out.facts:,} facts were hidden while the rules were learned. For each, one name was blanked "
        "out, and all names were ranked for the gap. MRR is the mean of 1 / rank, so 1 is perfect.",
        ["", "ranked first", "in the first 3", "in the first 10", "MRR"],
        ([n, *(f"{s:.0%}" for s in (m.hits_at_1, m.hits_at_3, m.hits_at_10)), f"{m.mrr:.3f}"] for n, m in both.items()),
    )


def _rules(book: Rulebook, wording: Wording, name: str) -> Iterator[Rule]:
    theory, entry = book.theory([name]), book.vocabulary.entries[name]
    for clause in theory.clauses.get((entry.name, entry.arity), []):
        with suppress(Beyond):
            if clause.body and not wording.restates_facts(rule := theory.unfolded(clause)):
                yield rule


def _links(book: Rulebook, rules: dict[str, list[Rule]], shown: dict[int | None, ShownRule]) -> list[dict[str, Any]]:
    """The strongest first. A link weighs as the facts that its rules explain, and an exception's as a small part."""
    found: dict[tuple[str, str, bool], list[float]] = defaultdict(list)
    for name, own in rules.items():
        for rule in own:
            record = shown.get(rule.line)
            facts = 1 if rule.exception or record is None else record.support or 1
            for source in _sources(book, rule):
                found[source, name, rule.exception].append(facts * (rule.probability or 1))
    links = [
        {"from": source, "to": name, "exception": exception, "rules": len(weights), "weight": sum(weights)}
        for (source, name, exception), weights in sorted(found.items())
    ]
    return sorted(links, key=lambda link: -link["weight"])


def _sources(book: Rulebook, rule: Rule) -> set[str]:
    """The user's predicates that a rule reads. A unary rule on a type alone reads those that make the type."""
    read = reads(for_user(rule, book.vocabulary))
    if len(rule.head.args) == 1 and all(name in book.listing.types for name, _ in read):
        theory = book.theory([])
        own = (atom.predicate for p in read for clause in theory.clauses.get(p, []) for atom in atoms_of(clause.body))
        return set(map(book.vocabulary.user_name, own)) - {book.vocabulary.user_name(rule.head.predicate)}
    return {name for name, _ in read}.intersection(book.vocabulary.entries)


def _curves(rules: Sequence[Rule], wording: Wording) -> list[dict[str, Any]]:
    edges: dict[tuple[Body, bool], dict[int, float]] = defaultdict(dict)
    for rule in (rule for rule in rules if rule.weight < math.inf):
        for (body, level, exception), height in steps_of(rule).items():
            edges[body, exception][level] = edges[body, exception].get(level, 0) + height
    curves = []
    # Those with several steps say the most.
    for (body, exception), heights in sorted(edges.items(), key=lambda edge: len(edge[1]) == 1)[:CURVES]:
        ways = np.array([0, *THRESHOLDS])
        levels = np.where((ways > 0) | (body.shape is Shape.FALLING), body.levels(ways), 0)
        values = [-math.expm1(-sum(h for step, h in heights.items() if step <= level)) for level in levels.tolist()]
        end = int(np.flatnonzero(np.diff(values)).max(initial=0)) + 2
        ticks = (
            ["no", "yes"]
            if end == 2 and body.shape is Shape.FIXED
            else [*map(str, ways[: end - 1]), f"{ways[end - 1]}+"]
        )
        first, *rest = body.conditions
        counted = first if body.shape is Shape.FIXED else first._replace(low=1, high=None)
        pattern = "; where ".join(map(wording.condition_sentence, (counted, *rest)))
        pattern = f"{'Whether' if ticks[0] == 'no' else 'In how many ways'} {pattern}"
        curves.append({"body": pattern, "exception": exception, "steps": list(zip(ticks, values, strict=False))})
    return curves


def _matrices(matrices: Sequence[Matrix], label: Callable[[str], str]) -> Iterator[dict[str, Any]]:
    seen = Counter[str]()
    for matrix in matrices:
        strengths = matrix.values.max(axis=0, initial=0)
        if used := sorted(c for c in np.argsort(-strengths, kind="stable")[:CONDITIONS] if strengths[c] >= VISIBLE):
            values = matrix.values[:, used]
            name = label(matrix.target) + (f" is {label(matrix.value)}" if matrix.value else "")
            seen[name] += 1
            yield {
                "label": name + f", run {seen[name]}" * (seen[name] > 1),
                "columns": [matrix.columns[c] for c in used],
                "values": values[values.max(axis=1) >= VISIBLE].T.astype(float).round(2).tolist(),
            }


def _new_facts(program: "Program", book: Rulebook, wording: Wording) -> Iterator[Section]:
    """All atoms of a large graph could not be scored, so there some subjects stand for all."""
    facts, random, entries = book.theory([]).facts, np.random.default_rng(0), book.vocabulary.entries
    known = {name: facts.rows((entries[name].stored, entries[name].arity)) for name in program.with_rules()}
    targets = sorted(known, key=lambda name: -len(known[name]))[:NEW_TARGETS]
    sampled = len(facts.names) * len(targets) > SUBJECTS
    most, found = NEW_FACTS // max(len(targets), 1), []
    for name in targets:
        heads = [head := head_of(name, entries[name].arity)]
        if sampled and len(head.args) > 1:
            subjects = np.unique(known[name][:, 0]) if len(known[name]) else np.arange(len(facts.names))
            some = random.permutation(subjects)[: SUBJECTS // len(targets)].tolist()
            heads = [Atom(name, (facts.names[code], *head.args[1:])) for code in some]
        with suppress(KanlpError):  # A predicate with too many answers has none here.
            results = program.query_all(map(plain_text, heads), new=True, top=most if len(heads) == 1 else 3)
            best = sorted((a for result in results for a in result.answers), key=lambda a: -a.probability)[:most]
            proved = program.query_all((plain_text(Atom(name, answer.args)) for answer in best), why=True)
            found += [
                _fact(answer, Atom(entries[name].name, answer.args), wording) for r in proved for answer in r.answers
            ]
    if found:
        about = "What the rules conclude beyond the known facts. These are leads to check. Open one for its proof."
        about += " Some may be examples that the rules were learned from." * bool(program.summary.training)
        about += " The graph is large, so only some subjects were tried, each for its three best." * sampled
        yield Section("Likeliest new facts", about, "proofs", sorted(found, key=lambda fact: -fact["probability"]))


def _fact(answer: Answer, atom: Atom, wording: Wording) -> dict[str, Any]:
    proof = "\n".join(line for proof in answer.proofs for line in proof.lines())
    return {"text": wording.sentence([atom]), "probability": answer.probability, "proof": proof}
