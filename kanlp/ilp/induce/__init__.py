"""Learning from labelled examples, for predicates of any arity."""
