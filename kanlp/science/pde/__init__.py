"""Differential equations on a box: reading a problem, solving it with a KAN, and judging the solution."""
