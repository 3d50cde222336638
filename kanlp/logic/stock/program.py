"""A ProbLog program from a file, answered by our own evaluator where that is exact and by ProbLog elsewhere."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.files.terminal import visible
from kanlp.files.text import read_text
from kanlp.logic.asking import Asking
from kanlp.logic.bridge import Instance, Job, Outcome, ask_problog, limited
from kanlp.logic.clauses import variables
from kanlp.logic.goals import UnknownName
from kanlp.logic.resolve import Goal
from kanlp.logic.results import Answer, Result
from kanlp.logic.stock.covered import Covered, Uncovered


@dataclass(frozen=True)
class _Written(Answer):
    """An answer from ProbLog, whose goal may hold terms that a literal of ours cannot."""

    written: str = field(default="", kw_only=True)

    @property
    def text(self) -> str:
        return self.written


class _Impossible(Result):
    """A program's ground query that cannot hold. It has no answer, and its text gives the 0 that ProbLog prints."""

    def __str__(self) -> str:
        heading, _, cause = super().__str__().partition("\n")
        zero = f"{heading}\n{_Written((), 0.0, {}, (), written=heading.removeprefix('?- '))}"
        return f"{zero}\n    {cause.removeprefix('no answers: ')}" if self.failure else zero


class ProblogProgram:
    """What `kanlp.load` gives for a file.

    Each way of asking takes `top`, `each`, `min_probability`, `new` and `why`, and for ProbLog `time`,
    `memory`, `allow_python` and `allow_read`.
    """

    kind: ClassVar[str] = "problog"

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.text = path, read_text(path, encoding)
        self._absolute = path.absolute()

    def __repr__(self) -> str:
        return f"<ProblogProgram: {self.path}>"

    def query(self, goal: str, **settings: Any) -> list[Answer]:
        """The best answers, given the program's evidence."""
        return self.query_all([goal], strict=True, **settings)[0].answers

    def query_all(
        self, goals: Iterable[str], *, strict: bool = False, places: Sequence[str] | None = None, **settings: Any
    ) -> list[Result]:
        """Answer many goals at once. Unless `strict`, one with an unknown name gets a note and no answers.

        `places` says where each goal comes from, for messages.
        """
        texts = as_texts(goals)
        results: dict[int, Result] = {}
        ours: dict[int, Goal] = {}
        theirs: dict[int, str] = {}

        def where(number: int) -> str:
            return places[number] if places else f"Goal {texts[number]!r}"

        def refuse(number: int, cause: object, unknown: bool) -> None:
            message = f"{where(number)}: {visible(str(cause))}"
            if strict or not unknown:
                raise KanlpError(message) from None
            results[number] = Result(texts[number], [], message)

        with limited(settings):
            asking = Asking.of(**settings)
            for number, text in enumerate(texts):
                try:
                    ours[number] = self._covered().goal(text)
                except Uncovered as reason:
                    theirs[number] = str(reason)
                except KanlpError as error:
                    refuse(number, error, isinstance(error, UnknownName))
            outcomes, output = self._ask([texts[number] for number in theirs]) if theirs else ([], None)
        for (number, cause), outcome in zip(theirs.items(), outcomes, strict=True):
            if outcome.fault:
                refuse(number, outcome.remark, outcome.fault == "unknown")
                continue
            asking.check_each(outcome.variables)
            remark = outcome.remark and f"{where(number)}: {visible(outcome.remark)}"
            results[number] = Result(outcome.goal, _best(outcome.instances, asking), _notes(remark, cause, asking))
        if ours:
            answerer = self._covered().answerer(ours.values())
            results |= zip(ours, answerer.results([texts[n] for n in ours], list(ours.values()), asking), strict=True)
        return _with_output([results[number] for number in range(len(texts))], output)

    def query_own(self, **settings: Any) -> list[Result]:
        """Answer the program's own `query(...)` lines, in full unless `top` is given."""
        with limited(settings):
            asking = Asking.of(**{"top": 0, **settings})
            try:
                results, names = self._own_by_us(asking)
            except Uncovered as reason:
                outcomes, output = self._ask(None)
                note, names = _notes(None, str(reason), asking), [outcome.variables for outcome in outcomes]
                results = [Result(x.goal, _best(x.instances, _for(x.variables, asking)), note) for x in outcomes]
                results = _with_output(results, output)
        if results:
            asking.check_each([name for some in names for name in some])
        filtered = asking.new or asking.min_probability
        return [
            result if result.answers or open_names or filtered else _Impossible(**vars(result))
            for result, open_names in zip(results, names, strict=True)
        ]

    def words(self) -> tuple[list[str], list[str]]:
        """The predicates and the constants, as they can be typed in a goal."""
        if isinstance(self._reading, Covered):
            return self._reading.words()
        reply = ask_problog(self._job([])._replace(words=True))
        return reply.predicates, reply.constants

    @cached_property
    def _reading(self) -> Covered | str:
        """The program for our evaluator, or why it is ProbLog's."""
        try:
            return Covered(self.text)
        except Uncovered as reason:
            return str(reason)
        except KanlpError as error:
            line = str(error).removeprefix("the program").partition(":")[0].strip(", ")
            return f"{line or 'the program'} is beyond kanlp's own evaluator"

    def _covered(self) -> Covered:
        if isinstance(self._reading, str):
            raise Uncovered(self._reading)
        return self._reading

    def _own_by_us(self, asking: Asking) -> tuple[list[Result], list[list[str]]]:
        """The results, and the variables of each one's goal."""
        covered = self._covered()
        if (goals := covered.queries) is None:
            raise Uncovered("a query is computed, or is more than an atom")
        for goal in goals:
            covered.check(goal)
        answerer, names = covered.answerer(goals), [[v.name for v in variables(goal)] for goal in goals]
        results: dict[int, Result] = {}
        for how in {_for(some, asking) for some in names}:
            numbers = [number for number, some in enumerate(names) if _for(some, asking) == how]
            part = [goals[number] for number in numbers]
            results |= zip(numbers, answerer.results(list(map(answerer.wording.text, part)), part, how), strict=True)
        return [results[number] for number in range(len(goals))], names

    def _job(self, goals: list[str] | None) -> Job:
        moved = self.path.absolute() != self._absolute  # The working folder has changed since loading.
        return Job(self.text, str(self._absolute if moved else self.path), goals)

    def _ask(self, goals: list[str] | None) -> tuple[list[Outcome], str | None]:
        """The outcomes, and a note with what the program wrote."""
        reply = ask_problog(self._job(goals))
        lines = [visible(line) for line in reply.output.rstrip().split("\n")]
        return reply.outcomes, "\n    ".join(["The program wrote:", *lines]) if any(lines) else None


def _best(instances: Iterable[Instance], asking: Asking) -> list[Answer]:
    ranked = (
        x
        for x in sorted(instances, key=lambda x: -round(x.probability, 12))
        if x.probability > 0 and round(x.probability, 12) >= asking.min_probability and not (asking.new and x.known)
    )
    best = asking.leading(ranked, lambda x: x.bindings)
    return [_Written(tuple(x.args), x.probability, x.bindings, (), written=visible(x.text)) for x in best]


def _for(names: Sequence[str], asking: Asking) -> Asking:
    """`each` holds for those of the program's queries that have its variable."""
    return asking if asking.each in (None, *names) else replace(asking, each=None)


def _notes(remark: str | None, cause: str, asking: Asking) -> str | None:
    no_proofs = f"ProbLog answered, without proofs, because {visible(cause)}." if asking.why else None
    return "\n".join(filter(None, (remark, no_proofs))) or None


def _with_output(results: list[Result], output: str | None) -> list[Result]:
    if output and results:
        results[0] = replace(results[0], note="\n".join(filter(None, (output, results[0].note))))
    return results
