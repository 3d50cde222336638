"""Find the rules and exceptions that fire on an atom, and the facts that they rest on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kanlp.kernels import Ints
from kanlp.logic import join
from kanlp.logic.clauses import (
    Atom,
    Comparison,
    Literal,
    Negation,
    Predicate,
    Term,
    Variable,
    anonymous_singletons,
    is_numeric,
    substitute,
)
from kanlp.logic.grid import Frame, Grid
from kanlp.logic.proofs import Evidence, Proof, Reason
from kanlp.logic.rules import Rule, head_variables, local_variables
from kanlp.logic.theory import Theory
from kanlp.logic.wording import Wording

#: How many groundings of a condition are shown, and among how many they are chosen.
SHOWN_GROUNDINGS, TRIED_GROUNDINGS = 3, 300
#: How many derived atoms under one answer are explained in their turn.
MAX_LEMMAS = 50


class Prover:
    def __init__(self, theory: Theory, wording: Wording) -> None:
        self.theory, self.store, self.wording, self.vocabulary = theory, theory.store, wording, wording.vocabulary
        self.silent = wording.types  # Their atoms need no proof of their own.
        self._rarity = -np.log1p(theory.facts.occurrences())
        self._rounds: dict[Predicate, dict[tuple[int, ...], int]] = {}

    def proofs(self, predicate: Predicate, rows: Ints) -> list[Proof]:
        proofs = []
        for proof, derived in self._direct(predicate, rows):
            lemmas: list[Proof] = []
            for atom in derived:  # grows on the way
                if len(lemmas) < MAX_LEMMAS:
                    ((lemma, further),) = self._direct(atom.predicate, self._encoded(atom), first_only=True)
                    lemmas.append(lemma)
                    derived += [other for other in further if other not in derived]
            proofs.append(replace(proof, lemmas=tuple(lemmas)))
        return proofs

    def _direct(self, predicate: Predicate, rows: Ints, first_only: bool = False) -> list[tuple[Proof, list[Atom]]]:
        """Each atom's proof without lemmas, and the derived atoms that its best groundings rest on."""
        head = head_variables(predicate[1])
        frame = Frame(Grid(self.store, head, rows, None), np.arange(len(rows)))
        fact = Atom(self.vocabulary.stored.get(predicate, predicate[0]), head)
        stated = set(join.tally(self.theory.facts, [fact], head, rows).seeds.tolist())
        known: set[int] = set()
        fired: list[list[Rule]] = [[] for _ in rows]
        for rule in self.theory.rules(predicate):
            states = self.wording.restates_facts(rule)
            for row in frame.meeting(rule.conditions)[0].tolist() if rule.weight else ():
                if not states:
                    fired[row].append(rule)
                elif row in stated:
                    known.add(row)
        results = []
        for row, rules in enumerate(fired):
            atom = Atom(predicate[0], self.store.decode(rows[row]))
            found = [
                (rule, self._reason(rule, atom, rows[row])) for rule in rules if rule.exception or row not in known
            ]
            reasons = [(rule.exception, *pair) for rule, pair in found if pair][: 1 if first_only else None]
            reasons.sort(key=lambda entry: -entry[1].probability)
            kinds = [tuple(reason for exception, reason, _ in reasons if exception == kind) for kind in (False, True)]
            derived = list(dict.fromkeys(atom for *_, atoms in reasons for atom in atoms))
            results.append((Proof(self.wording.text([atom]), row in known, kinds[0], kinds[1]), derived))
        return results

    def _reason(self, rule: Rule, atom: Atom, row: Ints) -> tuple[Reason, list[Atom]] | None:
        """None if the rule fires only through atoms that were derived from this one."""
        head = head_variables(len(row))
        binding: dict[Variable, Term] = dict(zip(head, atom.args, strict=True))
        fact = Atom(self.vocabulary.stored.get(atom.predicate, atom.name), atom.args)
        guards = fact, Negation(fact)
        evidence, derived, coins = [], [], 1
        for condition in rule.conditions:
            literals = [substitute(literal, binding) for literal in condition.literals]
            ways = int(join.tally(self.store, literals).counts.sum())
            coins *= ways if condition.each else 1
            shown = [
                x
                for x in literals
                if (is_numeric(x) or not isinstance(x, Comparison)) and not (rule.exception and x in guards)
            ]
            if all(isinstance(x, Atom) and x.name in self.silent for x in shown):
                continue
            groundings = self._groundings(literals, shown, atom) if ways else []
            if ways and not groundings:
                return None
            derived += [x for x in (groundings[0] if ways else []) if isinstance(x, Atom) and self._round(x) >= 0]
            evidence.append(
                Evidence(
                    self.wording.text(anonymous_singletons(atom, shown)),
                    ways,
                    tuple(map(self.wording.worked, groundings)),
                    condition.low == 0,
                    tuple(
                        map(self.wording.sentence, groundings if condition.low else [anonymous_singletons(atom, shown)])
                    ),
                )
            )
        chance = rule.probability if coins == 1 and rule.probability else -math.expm1(-rule.weight * coins)
        return Reason(
            self.wording.rule(rule), rule.line, chance, tuple(evidence), self.wording.rule_sentence(rule)
        ), derived

    def _groundings(self, literals: list[Literal], shown: Sequence[Literal], atom: Atom) -> list[list[Literal]]:
        local = local_variables(literals, atom)
        before = self._round(atom) if self._round(atom) >= 0 else math.inf
        _, values = join.groundings(
            self.store, literals, local, most=TRIED_GROUNDINGS if before == math.inf else join.UNLIMITED
        )
        best: list[list[Literal]] = []
        for row in values[np.argsort(-self._rarity[values].sum(axis=1), kind="stable")]:
            binding = dict(zip(local, self.store.decode(row), strict=True))
            grounding = [substitute(literal, binding) for literal in shown]
            if all(self._round(x) < before for x in grounding if isinstance(x, Atom)):
                best.append(grounding)
                if len(best) == SHOWN_GROUNDINGS:
                    break
        return best

    def _round(self, atom: Atom) -> int:
        """When forward chaining derived an atom, or -1. A proof rests only on earlier atoms, so it has no circles."""
        if atom.name in self.silent or atom.predicate not in self.theory.clauses:
            return -1
        if atom.predicate not in self._rounds:
            added = [
                (number, rows[atom.predicate])
                for number, rows in enumerate(self.theory.rounds)
                if atom.predicate in rows
            ]
            if not added:
                return -1
            self._rounds[atom.predicate] = {tuple(row): number for number, rows in added for row in rows.tolist()}
        return self._rounds[atom.predicate].get(tuple(self._encoded(atom)[0].tolist()), -1)

    def _encoded(self, atom: Atom) -> Ints:
        return self.store.encode([tuple(map(str, atom.args))], len(atom.args))
