"""A graph of any size, with power-law degrees and noisy rules whose probabilities are known."""

import numpy as np
from scipy import sparse

#: Each target's rules: a chain of relations, where ~ marks an inverse, and its probability.
RULES = {
    "t1": [(("a", "b"), 0.8)],
    "t2": [(("c", "~d"), 0.5), (("~e",), 0.3)],
    "t3": [(("a", "c", "e"), 0.6)],
    "t4": [(("d",), 0.9), (("b", "e"), 0.2)],
}
EXPONENT = 0.7  # The k-th most popular object gets a share of k^-0.7, which gives degrees a tail of d^-2.4.
NOISE = 0.03  # The share of each target's facts that no rule explains.


def write(path, facts, seed=0):
    """About so many facts as tab-separated triples. Returns their number."""
    random, names = np.random.default_rng(seed), facts // 14
    shares = np.arange(1, names + 1) ** -EXPONENT
    shares /= shares.sum()

    def edges(count, subjects):
        ends = subjects(count), random.permutation(names)[random.choice(names, count, p=shares)]
        found = sparse.csr_array((np.ones(count), ends), shape=(names, names)).sign()
        return found - sparse.diags_array(found.diagonal())

    def busy(count):
        weights = np.sqrt(shares)
        return random.permutation(names)[random.choice(names, count, p=weights / weights.sum())]

    relations = {name: edges(int(1.32 * names), busy) for name in "abcdef"}
    for target, rules in RULES.items():
        parts = []
        for chain, probability in rules:
            steps = [relations[r[1:]].T if r.startswith("~") else relations[r] for r in chain]
            pairs = steps[0]
            for step in steps[1:]:
                pairs = pairs @ step
            pairs = sparse.csr_array(pairs)
            pairs.eliminate_zeros()
            pairs.data = (random.random(pairs.nnz) < probability) * 1.0
            parts.append(pairs)
        explained = sum(parts)
        relations[target] = explained + edges(int(NOISE * explained.count_nonzero()), busy)
    count = 0
    with open(path, "w") as file:  # noqa: PTH123
        for name, pairs in relations.items():
            subjects, objects = pairs.nonzero()
            file.writelines(f"e{x}\t{name}\te{y}\n" for x, y in zip(subjects.tolist(), objects.tolist(), strict=True))
            count += len(subjects)
    return count
