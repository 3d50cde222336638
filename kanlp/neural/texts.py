"""A trained program as text: with its learned probabilities written in, and as stock ProbLog."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import torch

from kanlp.logic.names import spell
from kanlp.logic.problog_export import MARK
from kanlp.neural.goals import TOKEN
from kanlp.neural.module import Inference
from kanlp.neural.outline import LEARNED, NEURAL

_LEARNED = re.compile(rf"{LEARNED}\((\d+)\)")


def with_probabilities(text: str, values: Iterable[float]) -> str:
    """Each `t(...)::` gets its value, in the order of the text."""
    tokens, values = TOKEN.findall(text), iter(values)
    solid = [i for i, token in enumerate(tokens) if not token.isspace() and not token.startswith(("%", "/*"))]
    for end in (n for n, i in enumerate(solid) if tokens[i] == "::" and n):
        start = end - 1
        if tokens[solid[start]] == ")":  # A learnable probability has no parentheses inside its own.
            start = next((n - 1 for n in range(start, 0, -1) if tokens[solid[n]] == "("), start)
        if tokens[solid[start]] == "t":
            tokens[solid[start] : solid[end - 1] + 1] = [
                f"t({_number(next(values))})",
                *[""] * (solid[end - 1] - solid[start]),
            ]
    return "".join(tokens)


@torch.no_grad()
def problog_text(program: Inference, rows: dict[int, torch.Tensor], queries: Sequence[str]) -> str:
    """`rows` has the inputs for which each declaration's outputs are filled in."""
    program.eval()
    learned = program.learnables().tolist()
    clauses = [_LEARNED.sub(lambda match: _number(learned[int(match[1])]), x) for x in program.outline.clauses]
    tables = (
        line
        for number in range(len(program.outline.declarations))
        for line in _table(program, number, rows.get(number))
    )
    return "\n".join([MARK, *clauses, *tables, *map(_query, count(1), queries)]) + "\n"


def _query(number: int, goal: str) -> str:
    """ProbLog asks only for an atom, so anything else gets a name."""
    if re.fullmatch(r"\w+(\([^()]*\))?", goal):
        return f"query({goal})."
    names = ",".join(dict.fromkeys(token for token in TOKEN.findall(goal) if token[0].isupper()))
    head = f"goal_{number}({names})" if names else f"goal_{number}"
    return f"{head} :- {goal}.\nquery({head})."


def _table(program: Inference, number: int, rows: torch.Tensor | None) -> Iterator[str]:
    own = program.outline.declarations[number]
    yield f"% The outputs of {spell(own.network)}"
    if rows is None:  # ProbLog takes a predicate with no clause for a mistake.
        yield f"{NEURAL}_{number}(_{',_' * len(own.heads)}) :- fail."
        return
    outputs = program.outputs(number, rows)
    outputs = outputs if own.is_fact else outputs / outputs.sum(dim=1, keepdim=True)
    for keys, chances in zip(rows.tolist(), outputs.tolist(), strict=True):
        names = ",".join(spell(program.inputs.keys[row]) for row in keys)
        yield f"{NEURAL}_{number}([{names}],{','.join(map(_number, chances))})."


def _number(probability: float) -> str:
    """Rounded down, since ProbLog refuses a disjunction that sums to a hair over 1."""
    return f"{math.floor(probability * 1e12) / 1e12:.12f}".rstrip("0").removesuffix(".")
