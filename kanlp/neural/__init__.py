"""ProbLog programs whose probabilities come from networks, trained end to end."""
