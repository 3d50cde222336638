"""Ground a job's goals and the program's evidence into one formula, and evaluate it."""

from functools import cached_property, partial
from typing import Any, NamedTuple

from problog import get_evaluatable
from problog.engine import DefaultEngine
from problog.errors import NonGroundQuery, ProbLogError
from problog.formula import LogicFormula
from problog.logic import Clause, Constant, Not, Term, Var, is_ground
from problog.program import PrologString

from kanlp.errors import KanlpError
from kanlp.logic.bridge import Instance, Job, Outcome
from kanlp.logic.clauses import ANONYMOUS
from kanlp.logic.goals import UnknownName
from kanlp.logic.names import quote
from kanlp.logic.stock import terms
from kanlp.logic.stock.faults import defined, heads, lacking, near_predicate, unbound_choice
from kanlp.logic.stock.guards import Guard
from kanlp.logic.stock.typed import Spellings

_GOAL = "kanlp goal"


class _Question(NamedTuple):
    text: str
    goal: Any
    #: The atom that is grounded: the goal, or the head of a clause that stands for it.
    atom: Any


class Inference:
    def __init__(self, job: Job, guard: Guard) -> None:
        self.guard, self.engine = guard, DefaultEngine()
        self.engine.handle_nonground = partial(unbound_choice, guard)
        self.database = self.engine.prepare(guard.parse(job.text, job.file))
        self.formula = LogicFormula(database=self.database)

    def answer(self, goals: list[str] | None) -> list[Outcome]:
        asked = self._own() if goals is None else [self._typed(goal, number) for number, goal in enumerate(goals)]
        grounded = [self._ground(x) if isinstance(x, _Question) else [] for x in asked]
        self.engine.ground_all(self.database, self.formula, queries=[])  # the evidence
        # SDDs are compiled in memory. ProbLog's other compilers write files and start programs.
        compiled = get_evaluatable("sdd").create_from(self.formula)
        values = compiled.evaluate(semiring=self.database.get_data("semiring"))
        return [
            self._outcome(x, {atom: values[atom] for atom in atoms}) if isinstance(x, _Question) else x
            for x, atoms in zip(asked, grounded, strict=True)
        ]

    def words(self) -> tuple[list[str], list[str]]:
        """The predicates and the constants, as they can be typed in a goal."""
        own = self.guard.programs[:1]
        args = (arg for statement in own[0] for head in heads(statement) for arg in head.args)
        constants = {terms.name_of(x) for x in terms.subterms(args) if not terms.is_variable(x) and not x.args}
        return sorted(quote(name) + "(" * bool(arity) for name, arity in defined(own)), sorted(map(quote, constants))

    @cached_property
    def _statements(self) -> list[Any]:
        return [statement for program in self.guard.programs for statement in program]

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(str(x.functor) for x in terms.subterms(self._statements) if not terms.is_variable(x))

    @cached_property
    def _facts(self) -> set[Any]:
        return {x for x in self._statements if type(x) is Term and x.probability is None}

    def _own(self) -> list[_Question | Outcome]:
        queries = [query for (query,) in self.engine.query(self.database, Term("query", None))]
        written: dict[str, list[Any]] = {}
        for head in (head for statement in self._statements for head in heads(statement)):
            if head.signature == "query/1" and not terms.is_variable(head.args[0]):
                written.setdefault(head.args[0].signature, []).append(head.args[0])
        questions: list[_Question | Outcome] = []
        for query in queries:
            if terms.is_variable(query):
                raise KanlpError(f"{self.guard.place(None)}: a query is a variable with no value, and not a goal.")
            goal = query if query.is_ground() else _as_written(query, written.get(query.signature, []))
            questions.append(_Question(terms.text_of(goal), goal, query))
        return questions

    def _typed(self, text: str, number: int) -> _Question | Outcome:
        try:
            goal = terms.filled(self._parsed(text), {})
            for atom in terms.calls(goal):
                self._check_defined(atom)
        except KanlpError as error:
            return Outcome(text, [], [], str(error), "unknown" if isinstance(error, UnknownName) else "malformed")
        head = Term(f"{_GOAL} {number}", *map(Var, terms.answered_variables(goal)))
        self.database.add_statement(Clause(head, goal))
        return _Question(text, goal, head)

    def _parsed(self, text: str) -> Any:
        # A goal counts as a file without lines, so that no fault in it is blamed on a line of the program.
        database = self.database
        identifier = len(database.source_files)
        for column in (database.source_files, database.source_parent, database.line_info):
            column.append(None)
        if not (written := self._spellings.goal(text)):
            raise KanlpError("The goal is empty. Write one such as parent(ann, X).")
        try:
            statements = list(PrologString(f"goal :- {written}\n.", identifier=identifier))
        except (ProbLogError, AttributeError, IndexError, ValueError) as error:
            raise KanlpError(f"ProbLog cannot read it: {getattr(error, 'base_message', error)}.") from None
        if len(statements) != 1 or not isinstance(statements[0], Clause):
            raise KanlpError("write one goal, with commas between its parts.")
        return statements[0].body

    def _check_defined(self, atom: Any) -> None:
        if terms.is_variable(atom) or isinstance(atom, Constant):
            raise KanlpError(f"expected a predicate, but found {terms.name_of(atom)}.")
        if self.database.get_builtin(atom.signature) is None:
            node = self.database.find(atom)
            if node is None or (node >= 0 and not self.database.get_node(node)):
                name = f"{terms.unspelled(str(atom.functor))}/{atom.arity}"
                raise UnknownName(f"unknown predicate {name!r}.{near_predicate(name, self.guard.programs)}")

    def _ground(self, question: _Question) -> list[Any]:
        """The atoms that the question adds to the formula's queries."""
        formula, atoms = self.formula, []

        def add_name(name: Any, key: Any, label: str | None = None, **more: Any) -> None:
            if label == formula.LABEL_QUERY:
                atoms.append(name)
            LogicFormula.add_name(formula, name, key, label, **more)

        formula.add_name = add_name
        try:
            self.engine.ground(self.database, question.atom, formula, label=formula.LABEL_QUERY)
        except NonGroundQuery as error:
            raise KanlpError(
                f"{self.guard.place(error.location)}: {lacking(self._unbound(question))} in an answer to "
                f"{question.text} (NonGroundQuery). A clause that proves it leaves an argument of its head open."
            ) from None
        finally:
            del formula.add_name
        return atoms

    def _unbound(self, question: _Question) -> list[str]:
        atom = abs(question.atom) if isinstance(question.atom, Not) else question.atom
        found = (self._values(question, atom.with_args(*args)) for args in self.engine.query(self.database, atom))
        return list({name: None for values in found for name, x in (values or {}).items() if not is_ground(x)})

    def _values(self, question: _Question, atom: Any) -> dict[str, Any] | None:
        typed = str(question.atom.functor).startswith(_GOAL)
        return terms.match(question.atom if typed else question.goal, atom)

    def _outcome(self, question: _Question, found: dict[Any, Any]) -> Outcome:
        instances = []
        for atom, probability in found.items():
            # Asked for p(X,X), ProbLog also reports atoms whose arguments differ.
            if (values := self._values(question, atom)) is not None:
                values = {name: value for name, value in values.items() if not terms.is_variable(value)}
                goal = terms.filled(question.goal, values) if values else question.goal
                instances.append(
                    Instance(
                        terms.text_of(goal),
                        terms.unspelled(str(goal.functor)),
                        terms.arguments(goal),
                        {name: terms.name_of(x) for name, x in values.items() if not name.startswith(ANONYMOUS)},
                        min(float(probability), 1.0),
                        bool(is_ground(atom)),
                        all(part in self._facts for part in terms.conjuncts(goal)),
                    )
                )
        remark = None
        if question.goal is not question.atom and not any(x.probability for x in instances):
            args = (arg for atom in terms.calls(question.goal) for arg in atom.args)
            names = (terms.name_of(x) for x in args if type(x) is Term and not x.args and x.functor != "[]")
            remark = next(self._spellings.strangers(names), None)
        return Outcome(question.text, terms.variable_names([question.goal]), instances, remark)


def _as_written(query: Any, candidates: list[Any]) -> Any:
    """A query with the names that its variables have in the program, which the engine forgets."""
    for candidate in (terms.filled(candidate, {}) for candidate in candidates):
        if (values := terms.match(candidate, query)) is not None:
            goal = terms.filled(candidate, {name: x for name, x in values.items() if is_ground(x)})
            if len(terms.variable_names([goal])) == len(terms.variable_names([terms.filled(query, {})])):
                return goal
    return terms.filled(query, {})
