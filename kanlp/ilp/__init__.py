"""The rule learner: propose, tabulate, rule matrix, filter, weigh."""
