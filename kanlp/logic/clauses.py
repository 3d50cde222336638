"""Terms, literals and clauses of any arity, as they stand in a program's text."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Variable(NamedTuple):
    """A logic variable. The parser gives each `_` a name of its own, which starts with `_#`."""

    name: str


# A constant is text, spelled as in the user's data: `007` and `7` are two names.
Term = Variable | str
Predicate = tuple[str, int]


class Atom(NamedTuple):
    name: str
    args: tuple[Term, ...]

    @property
    def predicate(self) -> Predicate:
        return self.name, len(self.args)


class Negation(NamedTuple):
    """`\\+atom`: the atom has no proof."""

    atom: Atom

    @property
    def args(self) -> tuple[Term, ...]:
        return self.atom.args


class Comparison(NamedTuple):
    """`left op right`, where `op` is `=` or `\\=` on names, or `<`, `=<`, `>` or `>=` on numbers."""

    left: Term
    op: str
    right: Term

    @property
    def args(self) -> tuple[Term, ...]:
        return self.left, self.right


class Count(NamedTuple):
    """`findall(Template, goal, L), sort(L,S), length(S,result)`: how many distinct solutions a goal has."""

    template: tuple[Variable, ...]
    goal: Atom
    result: Variable
    # The names of L and S, which the clause may use nowhere else.
    lists: tuple[Variable, Variable] = (Variable("L"), Variable("S"))


Literal = Atom | Negation | Comparison


class Clause(NamedTuple):
    """`probability::head :- body.` An exception has the head `\\+head`; a crisp clause has no probability."""

    head: Atom
    body: tuple[Literal | Count, ...] = ()
    probability: float | None = None
    exception: bool = False
    line: int | None = None


def variables(literals: Iterable[Literal]) -> list[Variable]:
    """The distinct variables of some literals, in order of first occurrence."""
    return list({arg: None for literal in literals for arg in literal.args if isinstance(arg, Variable)})


def substitute(literal: Literal, binding: Mapping[Variable, Term]) -> Literal:
    """The literal with each bound variable replaced."""
    if isinstance(literal, Negation):
        return Negation(instance(literal.atom, binding))
    if isinstance(literal, Atom):
        return instance(literal, binding)
    left, right = _replaced(literal.args, binding)
    return Comparison(left, literal.op, right)


def instance(atom: Atom, binding: Mapping[Variable, Term]) -> Atom:
    """The atom with each bound variable replaced."""
    return Atom(atom.name, _replaced(atom.args, binding))


def _replaced(terms: tuple[Term, ...], binding: Mapping[Variable, Term]) -> tuple[Term, ...]:
    return tuple([term if isinstance(term, str) else binding.get(term, term) for term in terms])
