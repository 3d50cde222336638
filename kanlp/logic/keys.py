"""Sets of integer keys and of rows, the currency between joins."""

import numpy as np

from kanlp.kernels import Bools, Ints, kernel


class KeyIndex:
    """The distinct keys of an array in order of first occurrence, with constant-time look-up."""

    def __init__(self, keys: Ints) -> None:
        keys = np.ascontiguousarray(keys, dtype=np.int64)
        self._slots = np.full(1 << (2 * len(keys) + 1).bit_length(), -1, dtype=np.int32)
        self.keys = np.empty(len(keys), dtype=np.int64)
        #: Where each of the given keys stands in `keys`.
        self.positions, count = _probe(self._slots, self.keys, keys, True)
        self.keys = self.keys[:count]

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Ints) -> Ints:
        """The position of each key, or -1."""
        return _probe(self._slots, self.keys, np.ascontiguousarray(keys, dtype=np.int64), False)[0]

    def holds(self, keys: Ints) -> Bools:
        return self.find(keys) >= 0


@kernel
def _probe(slots: Ints, stored: Ints, keys: Ints, insert: bool) -> tuple[Ints, int]:
    positions = np.empty(len(keys), dtype=np.int32)
    mask, count = len(slots) - 1, 0
    for i in range(len(keys)):
        key = keys[i]
        slot = (((key ^ (key >> 29)) * 0x2545F4914F6CDD1D) >> 32) & mask
        while slots[slot] >= 0 and stored[slots[slot]] != key:
            slot = (slot + 1) & mask
        if insert and slots[slot] < 0:
            slots[slot] = count
            stored[count] = key
            count += 1
        positions[i] = slots[slot]
    return positions, count


def row_keys(rows: Ints) -> Ints:
    """One key for each row of codes, in the rows' lexical order. Keys of wide rows compare within one call."""
    keys: Ints = np.zeros(len(rows), dtype=np.int64)
    for position, column in enumerate(rows.T):
        if position >= 2:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = (keys << 31) | column
    return keys


def distinct_rows(rows: Ints) -> Ints:
    """The rows in lexical order, each once."""
    if rows.shape[1] == 1 and len(rows) and 0 <= rows.min() <= rows.max() < 8 * len(rows):
        present = np.zeros(rows.max() + 1, dtype=np.bool_)
        present[rows[:, 0]] = True
        return np.flatnonzero(present).astype(rows.dtype)[:, None]
    keys = row_keys(rows)
    if (keys[1:] > keys[:-1]).all():
        return rows
    if rows.shape[1] == 2 and keys.min() >= 0:  # The keys hold the rows, and sort several times as fast alone.
        keys.sort()
        keys = keys[np.append(True, keys[1:] > keys[:-1])]
        return np.column_stack([(keys >> 31).astype(rows.dtype), (keys & (1 << 31) - 1).astype(rows.dtype)])
    order = np.argsort(keys)
    return rows[order[np.diff(keys[order], prepend=-1) > 0]]


def rows_among(rows: Ints, others: Ints) -> Bools:
    """Which of the rows occur among the others."""
    keys = row_keys(np.concatenate([rows, others]))
    return KeyIndex(keys[len(rows) :]).holds(keys[: len(rows)])
