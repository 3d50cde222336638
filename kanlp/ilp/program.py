"""A learned program over its facts: the model kind `rules`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.files.folders import write_text
from kanlp.files.reading import Reading
from kanlp.ilp import export, storage
from kanlp.ilp.evaluate import evaluate_book
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.reports import Matrix, ShownRule, Summary
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.settings import TOP
from kanlp.logic.answers import Answer, Answerer, Goal, Result, UnknownName, read_goal
from kanlp.logic.clauses import atoms_of
from kanlp.logic.facts import Source, read_facts


class Program:
    """Rules and facts. `kanlp.learn` makes one, and `kanlp.load` opens a saved one."""

    kind: ClassVar[str] = "rules"
    format_version: ClassVar[int] = 1

    def __init__(self, contents: storage.Contents, source: str = storage.RULES) -> None:
        self._contents, self._source = contents, source
        self._book = Rulebook(contents.text, source, contents.listing, contents.facts, contents.vocabulary)

    def __repr__(self) -> str:
        return f"<Program: {self.summary}>" if not self._book.edited else f"<Program, edited since: {self.summary}>"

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
        given, vocabulary = read_facts(facts, Reading.of(**reading)), self._contents.vocabulary
        stored = {}
        for name, rows in given.relations.items():
            try:
                stored[vocabulary.entry(name, len(rows[0])).stored] = rows
            except KanlpError as error:
                raise KanlpError(f"{given.places[name]}: {error}") from None
        return (
            Program(self._contents._replace(facts=self._contents.facts.with_facts(stored)), self._source)
            if stored
            else self
        )

    def query(self, goal: str, *, top: int = TOP, new: bool = False, why: bool = False) -> list[Answer]:
        """The best `top` answers, or all for 0. `new` leaves out known facts, and `why` adds proofs."""
        return self.query_all([goal], top=top, new=new, why=why, strict=True)[0].answers

    def query_all(
        self,
        goals: Iterable[str],
        *,
        top: int = TOP,
        new: bool = False,
        why: bool = False,
        strict: bool = False,
        places: Sequence[str] | None = None,
    ) -> list[Result]:
        """Answer many goals at once. Unless `strict`, one with an unknown name gets a note and no answers.

        `places` says where each goal comes from, for messages.
        """
        if top < 0:
            raise KanlpError(f"top must be at least 0, not {top}.")
        texts, book = list(goals), self._book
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
        terms = {term for goal in parsed.values() for literal in goal for term in literal.args if isinstance(term, str)}
        if bounds := terms.difference(book.theory([]).store.codes):  # numbers that a goal compares with
            book = Program(self._contents._replace(facts=book.given.with_facts({}, sorted(bounds))), self._source)._book
        names = {book.vocabulary.user_name(atom.predicate) for goal in parsed.values() for atom in atoms_of(goal)}
        answerer = Answerer(book.theory(names), book.vocabulary, book.listing.types)
        for number, found in zip(parsed, answerer.answer(list(parsed.values()), top, new, why), strict=True):
            results[number] = Result(texts[number], *found)
        return [results[number] for number in range(len(texts))]

    def show(self, predicate: str | None = None) -> list[ShownRule]:
        """The clauses of one predicate or of all, as `rules.pl` orders them: most useful first, exceptions last."""
        from kanlp.ilp.show import shown_rules  # loads the learner, which a query does without

        facts, vocabulary, listing, *_ = self._contents
        learned = Rulebook(listing.text, self._source, listing, facts, vocabulary) if self._book.edited else self._book
        return shown_rules(self._book, self._names(predicate), learned, self.summary.facts)

    def matrices(self, predicate: str | None = None) -> list[Matrix]:
        """The rule matrices as they were trained. Edits do not change them."""
        names = self._names(predicate)
        return [matrix for matrix in self._contents.matrices if matrix.target in names]

    def evaluate(self, test: Source, filters: Source = (), **reading: Any) -> Evaluation:
        """Rank the test facts. Known facts, test facts and `filters` do not count as rivals."""
        how = Reading.of(**reading)
        return evaluate_book(self._book, read_facts(test, how), read_facts(filters, how))

    def export(
        self,
        path: models.PathLike | None = None,
        format: str = "problog",
        queries: Iterable[str] = (),
        force: bool = False,
    ) -> str:
        """Rules and facts as one text, written to `path` if given. `queries` become ProbLog's `query` lines."""
        book = self._book
        goals = [read_goal(goal, book.vocabulary, book.theory([]).store) for goal in queries]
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
            models.check_outside(Path(path))
            if not force:
                export.check_replaceable(Path(path))
            write_text(Path(path), text)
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
        vocabulary.entry(predicate)
        return [predicate]
