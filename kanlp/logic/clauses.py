"""Terms, literals and clauses of any arity, as they stand in a program's text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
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


def atoms_of(literals: Iterable[Literal | Count]) -> list[Atom]:
    """The atoms that some literals state, deny or count."""
    return [
        x if isinstance(x, Atom) else x.atom if isinstance(x, Negation) else x.goal
        for x in literals
        if not isinstance(x, Comparison)
    ]


def with_args(literal: Literal, args: tuple[Term, ...]) -> Literal:
    if isinstance(literal, Atom):
        return Atom(literal.name, args)
    if isinstance(literal, Negation):
        return Negation(Atom(literal.atom.name, args))
    return Comparison(args[0], literal.op, args[1])


def substitute(literal: Literal, binding: Mapping[Variable, Term]) -> Literal:
    """The literal with each bound variable replaced."""
    return with_args(literal, _replaced(literal.args, binding))


def instance(atom: Atom, binding: Mapping[Variable, Term]) -> Atom:
    """The atom with each bound variable replaced."""
    return Atom(atom.name, _replaced(atom.args, binding))


def anonymous_singletons(head: Atom, body: Sequence[Literal]) -> tuple[Literal, ...]:
    """The body with `_` for each variable that the clause has just once."""
    uses = Counter(arg for literal in (head, *body) for arg in literal.args)
    lone = {v: Variable(f"_#{v.name}") for v, times in uses.items() if times == 1 and isinstance(v, Variable)}
    return tuple([substitute(literal, lone) for literal in body] if lone else body)


def _replaced(terms: tuple[Term, ...], binding: Mapping[Variable, Term]) -> tuple[Term, ...]:
    return tuple([term if isinstance(term, str) else binding.get(term, term) for term in terms])
