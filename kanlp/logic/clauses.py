"""Terms, literals and clauses of any arity, as they stand in a program's text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from kanlp.logic.names import numeral

#: The comparisons between numbers, each with what it says of two values.
NUMERIC = {"<": lt, "=<": le, ">": gt, ">=": ge, "=:=": eq, "=\\=": ne}
#: Each `_` gets a name of its own, which starts like this. No text can spell a name with a `#`.
ANONYMOUS = "_#"


class Variable(NamedTuple):
    name: str

    @property
    def is_anonymous(self) -> bool:
        return self.name.startswith(ANONYMOUS)

    @property
    def is_named(self) -> bool:
        """Whether a user gave it its name."""
        return "#" not in self.name

    @property
    def shown(self) -> str:
        return "_" if self.is_anonymous else self.name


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


class Sum(NamedTuple):
    """`w1*t1 + w2*t2 + ...`, added from left to right as Prolog does. `A - 1` has the weights 1 and -1."""

    weights: tuple[float, ...]
    terms: tuple[Term, ...]


Side = Term | Sum


class Comparison(NamedTuple):
    """`left op right`, where `op` is `=` or `\\=` on names, or one of `NUMERIC` on numbers and sums."""

    left: Side
    op: str
    right: Side

    @property
    def args(self) -> tuple[Term, ...]:
        left, _, right = self
        if isinstance(left, Sum) or isinstance(right, Sum):
            return as_sum(left).terms + as_sum(right).terms
        return left, right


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


def linear(weights: Sequence[float], variables: Sequence[Variable], op: str, bound: float) -> Literal:
    """The test `w1*V1 + w2*V2 + ... op bound`. Other literals must bind the variables."""
    if op not in NUMERIC or not len(weights) == len(variables) > 0:
        raise AssertionError(f"no linear test has {len(weights)} weights, {len(variables)} variables and {op!r}")
    return Comparison(side_of([float(numeral(weight)) for weight in weights], variables), op, numeral(bound))


def side_of(weights: Sequence[float], terms: Sequence[Term]) -> Side:
    """A sum in the one form that the parser gives it, so that equal tests compare equal."""
    return terms[0] if list(weights) == [1] else Sum(tuple(weights), tuple(terms))


def as_sum(side: Side) -> Sum:
    return side if isinstance(side, Sum) else Sum((1.0,), (side,))


def is_numeric(literal: Literal | Count) -> bool:
    """Whether a literal compares numbers, and not names."""
    return isinstance(literal, Comparison) and literal.op in NUMERIC


def is_equation(literal: Literal) -> bool:
    return isinstance(literal, Comparison) and literal.op == "="


def binds(literal: Literal) -> bool:
    """Whether a literal can give its variables values, and does not only test them."""
    return isinstance(literal, Atom) or is_equation(literal)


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
    left, op, right = literal
    return Comparison(
        Sum(left.weights, args[: len(left.terms)]) if isinstance(left, Sum) else args[0],
        op,
        Sum(right.weights, args[-len(right.terms) :]) if isinstance(right, Sum) else args[-1],
    )


def substitute(literal: Literal, binding: Mapping[Variable, Term]) -> Literal:
    """The literal with each bound variable replaced."""
    return with_args(literal, _replaced(literal.args, binding))


def instance(atom: Atom, binding: Mapping[Variable, Term]) -> Atom:
    """The atom with each bound variable replaced."""
    return Atom(atom.name, _replaced(atom.args, binding))


def anonymous_singletons(head: Atom, body: Sequence[Literal]) -> tuple[Literal, ...]:
    """The body with `_` for each variable that the clause has just once."""
    uses = Counter(arg for literal in (head, *body) for arg in literal.args)
    lone = {v: Variable(ANONYMOUS + v.name) for v, times in uses.items() if times == 1 and isinstance(v, Variable)}
    return tuple([substitute(literal, lone) for literal in body] if lone else body)


def _replaced(terms: tuple[Term, ...], binding: Mapping[Variable, Term]) -> tuple[Term, ...]:
    return tuple([term if isinstance(term, str) else binding.get(term, term) for term in terms])
