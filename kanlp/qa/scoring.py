"""Score replies against the right answers."""

from collections.abc import Sequence

import numpy as np

from kanlp.qa.lessons import truth_of
from kanlp.qa.pairs import Pair
from kanlp.qa.parses import Names
from kanlp.qa.reports import Reply, Scores


def scores_of(pairs: Sequence[Pair], replies: Sequence[Reply], names: Names) -> Scores:
    rows = []
    for pair, reply in zip(pairs, replies, strict=True):
        truth = truth_of(pair.answers)
        # An answer may be given by its id or its label, and in any case.
        right = [
            {answer.casefold(), *(names.knowledge.name(c).casefold() for c in names.named(answer))}
            for answer in pair.answers
        ]
        right = right if truth is None else [{"yes" if truth else "no", *right[0]}]
        given = {answer.text.casefold() for answer in reply.answers if answer.probability >= 0.5}
        f1 = 2 * sum(not given.isdisjoint(own) for own in right) / (len(given) + len(right))
        first = bool(reply.answers) and any(reply.answers[0].text.casefold() in own for own in right)
        rows.append((first, f1 >= 1, reply.declined is not None, min(f1, 1)))
    return Scores(len(pairs), *np.mean(rows, axis=0).tolist())
