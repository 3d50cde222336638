"""Splines, and the networks built from them."""
