"""How large a piece of input may be. Each limit is far above real use, and keeps a bad file from taking all memory."""

#: Characters in a line of a table, or of a file of goals or questions.
LINE = 10_000_000
#: Brackets within brackets, in Prolog text. This is well below Python's limit on recursion.
NESTING = 100
#: Arguments of a predicate.
ARITY = 255
#: Literals in a goal, whose solver recurses once for each.
GOAL = 255
#: A compressed file may unpack to this many bytes, or else to this multiple of its own size.
UNPACKED, RATIO = 200_000_000, 300


def most_unpacked(size: int) -> int:
    return max(UNPACKED, RATIO * size)
