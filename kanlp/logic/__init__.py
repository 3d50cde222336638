"""Clauses, facts, joins, and answers with proofs."""
