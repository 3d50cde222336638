"""Word profiles: what a word means, as a curve over a basis of other words."""
