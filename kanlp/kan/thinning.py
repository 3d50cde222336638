"""Bounding the work on many rows."""


def at_most(most: int, count: int) -> slice:
    """Picks up to `most` of `count` rows, evenly spaced."""
    return slice(None, None, -(-count // most))
