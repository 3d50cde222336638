"""Find the rules and exceptions that fire on an atom, and the facts that they rest on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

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
from kanlp.logic.grid import ground_frame
from kanlp.logic.proofs import Evidence, Proof, Reason
from kanlp.logic.rules import Condition, Rule, head_variables, local_variables, reads
from kanlp.logic.theory import Theory
from kanlp.logic.wording import Wording

#: How many groundings of a condition are shown, and among how many they are chosen.
SHOWN_GROUNDINGS, TRIED_GROUNDINGS = 3, 300
#: How many derived atoms under one answer are explained in their turn.
MAX_LEMMAS = 50
#: How many atoms share a join. More would hold more groundings in memory, and save no time.
BATCH = 1000


class _Ways(NamedTuple):
    """How many groundings a condition has for one atom, and the values of its local variables in some of them."""

    number: int
    local: list[Variable]
    values: Ints


class Prover:
    def __init__(self, theory: Theory, wording: Wording) -> None:
        self.theory, self.store, self.wording, self.vocabulary = theory, theory.store, wording, wording.vocabulary
        #: Their atoms need no proof of their own.
        self.types = wording.types
        self._rounds: dict[Predicate, dict[tuple[int, ...], int]] = {}

    def proofs(self, predicate: Predicate, rows: Ints) -> list[Proof]:
        proofs = []
        for proof, derived in self._direct(predicate, rows):
            lemmas: list[Proof] = []
            for atom in derived:  # grows on the way
                if len(lemmas) < MAX_LEMMAS:
                    ((lemma, further),) = self._direct(atom.predicate, self.store.row_of(atom), first_only=True)
                    lemmas.append(lemma)
                    derived += [other for other in further if other not in derived]
            proofs.append(replace(proof, lemmas=tuple(lemmas)))
        return proofs

    def _direct(self, predicate: Predicate, rows: Ints, first_only: bool = False) -> list[tuple[Proof, list[Atom]]]:
        """Each atom's proof without lemmas, and the derived atoms that its best groundings rest on."""
        head = head_variables(predicate[1])
        frame = ground_frame(self.store, rows)
        fact = self.vocabulary.as_fact(Atom(predicate[0], head))
        stated = set(join.tally(self.theory.facts, [fact], head, rows).seeds.tolist())
        known: set[int] = set()
        fired: list[tuple[Rule, list[int]]] = []
        for rule in (rule for rule in self.theory.rules(predicate) if rule.weight):
            places = frame.meeting(rule.conditions)[0].tolist()
            if self.wording.restates_facts(rule):
                known |= stated.intersection(places)
            else:
                fired.append((rule, places))
        atoms = [Atom(predicate[0], self.store.decode(row)) for row in rows]
        found: list[list[tuple[Rule, Reason, list[Atom]]]] = [[] for _ in atoms]
        for rule, places in fired:
            if places := [place for place in places if rule.exception or place not in known]:
                for place, pair in zip(
                    places, self._reasons(rule, [atoms[p] for p in places], rows[places]), strict=True
                ):
                    found[place] += [(rule, *pair)] if pair else []
        results = []
        for place, atom in enumerate(atoms):
            reasons = sorted(found[place][: 1 if first_only else None], key=lambda entry: -entry[1].probability)
            if reasons and len(atom.args) == 1 and not any(reason.evidence for _, reason, _ in reasons):
                rule, reason, _ = reasons[0]
                reasons[0] = rule, replace(reason, evidence=tuple(self._memberships(rule, rows[place]))), []
            kinds = [tuple(reason for rule, reason, _ in reasons if rule.exception == kind) for kind in (False, True)]
            derived = list(dict.fromkeys(atom for *_, atoms in reasons for atom in atoms))
            results.append((Proof(self.wording.text([atom]), place in known, kinds[0], kinds[1]), derived))
        return results

    def _memberships(self, rule: Rule, row: Ints) -> Iterator[Evidence]:
        """A fact that puts a name in each type of a unary rule. Types go without saying only beside other facts."""
        for predicate in sorted(reads(rule)):
            if predicate[0] in self.types:
                ((proof, _),) = self._direct(predicate, row[None], first_only=True)
                yield from (evidence for reason in proof.rules for evidence in reason.evidence)

    def _reasons(self, rule: Rule, atoms: list[Atom], rows: Ints) -> Iterator[tuple[Reason, list[Atom]] | None]:
        """A rule is joined and worded once for all atoms. None if it fires only through what an atom has led to."""
        text, english = self.wording.rule(rule), self.wording.rule_sentence(rule)
        joined = [self._joined(rule, condition, atoms, rows) for condition in rule.conditions]
        for atom, *ways in zip(atoms, *joined, strict=True):
            if (found := self._evidence(rule, atom, ways)) is None:
                yield None
                continue
            coins = math.prod(
                way.number for way, condition in zip(ways, rule.conditions, strict=True) if condition.each
            )
            chance = rule.probability if coins == 1 and rule.probability else -math.expm1(-rule.weight * coins)
            yield Reason(text, rule.line, chance, found[0], english), found[1]

    def _joined(self, rule: Rule, condition: Condition, atoms: list[Atom], rows: Ints) -> Iterator[_Ways]:
        literals, head = condition.literals, head_variables(rows.shape[1])
        local = local_variables(literals, rule.head)
        for start in range(0, len(rows), BATCH):
            seeds = rows[start : start + BATCH]
            tally, counts = join.tally(self.store, literals, head, seeds), np.zeros(len(seeds), dtype=np.int64)
            counts[tally.seeds] = tally.counts
            owners, values = join.groundings(self.store, literals, local, head, seeds, most=TRIED_GROUNDINGS)
            ends = np.searchsorted(owners, np.arange(len(seeds) + 1)).tolist()
            for place, count in enumerate(counts.tolist()):
                tried = values[ends[place] : ends[place + 1]]
                if count > len(tried) and self._round(atoms[start + place]) >= 0:  # The first few may all be circular.
                    tried = join.groundings(self.store, literals, local, head, seeds[place : place + 1])[1]
                yield _Ways(count, local, tried)

    def _evidence(self, rule: Rule, atom: Atom, found: list[_Ways]) -> tuple[tuple[Evidence, ...], list[Atom]] | None:
        binding: dict[Variable, Term] = dict(zip(head_variables(len(atom.args)), atom.args, strict=True))
        fact = self.vocabulary.as_fact(atom)
        guards = (fact, Negation(fact)) if rule.exception else ()
        evidence, derived = [], []
        for condition, ways in zip(rule.conditions, found, strict=True):
            told = (x for x in condition.literals if is_numeric(x) or not isinstance(x, Comparison))
            shown = [x for x in (substitute(literal, binding) for literal in told) if x not in guards]
            if all(isinstance(x, Atom) and x.name in self.types for x in shown):
                continue
            groundings = self._best(ways, shown, atom)
            if ways.number and not groundings:
                return None
            derived += [x for best in groundings[:1] for x in best if isinstance(x, Atom) and self._round(x) >= 0]
            opened = anonymous_singletons(atom, shown)
            evidence.append(
                Evidence(
                    self.wording.text(opened),
                    ways.number,
                    tuple(map(self.wording.worked, groundings)),
                    condition.low == 0,
                    tuple(map(self.wording.sentence, groundings if condition.low else [opened])),
                )
            )
        return tuple(evidence), derived

    def _best(self, ways: _Ways, shown: Sequence[Literal], atom: Atom) -> list[list[Literal]]:
        values, before = ways.values, self._round(atom) if self._round(atom) >= 0 else math.inf
        if len(values) > 1:
            values = values[np.argsort(-self.theory.rarity[values].sum(axis=1), kind="stable")]
        best: list[list[Literal]] = []
        for row in values:
            binding = dict(zip(ways.local, self.store.decode(row), strict=True))
            grounding = [substitute(literal, binding) for literal in shown]
            if all(self._round(x) < before for x in grounding if isinstance(x, Atom)):
                best.append(grounding)
                if len(best) == SHOWN_GROUNDINGS:
                    break
        return best

    def _round(self, atom: Atom) -> int:
        """When forward chaining derived an atom, or -1. A proof rests only on earlier atoms, so it has no circles."""
        if atom.name in self.types or atom.predicate not in self.theory.clauses:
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
        return self._rounds[atom.predicate].get(tuple(self.store.row_of(atom)[0].tolist()), -1)
