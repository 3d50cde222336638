"""Decide whether our own evaluator gives a program ProbLog's meaning, and if so make it ready.

In doubt the answer is no: ProbLog then runs the text as it stands, and reports its faults too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kanlp.errors import KanlpError
from kanlp.kernels import Bools
from kanlp.logic.answers import Answerer
from kanlp.logic.check import check_clauses
from kanlp.logic.clauses import (
    NUMERIC,
    Atom,
    Clause,
    Comparison,
    Count,
    Predicate,
    Sum,
    Term,
    Variable,
    atoms_of,
    is_numeric,
    variables,
)
from kanlp.logic.dependencies import is_recursive, reachable
from kanlp.logic.names import DIGITS, is_compound, is_number, is_reserved, quote, spell, spell_predicate, unspell
from kanlp.logic.parser import Parser
from kanlp.logic.problog_export import MARK
from kanlp.logic.resolve import Goal, read_goal
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory
from kanlp.logic.tokens import NUMBER, is_variable, statements, token_text
from kanlp.logic.unfold import Beyond
from kanlp.logic.vocabulary import HALVES, Entry, Vocabulary
from kanlp.logic.wording import Wording

# An export's comment on each inferred type, whose atoms need no proof.
_TYPE = re.compile(r"^% a type:.*\n(\w+)\(", re.MULTILINE)
_ARITHMETIC = frozenset({*NUMERIC, "+", "-", "*"})
# What only ProbLog reads in a goal: disjunction, lists, arithmetic, and the negation of more than an atom.
_PROLOG = re.compile(r"[;\[]|\sis\s|=[:\\]=|=\.\.|@[<>=]|\\\+\s*\(|[<>=][^,]*\w\s*[-+*/]|\s[-+*/]\s.*[<>=]")
_QUOTED, _CALL = re.compile(r"'[^']*'"), re.compile(r"(?:^|[,+])\s*([a-z]\w*)\s*(?=\(|$)")


class Uncovered(KanlpError):
    """Why a program or a goal goes to ProbLog."""


class Covered:
    """A program that our evaluator can read. Some of its goals may still be beyond it."""

    def __init__(self, text: str) -> None:
        self.exported = text.startswith(MARK)
        reader = _Reader(self.exported)
        for line, tokens in statements(text, "the program"):
            reader.read(tokens, line)
        self.rules, self.theory = reader.rules, Theory(reader.store())
        self.theory.add(self.rules)
        facts = self.theory.facts
        # One fact stands for its relation, whose name may be ProbLog's own.
        samples = [Clause(Atom(name, facts.decode(rows[0]))) for (name, _), rows in facts.relations.items()]
        check_clauses([*self.rules, *samples], facts, Vocabulary({}), "the program")
        if not self.exported:
            for clause in self.rules:
                self._check_numbers(clause)
        self.vocabulary = self._vocabulary()
        self.types = set(_TYPE.findall(text) if self.exported else ())
        #: The program's own queries, or None if only ProbLog can tell what they are.
        self.queries = None if reader.queries is None else list(dict.fromkeys(map(self._spelled_out, reader.queries)))

    def goal(self, text: str) -> Goal:
        """A typed goal in the program's names."""
        try:
            goal = read_goal(text, self.vocabulary, self.theory.store)
        except KanlpError:
            bare = _QUOTED.sub("a", text.removeprefix("?-").strip(" ."))
            unknown = (name for name in _CALL.findall(bare) if name not in self.vocabulary.entries)
            if _PROLOG.search(bare) or any(is_reserved(name, arity) for name in unknown for arity in range(4)):
                raise Uncovered("the goal needs its built-ins") from None
            raise
        if not self.exported and set(variables(goal)).difference(variables(x for x in goal if isinstance(x, Atom))):
            raise Uncovered("the goal has a variable that no atom gives a value")
        self.check(goal)
        return goal

    def check(self, goal: Goal) -> None:
        for atom in atoms_of(goal):
            if atom.predicate not in self.theory.clauses and atom.predicate not in self.theory.facts.relations:
                raise Uncovered(f"no clause defines {atom.name!r}")
            try:
                self.theory.rules(atom.predicate)
            except Beyond as beyond:
                raise Uncovered(f"of the clause on line {beyond.line}: {beyond}") from None

    def answerer(self, goals: Iterable[Goal]) -> Answerer:
        theory = self.theory
        if bounds := set(_constants(x.args for goal in goals for x in goal)).difference(theory.store.codes):
            theory = Theory(theory.facts.with_facts({}, sorted(bounds)))  # numbers that a goal compares with
            theory.add(self.rules)
        return Answerer(theory, Wording(self.vocabulary, self.types), lambda predicate, probability: None)

    def words(self) -> tuple[list[str], list[str]]:
        predicates = [quote(name) + "(" * bool(entry.arity) for name, entry in self.vocabulary.entries.items()]
        return predicates, list(map(quote, self.theory.store.names))

    def _check_numbers(self, clause: Clause) -> None:
        """ProbLog stops where we would answer: at `<` on a name, and at a count over a recursive predicate."""
        needs, numbers = self.theory.needs, set[Term]()
        for literal in clause.body:
            if isinstance(literal, Count):
                if any(is_recursive(p, needs) for p in reachable(literal.goal.predicate, needs)):
                    raise Uncovered(f"the clause on line {clause.line} counts over a recursive predicate")
                numbers.add(literal.result)
            elif isinstance(literal, Atom) and any(map(is_numeric, clause.body)):
                numbers.update(x for i, x in enumerate(literal.args) if self._holds_numbers(literal.predicate, i))
            elif isinstance(literal, Comparison) and literal.op in NUMERIC:
                exact = (x in numbers if isinstance(x, Variable) else len(x) <= DIGITS for x in literal.args)
                if not all(exact):
                    raise Uncovered(f"the clause on line {clause.line} may compare something that is not a number")

    @cached_property
    def _exact_numbers(self) -> Bools:
        """Which names ProbLog compares as we do."""
        return np.array([is_number(name) and len(name) <= DIGITS for name in self.theory.facts.names], dtype=np.bool_)

    def _holds_numbers(self, predicate: Predicate, column: int) -> bool:
        return self._exact_numbers[self.theory.facts.rows(predicate)[:, column]].all().item() and all(
            any(isinstance(x, Count) and x.result == clause.head.args[column] for x in clause.body)
            for clause in self.theory.clauses.get(predicate, [])
        )

    def _vocabulary(self) -> Vocabulary:
        """An export gets back the names that its model shows: no `known_`, and `length` for `length_`."""
        predicates = sorted({*self.theory.clauses, *self.theory.facts.relations})
        names = {name for name, _ in predicates}
        entries: dict[str, Entry] = {}
        for name, arity in predicates:
            user = stored = name
            if self.exported:
                plain = name.rstrip("_")
                half = any(plain.endswith(end) and plain.removesuffix(end) in names for end in HALVES)
                user = plain if plain not in names and (half or is_reserved(plain, arity)) else name
                for first in self.theory.clauses.get((name, arity), [])[:1]:
                    only = first.body[0] if len(first.body) == 1 and first.probability is None else None
                    if isinstance(only, Atom) and only.name.startswith("known_") and only.args == first.head.args:
                        stored = only.name
            entries.setdefault(user, Entry(arity, name, stored))
        hidden = {entry.stored for entry in entries.values() if entry.stored != entry.name}
        shown = {user: entry for user, entry in entries.items() if entry.name not in hidden}
        return _Vocabulary(shown, predicates=frozenset(predicates))

    def _spelled_out(self, query: Atom) -> Goal:
        """`export --query` writes a conjunction as a clause, which reads uncertain atoms. We can ask its body."""
        clauses = self.theory.clauses.get(query.predicate, [])
        if self.exported and re.fullmatch(r"goal_\d+_*", query.name) and len(clauses) == 1:
            body = tuple(x for x in clauses[0].body if not isinstance(x, Count))
            named = all(x in query.args or isinstance(x, str) for literal in body for x in literal.args)
            if named and clauses[0][:3] == (query, body, None):
                return body
        return (query,)


@dataclass(frozen=True)
class _Vocabulary(Vocabulary):
    """In ProbLog one name may have several arities."""

    predicates: frozenset[Predicate] = frozenset()

    def entry(self, name: str, arity: int | None = None) -> Entry:
        if arity is not None and (name, arity) in self.predicates:
            return Entry(arity, name, self.stored[name, arity])
        return super().entry(name, arity)

    @cached_property
    def stored(self) -> dict[Predicate, str]:
        return {p: p[0] for p in self.predicates} | Vocabulary(self.entries).stored


class _Reader(Parser):
    """Takes a name only in its one spelling, since ProbLog tells `'a'` from `a` and takes `007` for `7`."""

    def __init__(self, exported: bool) -> None:
        super().__init__("the program")
        self.exported = exported
        self.rules: list[Clause] = []
        self.queries: list[Atom] | None = []
        #: The tokens of each relation's arguments, row after row.
        self.facts: dict[Predicate, list[str]] = {}

    def read(self, tokens: list[str], line: int) -> None:
        if tokens[:2] == ["query", "("] and ";" not in tokens and "::" not in tokens:
            self._query(tokens, line)
            return
        args = tokens[2:-2:2]
        flat = len(tokens) > 4 and tokens[1] == "(" and tokens[3::2] == [","] * (len(args) - 1) + [")"]
        if flat and not any(map(is_variable, args)) and (name := self._relation(tokens[0], len(args))):
            self.facts[name] += args  # Most of a large file comes this way.
            return
        if "==" in tokens:
            raise Uncovered(f"the clause on line {line} uses ==")
        clause = self.clause(tokens, line)
        if clause.probability is not None and not clause.body and not self.exported:
            raise Uncovered(f"line {line} has a probabilistic fact")
        if clause.probability is not None and "_" in tokens and ("not" in tokens or "findall" in tokens):
            # ProbLog's coin needs a value for every variable, and it excuses a `_` only under \+.
            raise Uncovered(f"the probabilistic clause on line {line} may leave a _ without a value")
        if clause.body or clause.probability is not None or variables([clause.head]):
            self.rules.append(clause)
        else:
            self.facts.setdefault(clause.head.predicate, []).extend(spell(str(name)) for name in clause.head.args)

    def store(self) -> Store:
        names = {token: unspell(token_text(token)) for token in set().union(*self.facts.values())}
        for token in (token for token, name in names.items() if spell(name) != token):
            raise Uncovered(f"it has the term {token}")
        literals = (x.goal if isinstance(x, Count) else x for c in self.rules for x in (c.head, *c.body))
        mentioned = _constants(x.args for x in (*literals, *(self.queries or ())))
        store = Store(sorted({*names.values(), *mentioned}))
        for (name, arity), tokens in self.facts.items():
            rows = list(zip(*[map(names.__getitem__, tokens)] * arity, strict=True)) or [()]
            store.put((name, arity), store.encode(rows, arity))
        return store

    def new_atom(self) -> Atom:
        token = self.tokens[self.at]
        atom = super().new_atom()
        if spell_predicate(atom.name) != token:
            raise Uncovered(f"line {self.line} has the predicate {token}")
        return atom

    def comparison(self) -> Comparison:
        left, op, right = comparison = super().comparison()
        arithmetic = op in ("=:=", "=\\=") or isinstance(left, Sum) or isinstance(right, Sum)
        if "is" in self.tokens or (arithmetic and not self.exported):
            raise Uncovered(f"line {self.line} has arithmetic")
        return comparison

    def term(self) -> Term:
        token, beside = self.tokens[self.at], (self.tokens[self.at - 1], *self.tokens[self.at + 1 : self.at + 2])
        term = super().term()
        if isinstance(term, Variable):
            usual = token.isascii()
        elif is_compound(term):
            usual = self.exported and token != f"'{term}'"
        else:
            usual = spell(term) == token if _ARITHMETIC.isdisjoint(beside) else bool(NUMBER.fullmatch(token))
        if not usual:
            raise Uncovered(f"line {self.line} has the term {token}")
        return term

    def _relation(self, token: str, arity: int) -> Predicate | None:
        """The predicate that a fact's first token names, if that is its one spelling."""
        predicate = unspell(token_text(token)), arity
        if spell_predicate(predicate[0]) != token:
            return None
        self.facts.setdefault(predicate, [])
        return predicate

    def _query(self, tokens: list[str], line: int) -> None:
        try:
            clause = self.clause([*tokens[2:-2], "."], line) if tokens[-2] == ")" else None
        except KanlpError:
            clause = None
        if clause is None or clause.body:
            self.queries = None
        elif self.queries is not None:
            self.queries.append(clause.head)


def _constants(rows: Iterable[Sequence[Term]]) -> Iterator[str]:
    return (term for args in rows for term in args if isinstance(term, str))
