"""A rule as people write it in Prolog, expanded into clauses whose bodies are plain conjunctions."""

from collections import Counter
from collections.abc import Collection, Container, Iterator
from itertools import count
from typing import NamedTuple

from kanlp import limits
from kanlp.logic.binding import bound_variables, in_binding_order
from kanlp.logic.brackets import NO_LISTS, argument_tokens, ground_name, is_bracketed, outermost, split
from kanlp.logic.check import unbound
from kanlp.logic.clauses import (
    ANONYMOUS,
    Atom,
    Clause,
    Count,
    Literal,
    Negation,
    Term,
    Variable,
    substitute,
    variables,
)
from kanlp.logic.names import is_reserved, spell
from kanlp.logic.parser import COMPARISONS, Parser
from kanlp.logic.prolog_reader import Statement
from kanlp.logic.tokens import is_variable, token_text
from kanlp.logic.vocabulary import slug, unused_name

#: Each `;` in a conjunction doubles the clauses, so a long rule could fill the memory.
MAX_CLAUSES = 4096

_TESTS = {*COMPARISONS, "is"}
_OPPOSITE = {"=": "\\=", "==": "\\==", "<": ">=", ">": "=<", "=:=": "=\\="}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()} | {"is": "=\\="}
_MARKS = {
    "[": f"a list, such as [H|T], is not supported. {NO_LISTS}",
    "!": "the cut (!) is not supported. Say with \\+ when a later clause does not apply.",
    "->": "if-then-else (->) is not supported. Write (If, Then ; \\+ If, Else).",
    "=..": "=.. builds terms, which is not supported.",
    "@": "the standard order of terms (@<, @>) is not supported. Compare numbers, or use \\=.",
}
_LIBRARY = {
    "works on lists": """member memberchk append length nth0 nth1 last reverse select permutation sort msort
        sum_list sumlist max_list min_list maplist foldl include exclude flatten delete subtract is_list
        list_to_set numlist""",
    "collects answers": "findall bagof setof aggregate_all",
    "changes the database": "assert asserta assertz retract retractall abolish",
    "builds terms": "functor arg copy_term atom_concat atom_codes atom_chars atom_length atom_number sub_atom",
    "makes new numbers": "succ plus between",
    "calls a goal": "call once ignore catch",
}
_DOES = {name: does for does, names in _LIBRARY.items() for name in names.split()}
# Every variable of a safe rule has a value.
_ALWAYS = {("true", 0): True, ("ground", 1): True, ("nonvar", 1): True, ("fail", 0): False, ("false", 0): False}


class _Denial(NamedTuple):
    """`\\+` before a conjunction."""

    parts: "list[Literal | _Denial]"


_Conjunction = list[Literal | _Denial]


def head_name(rule: Statement) -> str:
    return token_text(rule.tokens[0])


class Expander:
    """`defined` holds the user's predicates, which outrank Prolog's own. `derived` holds those with rules."""

    def __init__(self, defined: Collection[str], derived: Container[str]) -> None:
        self.defined, self.derived = defined, derived
        self.taken = set(defined)
        self.helpers: Counter[str] = Counter()
        self.helper_names: set[str] = set()

    def clauses(self, rule: Statement) -> tuple[Atom, list[Clause]]:
        """The head, and safe clauses. Helpers come before the clauses that deny them."""
        self.rule, self.parser = rule, Parser(rule.source)
        self.fresh = (f"{ANONYMOUS}{n}" for n in count(1))
        tokens = [next(self.fresh) if token == "_" else token for token in rule.tokens[:-1]]
        neck = tokens.index(":-")
        if "::" in tokens[:neck]:
            raise rule.fault("a rule of the background cannot have a probability. Remove it.")
        head = self.literal(tokens[:neck]) if argument_tokens(tokens[:neck]) is not None else None
        if not isinstance(head, Atom):
            raise rule.fault("the head of a rule is one atom. Is the full stop before it missing?")
        self.name = head.name
        return head, [clause for parts in self.alternatives(tokens[neck + 1 :], 0) for clause in self.safe(head, parts)]

    def alternatives(self, tokens: list[str], depth: int) -> list[_Conjunction]:
        """The body in disjunctive normal form."""
        if depth > limits.NESTING:
            raise self.rule.fault("this rule is nested too deeply. Give its parts rules of their own.")
        if not tokens:
            raise self.rule.fault("a literal is missing beside a comma, a ';' or the ':-'.")
        if len(parts := split(tokens, ";")) > 1:
            return [found for part in parts for found in self.alternatives(part, depth + 1)]
        if len(parts := split(tokens, ",")) > 1:
            return self.all_of([self.alternatives(part, depth + 1) for part in parts])
        if is_bracketed(tokens):
            return self.alternatives(tokens[1:-1], depth + 1)
        if tokens[0] in ("\\+", "not") and len(tokens) > 1:
            return self.denied(tokens[1:], depth + 1)
        return self.goal(tokens, depth + 1)

    def all_of(self, choices: list[list[_Conjunction]]) -> list[_Conjunction]:
        found: list[_Conjunction] = [[]]
        for options in choices:
            if len(found) * len(options) > MAX_CLAUSES:
                raise self.rule.fault(f"';' makes over {MAX_CLAUSES:,} clauses of this rule. Split it into rules.")
            found = [before + option for before in found for option in options]
        return found

    def denied(self, tokens: list[str], depth: int) -> list[_Conjunction]:
        while is_bracketed(tokens):
            tokens = tokens[1:-1]
        if len(tests := outermost(tokens, _TESTS)) == 1 and not outermost(tokens, (",", ";", "\\+", "not")):
            (at,) = tests
            return self.goal([*tokens[:at], _OPPOSITE[tokens[at]], *tokens[at + 1 :]], depth)
        options = self.alternatives(tokens, depth)
        return [[_Denial(parts) for parts in options]] if all(options) else []

    def goal(self, tokens: list[str], depth: int) -> list[_Conjunction]:
        args = argument_tokens(tokens)
        if args is not None and (name := token_text(tokens[0])) not in self.defined:
            if (name, len(args)) in _ALWAYS:
                return [[]] if _ALWAYS[name, len(args)] else []
            if (name, len(args)) == ("dif", 2):
                return self.goal([*args[0], "\\=", *args[1]], depth)
            if (name, len(args)) == ("forall", 2):
                return self.denied(["(", *args[0], ")", ",", "\\+", "(", *args[1], ")"], depth)
            if name in _DOES or is_reserved(name, len(args)):
                does = _DOES.get(name, "is built into Prolog")
                raise self.rule.fault(f"{name}/{len(args)} {does}, which is not supported. State the result as facts.")
        for at in outermost(tokens, ("is", "=:=", "=\\="))[:1] if args is None else ():
            left, op, right = tokens[:at], tokens[at], tokens[at + 1 :]
            if op == "is" and len(right) == 1:
                return [[self.literal([*left, "=", *right])]]
            if op == "is":
                self.check_computed(left)
            if op == "=\\=":
                return [[self.literal([*left, order, *right])] for order in ("<", ">")]
            return [[self.literal([*left, order, *right]) for order in ("=<", ">=")]]
        return [[self.literal(tokens)]]

    def check_computed(self, left: list[str]) -> None:
        """`is` is only a test if its left side is also an argument of some literal of the body."""
        body = self.rule.tokens[self.rule.tokens.index(":-") :]
        arguments = {b for a, b, c in zip(body, body[1:], body[2:], strict=False) if a in "(," and c in ",)"}
        if len(left) == 1 and is_variable(name := left[0]) and name not in arguments:
            raise self.rule.fault(
                f"'is' makes a new number for {name}, which is not supported. "
                f"Give {name} its values from facts first, or state the results as facts."
            )

    def literal(self, tokens: list[str]) -> Literal:
        for token in tokens:
            if token in _MARKS:
                raise self.rule.fault(_MARKS[token])
        if args := argument_tokens(tokens):
            inside = [token for arg in args for token in (",", *self.term(arg))][1:]
            tokens = [*self.term(tokens[:1]), "(", *inside, ")"]
        for at in outermost(tokens, ("=", "==", "\\=", "\\=="))[:1]:
            tokens = [*self.term(tokens[:at]), tokens[at], *self.term(tokens[at + 1 :])]
        (found,) = self.parser.clause(["head", ":-", *tokens, "."], self.rule.line).body
        if isinstance(found, Count):
            raise self.rule.fault("findall is not supported.")
        return found

    def term(self, tokens: list[str]) -> list[str]:
        """A constant as the parser takes it, so that it gets the name that it has in a fact."""
        if (name := ground_name(tokens)) is not None:
            return [spell(name)]
        if argument_tokens(tokens) or is_bracketed(tokens):
            shown = "".join(token.partition("#")[0] for token in tokens)
            raise self.rule.fault(
                f"{shown} is a compound term that is not ground, and building terms is not supported. "
                "State the parts of each term as facts."
            )
        return tokens

    def safe(self, head: Atom, parts: _Conjunction) -> Iterator[Clause]:
        """The clause with each test after what binds it, and before it the helpers that it denies."""
        plain = [part for part in parts if not isinstance(part, _Denial)]
        outer = bound_variables(plain).union(head.args)
        body: list[Literal] = []
        for part in parts:
            if isinstance(part, _Denial):
                atom = self.denied_atom(part, outer)
                if atom is None:
                    atom = self.helper(tuple(v for v in variables(_literals(part.parts)) if v in outer))
                    yield from self.safe(atom, [*self.guards(atom, part, plain), *part.parts])
                body.append(Negation(atom))
            else:
                body.append(part)
        clause = Clause(head, tuple(in_binding_order(body)), line=self.rule.line)
        for fault in unbound(clause, {}):
            raise self.rule.fault(f"this rule is unsafe: {fault}")
        yield clause

    def denied_atom(self, denial: _Denial, outer: set[Term]) -> Atom | None:
        """The one atom that is denied, with `_` for variables of its own, unless that needs a helper."""
        atom, *others = denial.parts
        if others or not isinstance(atom, Atom):
            return None
        own = [term for term in atom.args if isinstance(term, Variable) and term not in outer]
        if len(set(own)) < len(own):
            return None
        anonymous = substitute(atom, {variable: Variable(next(self.fresh)) for variable in own})
        return Atom(atom.name, anonymous.args)

    def helper(self, args: tuple[Variable, ...]) -> Atom:
        self.helpers[self.name] += 1
        name = unused_name(f"{slug(self.name)}_unless_{self.helpers[self.name]}", self.taken)
        self.helper_names.add(name)
        return Atom(name, args)

    def guards(self, helper: Atom, denial: _Denial, context: list[Literal]) -> list[Literal]:
        """Literals around a denial that give values to the variables which it only tests."""
        inner = [part for part in denial.parts if not isinstance(part, _Denial)]
        # Facts come first, as a derived predicate may depend on the head, and then so would its denial.
        atoms = sorted((x for x in context if isinstance(x, Atom)), key=lambda atom: atom.name in self.derived)
        guards: list[Literal] = []
        for variable in helper.args:
            if variable not in bound_variables([*guards, *inner]):
                binder = next((atom for atom in atoms if variable in atom.args), None)
                if binder is None:
                    return context
                guards.append(binder)
        return guards


def _literals(parts: _Conjunction) -> list[Literal]:
    return [x for part in parts for x in (_literals(part.parts) if isinstance(part, _Denial) else [part])]
