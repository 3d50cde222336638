"""Sets of examples and of substitutions as bits, and how many examples many conjunctions cover.

An example's substitutions form a bag. Bags lie 64 to a block, and word j of a block holds the j-th
substitution of each of its bags, so "some substitution passes" is an OR over the block's words.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kanlp.kernels import Bools, Floats, Ints, inlined, kernel

Words = NDArray[np.uint64]
#: A weight is rounded to a whole number up to this. Each binary digit costs a pass over the sets.
MAX_WEIGHT = 7


def pack(flags: Bools) -> Words:
    """[..., n] as [..., words]."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), dtype=np.uint8)
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)


def unpack(words: Words, count: int | None = None) -> Bools:
    bits = np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little")
    return bits.view(np.bool_)


def size(words: Words) -> Ints:
    """How many bits each set has."""
    return np.asarray(np.bitwise_count(words).sum(axis=-1, dtype=np.int64))


def fingerprints(words: Words) -> Words:
    """One number for each set [sets, words], which unequal sets all but never share."""
    mixed = words * (np.arange(words.shape[1], dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C16) + np.uint64(0xD1342543))
    return np.asarray(((mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x2545F4914F6CDD1D)).sum(axis=1))


def distinct(sets: Words) -> Ints:
    """Where each different set first stands among some [sets, words], in order."""
    return np.sort(np.unique(fingerprints(sets), return_index=True)[1])


class Blocks(NamedTuple):
    """Block b has the words `starts[b]` to `starts[b + 1]`, and the examples `examples[64 b : 64 b + 64]`."""

    starts: Ints
    #: -1 fills the last block.
    examples: Ints

    @classmethod
    def of(cls, examples: Ints) -> tuple["Blocks", Ints]:
        """The blocks for substitutions that come in runs of one example, and each substitution's bit."""
        firsts = np.flatnonzero(np.diff(examples, prepend=-1))
        sizes = np.diff(firsts, append=len(examples))
        order = np.argsort(-sizes, kind="stable")  # Bags of one size together waste few bits.
        starts = np.concatenate([[0], np.cumsum(sizes[order][::64])])
        block, lane = np.divmod(np.argsort(order), 64)
        places = np.repeat(64 * (starts[block] - firsts) + lane, sizes) + 64 * np.arange(len(examples))
        return cls(starts, np.pad(examples[firsts[order]], (0, -len(order) % 64), constant_values=-1)), places

    def gathered(self, flags: Bools) -> Words:
        """Flags of all examples [..., examples] as a word for each block."""
        return pack(flags[..., self.examples] & (self.examples >= 0))

    def spread(self, flags: Bools) -> Words:
        """The same as sets of substitutions."""
        return np.repeat(self.gathered(flags), np.diff(self.starts), axis=-1)

    def covers(self, sets: Words) -> Words:
        """The bags that have a substitution in each set."""
        return np.bitwise_or.reduceat(sets, self.starts[:-1], axis=-1)

    def bag_counts(self, sets: Words) -> Ints:
        """How many substitutions of each bag are in each set [sets, bags]."""
        bits = unpack(sets).reshape(len(sets), -1, 64)
        return np.add.reduceat(bits, self.starts[:-1], axis=1, dtype=np.int32).reshape(len(sets), -1)

    def of_bits(self) -> Ints:
        """The example of each bit."""
        return np.repeat(self.examples.reshape(-1, 64), np.diff(self.starts), axis=0).ravel()


class Focus(NamedTuple):
    """What a search is after: each example's weight as one to cover and as one to avoid, in units of `unit`."""

    weights: Ints  # [2, examples]
    unit: float = 1.0

    @classmethod
    def of(cls, wanted: Bools | Floats, unwanted: Bools | Floats) -> "Focus":
        weights: Any = np.stack([wanted, unwanted])
        if weights.dtype == np.bool_:
            return cls(weights.astype(np.uint8))
        unit = float(weights.max()) / MAX_WEIGHT or 1.0
        # Rounding that carries its remainder on keeps the many small weights from all vanishing.
        rounded = np.diff(np.floor(np.cumsum(weights / unit, axis=1)), prepend=0)
        return cls(rounded.clip(0, MAX_WEIGHT).astype(np.uint8), unit)

    def reversed(self) -> "Focus":
        return self._replace(weights=self.weights[::-1])

    def totals(self, examples: Ints | slice = slice(None)) -> Floats:
        return np.asarray(self.weights[:, examples].sum(axis=1) * self.unit)

    def of_sets(self, sets: Words) -> Floats:
        """The two weights of each set of examples [2, sets]."""
        count = self.weights.shape[1]
        examples = np.pad(np.arange(count), (0, -count % 64), constant_values=-1)
        return self.of_rows(Blocks(np.arange(sets.shape[1] + 1), examples), sets)

    def of_rows(self, blocks: Blocks, sets: Words) -> Floats:
        """The same for sets of substitutions."""
        everything = np.full((1, sets.shape[1]), ~np.uint64(0))
        weights = covered_weights(everything, np.ascontiguousarray(sets.T), blocks.starts, self.planes(blocks))
        return weights[:, 0] * self.unit

    def planes(self, blocks: Blocks) -> Words:
        """The weights' binary digits [blocks, digits, 2]."""
        digits = np.arange(max(int(self.weights.max()).bit_length(), 1), dtype=np.uint8)[:, None, None]
        return np.ascontiguousarray(blocks.gathered(self.weights >> digits & 1 > 0).transpose(2, 0, 1))


@inlined
def _ones(word: np.uint64) -> np.uint64:
    """LLVM knows this idiom, and makes one instruction of it."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def covered_weights(sets: Words, columns: Words, starts: Ints, planes: Words) -> Ints:
    """The weight to cover, and to avoid, of the bags where each set meets each column [2, sets, columns].

    `columns` is [words, columns], so that the inner loops run along them.
    """
    width = columns.shape[1]
    weights = np.zeros((2, len(sets), width), dtype=np.uint64)
    hit = np.empty(width, dtype=np.uint64)
    for block in range(len(planes)):
        watched = np.uint64(0)
        for digit in range(planes.shape[1]):
            watched |= planes[block, digit, 0] | planes[block, digit, 1]
        for i in range(len(sets)):
            empty = True
            for word in range(starts[block], starts[block + 1]):
                own, row = sets[i, word] & watched, columns[word]
                if own and empty:
                    empty = False
                    for c in range(width):
                        hit[c] = own & row[c]
                elif own:
                    for c in range(width):
                        hit[c] |= own & row[c]
            for digit in range(0 if empty else planes.shape[1]):
                for side in range(2):
                    plane, total = planes[block, digit, side], weights[side, i]
                    if plane:
                        for c in range(width):
                            total[c] += _ones(hit[c] & plane) << np.uint64(digit)
    return weights
