"""What the child process tells about a program and its goals. It is plain data, which crosses as JSON."""

from typing import Any, NamedTuple, Self

#: The functors that stand for a network's output and for a learnable probability.
NEURAL, LEARNED = "kanlp_nn", "kanlp_t"
#: Starts the name of each variable that is ours, such as an argument that is left open.
OPEN = "Kanlp"
#: The first two nodes of every circuit.
FALSE, TRUE = 0, 1
#: Built-in predicates that look at the spelling or the order of names.
READING_NAMES = {"@<", "@>", "@=<", "@>=", "compare", "sort", "msort", "setof", "atom_number", "atom_length"}
#: An input of a network: the column that it reads, or None for the whole row, and the key or variable.
Input = tuple[str | None, str]


class Declaration(NamedTuple):
    """A clause with `nn(...)` or `kan(...)` for its probability."""

    network: str
    place: str
    inputs: list[Input]
    #: The head for each output. A neural fact has one.
    heads: list[str]
    is_fact: bool
    #: The predicate of the heads.
    name: str


class Learnable(NamedTuple):
    """The heads with `t(...)` in one clause."""

    place: str
    heads: list[str]
    #: None for `t(_)`.
    starts: list[float | None]
    #: What the clause's other heads leave.
    room: float


class Outline(NamedTuple):
    declarations: list[Declaration]
    learnables: list[Learnable]
    constants: list[str]
    #: As `name/arity/position`: the arguments that are only handed on to networks, and those that may be left open.
    inputs: list[str]
    outputs: list[str]
    #: Whether the program looks at the spelling or the order of names.
    reads_names: bool
    #: Each clause in stock ProbLog, with `kanlp_t(n)` for the nth learnable probability.
    clauses: list[str]

    @classmethod
    def of(cls, data: list[Any]) -> Self:
        declarations = [Declaration(a, b, [(c, k) for c, k in inputs], *rest) for a, b, inputs, *rest in data[0]]
        return cls(declarations, [Learnable(*own) for own in data[1]], *data[2:])


class Variable(NamedTuple):
    """A choice of the circuit. Its weight is `fixed`, `learned`, `neural`, or what is `left` of a disjunction."""

    kind: str
    #: The probability; the learnable's number; the declaration's number, keys and output; or the other choices.
    source: Any
    atom: str
    #: Whether it is one of several that exclude each other.
    exclusive: bool


class Compiled(NamedTuple):
    variables: list[Variable]
    #: Each a sum of terms (literal, node): a literal times an earlier node.
    #: A literal is a variable's number from 1, negative if it is denied, or 0 for none.
    nodes: list[list[tuple[int, int]]]
    #: The node of the evidence, and for each answer its variables' values, its text, its arguments and its node.
    evidence: int
    answers: list[tuple[list[str], str, list[str], int]]
    names: list[str]

    @classmethod
    def of(cls, data: list[Any]) -> Self:
        return cls([Variable(*own) for own in data[0]], *data[1:])
