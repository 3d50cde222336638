"""A learned program over its facts: the model kind `rules`."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.rows import RowSource, table_rows
from kanlp.ilp import export, storage
from kanlp.ilp.calibration import track_record
from kanlp.ilp.classify import Classification
from kanlp.ilp.evaluate import classify_book, evaluate_book
from kanlp.ilp.extend import extended, uncertain_names
from kanlp.ilp.naming import with_ids
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.reports import Matrix, ShownRule, Summary
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.tables.evaluate import TableEvaluation, evaluate_table
from kanlp.ilp.tables.predict import predict_rows
from kanlp.ilp.tables.predictions import Prediction
from kanlp.logic.answers import Answerer
from kanlp.logic.asking import Asking
from kanlp.logic.candidates import rank_candidates
from kanlp.logic.clauses import Predicate, atoms_of
from kanlp.logic.examples import read_examples
from kanlp.logic.facts import Facts, read_facts
from kanlp.logic.goals import UnknownName
from kanlp.logic.labels import Labels
from kanlp.logic.names import quote, quote_constant
from kanlp.logic.printer import plain_text
from kanlp.logic.resolve import Goal, read_goal
from kanlp.logic.results import Answer, Result, TrackRecord
from kanlp.logic.rules import head_of
from kanlp.logic.sources import Source
from kanlp.logic.store import Store
from kanlp.logic.wording import Wording
from kanlp.printing import Lines
from kanlp.sections import Section


class Program:
    """Rules and facts. `kanlp.learn` makes one, and `kanlp.load` opens a saved one."""

    kind: ClassVar[str] = "rules"
    format_version: ClassVar[int] = 1

    def __init__(self, contents: storage.Contents, source: str = storage.RULES) -> None:
        self._contents, self._source = contents, source
        self._book = Rulebook(contents.text, source, contents.listing, contents.facts, contents.vocabulary)

    def __repr__(self) -> str:
        return f"{self.summary}\n" + ("It has been edited since. " * self._book.edited) + "`.show()` lists the rules."

    @property
    def text(self) -> str:
        """The text of `rules.pl`."""
        return self._contents.text

    @property
    def summary(self) -> Summary:
        return self._contents.summary

    def with_text(self, text: str) -> "Program":
        """The program that an edit of `rules.pl` gives."""
        return Program(self._contents._replace(text=text))

    def with_facts(self, facts: Source, **reading: Any) -> "Program":
        """The same rules over more facts, which may name new entities."""
        given = self._read(facts, reading)
        return Program(extended(self._contents, given), self._source) if given.relations else self

    def query(self, goal: str, **asking: Any) -> list[Answer]:
        """The best answers. The settings are `top`, `each`, `min_probability`, `new` and `why`."""
        return Lines(self.query_all([goal], strict=True, **asking)[0].answers)

    def query_all(
        self, goals: Iterable[str], *, strict: bool = False, places: Sequence[str] | None = None, **asking: Any
    ) -> list[Result]:
        """Answer many goals at once. Unless `strict`, one with an unknown name gets a note and no answers.

        `places` says where each goal comes from, for messages.
        """
        settings, texts, book = Asking.of(**asking), as_texts(goals), self._book
        parsed: dict[int, Goal] = {}
        results: dict[int, Result] = {}
        for number, text in enumerate(texts):
            try:
                parsed[number] = read_goal(text, book.vocabulary, book.theory([]).store)
            except KanlpError as error:
                message = f"{places[number] if places else f'Goal {text!r}'}: {error}"
                if strict or not isinstance(error, UnknownName):
                    raise KanlpError(message) from None
                results[number] = Result(text, [], message)
        found = self._answerer(parsed.values()).results([texts[n] for n in parsed], list(parsed.values()), settings)
        results |= dict(zip(parsed, found, strict=True))
        return Lines(results[number] for number in range(len(texts)))

    def score(self, candidates: RowSource, goal: str | None = None, **settings: Any) -> Result:
        """Rank given values for a goal's variables, also those that no rule derives.

        The goal may be left out if the program has one target. The note lists the rows with unknown names.
        """
        reading, book = Reading.take(settings), self._book
        asking, store = Asking.of(**{"top": 0, **settings}), book.theory([]).store
        goal = goal or self._only_goal()
        rows = table_rows(candidates, reading, "candidates")
        try:
            parsed = read_goal(goal, book.vocabulary, store)
            answers, notes = rank_candidates(self._answerer([parsed]), parsed, rows, asking, reading.header)
        except KanlpError as error:
            raise KanlpError(f"Goal {goal!r}: {error}") from None
        return Result(goal, answers, "\n".join(notes) or None)

    def predict(self, tables: Source, *, why: bool = False, **reading: Any) -> list[Prediction]:
        """A class for each row of a new table, with reasons. `why` adds whole proofs."""
        return Lines(predict_rows(self._book, self._contents.schema, tables, Reading.of(**reading), why))

    #: What the command asks for, since the `predict` of a KAN takes arrays.
    predict_table = predict

    def facts(self) -> tuple[Store, Labels]:
        """The known facts under the user's names for their predicates, and the labels."""
        store, vocabulary = self._book.theory([]).store, self._book.vocabulary
        relations = {(name, e.arity): store.rows((e.stored, e.arity)) for name, e in vocabulary.entries.items()}
        return Store(store.names, relations), vocabulary.labels

    def with_rules(self) -> list[str]:
        """The predicates that rules derive."""
        book = self._book
        theory = book.theory(book.vocabulary.entries)
        return [
            name
            for name, e in book.vocabulary.entries.items()
            if len(theory.clauses.get((e.name, e.arity), [])) > (e.name != e.stored)
            and name not in book.listing.background
        ]

    def words(self) -> tuple[list[str], list[str]]:
        """The predicates and the entities, as they can be typed in a goal."""
        labels, names = self._book.vocabulary.labels, self._book.theory([]).store.names
        predicates = [f"{quote(labels(name))}(" for name in self._book.vocabulary.entries]
        return predicates, [quote_constant(text) for name in names for text in dict.fromkeys([name, labels(name)])]

    def show(self, predicate: str | None = None) -> list[ShownRule]:
        """The clauses of one predicate or of all, as `rules.pl` orders them: most useful first, exceptions last.

        Probabilistic facts are shown only for a predicate that is asked for.
        """
        from kanlp.ilp.show import Shower  # loads the learner, which a query does without

        hidden = uncertain_names(self._contents) if predicate is None else ()
        names = self._names(predicate)
        shower = Shower(self._book, names, self._as_learned(), self._contents)
        return Lines((rule for name in names for rule in shower.rules(name, name not in hidden)), ShownRule.HEADING)

    def sections(self) -> Iterable[Section]:
        from kanlp.ilp.sections import program_sections

        return program_sections(self, self._book, self._contents.schema is not None)

    def score_rule(self, rule: str) -> ShownRule:
        """Count how often a rule of the user's holds, and say which filter would drop it, if any."""
        from kanlp.ilp.rating import rate_rule

        try:
            return rate_rule(self._book, rule, self._as_learned(), self._contents)
        except KanlpError as error:
            raise KanlpError(f"Rule {rule!r}: {error}") from None

    def dropped(self, predicate: str | None = None) -> list[ShownRule]:
        """The best rules that the learner proposed and did not keep, with the reason as their `verdict`."""
        names = self._names(predicate)
        try:
            found = json.loads(self._contents.dropped)
            return [ShownRule(**rule) for name in names for rule in found.get(name, [])]
        except (ValueError, TypeError, AttributeError):
            raise KanlpError(f"The model's {storage.DROPPED} is damaged.") from None

    def matrices(self, predicate: str | None = None) -> list[Matrix]:
        """The rule matrices as they were trained. Edits do not change them."""
        names = self._names(predicate)
        return [matrix for matrix in self._contents.matrices if matrix.target in names]

    def evaluate(
        self, test: Source, filters: Source = (), **reading: Any
    ) -> Evaluation | Classification | TableEvaluation:
        """Classify the test atoms if some are negative, or if the program was learned from examples. Else rank them.

        In ranking, known facts, test facts and `filters` do not count as rivals.
        """
        if schema := self._contents.schema:
            return evaluate_table(self._book, schema, test, Reading.of(**reading))
        arities = {name: entry.arity for name, entry in self._book.vocabulary.entries.items()}
        examples = read_examples(test, Reading.of(**reading), self._targets(), arities)
        positive, negative = (
            self._with_ids(Facts(side, examples.places)) for side in (examples.positive, examples.negative)
        )
        others = self._read(filters, reading)
        if not (self._contents.examples or examples.negative):
            return evaluate_book(self._book, positive, others)
        if others.relations:
            note("--filter is for ranking, and has no effect on examples.")
        if examples.contradictions:
            note(f"Counted on both sides, as they are positive and negative: {len(examples.contradictions):,} atoms.")
        return classify_book(self._book, positive, negative)

    def export(
        self,
        path: models.PathLike | None = None,
        format: str = "problog",
        queries: Iterable[str] = (),
        force: bool = False,
    ) -> str:
        """Rules and facts as one text, written to `path` if given. `queries` become ProbLog's `query` lines."""
        book = self._book
        goals = [read_goal(goal, book.vocabulary, book.theory([]).store) for goal in as_texts(queries)]
        if goals and format != "problog":
            raise KanlpError("Only the problog format can hold queries.")
        if format == "problog":
            text = export.problog_text(book, goals)
        elif format == "prolog":
            text = export.prolog_text(book)
        elif format == "json":
            text = export.json_text(book, self.show())
        else:
            raise KanlpError(f"The format must be problog, prolog or json, not {format!r}.")
        if path is not None:
            export.write_export(Path(path), text, force)
        return text

    def save(self, path: models.PathLike, force: bool = False) -> None:
        """Save to a new folder, or over a model. `force` overwrites a `rules.pl` that was edited there."""
        models.save(self, path, force)

    def write(self, folder: Path) -> Mapping[str, Any]:
        return storage.write(folder, self._contents)

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {storage.RULES: (self._contents.listing.text, self.text)}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        return cls(storage.read(folder, manifest), str(folder / storage.RULES))

    def _names(self, predicate: str | None) -> list[str]:
        vocabulary = self._book.vocabulary
        if predicate is None:
            return list(vocabulary.entries)
        entry = vocabulary.entry(predicate)
        return [vocabulary.user_name((entry.name, entry.arity))]

    def _read(self, facts: Source, reading: dict[str, Any]) -> Facts:
        return self._with_ids(read_facts(facts, Reading.of(**reading)))

    def _with_ids(self, given: Facts) -> Facts:
        vocabulary = self._contents.vocabulary
        return with_ids(given, vocabulary.labels, self._contents.facts.codes, vocabulary.entries)

    def _targets(self) -> list[str]:
        """The predicates with rules. A large program as learned shows them without being parsed."""
        listing = self._book.listing
        if self._contents.examples:
            return list(self._contents.examples)
        if self._book.edited or not listing.sections:
            return self.with_rules()
        return [name for name, (_, end) in listing.sections.items() if end in listing.notes]

    def _as_learned(self) -> Rulebook:
        facts, vocabulary, listing, *_ = self._contents
        return Rulebook(listing.text, self._source, listing, facts, vocabulary) if self._book.edited else self._book

    def _only_goal(self) -> str:
        entries = {name: self._book.vocabulary.entries[name] for name in self.with_rules()}
        if len(entries) != 1:
            raise KanlpError(
                f"The model has rules for {len(entries)} predicates, so give a goal too, such as 'treats(X, Y)'."
            )
        ((name, entry),) = entries.items()
        return plain_text(head_of(name, entry.arity))

    def _answerer(self, goals: Collection[Goal]) -> Answerer:
        book = self._book
        terms = {term for goal in goals for literal in goal for term in literal.args if isinstance(term, str)}
        if bounds := terms.difference(book.theory([]).store.codes):  # numbers that a goal compares with
            book = Program(self._contents._replace(facts=book.given.with_facts({}, sorted(bounds))), self._source)._book
        vocabulary, levels = book.vocabulary, {} if book.edited else self._contents.calibration
        names = {vocabulary.user_name(atom.predicate) for goal in goals for atom in atoms_of(goal)}

        def records(predicate: Predicate, probability: float) -> TrackRecord | None:
            return track_record(levels.get(vocabulary.user_name(predicate)) or levels.get("", []), probability)

        return Answerer(book.theory(names), Wording(vocabulary, book.listing.types), records)
