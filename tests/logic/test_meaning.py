"""A program means what stock ProbLog says that its export means."""

import random

import pytest

import kanlp
from kanlp import Atom
from kanlp.logic.names import quote, spell, spell_predicate
from kanlp.logic.vocabulary import Vocabulary
from tests import oracles

CONSTANTS = ["a", "007", "7", "1e5", "Élan", "_x", "O'Brien", "end\\", "50%25", "a b", "'); halt.", "-1", "[]", "is"]
PREDICATES = ["r", "r_n", "r_p", "length", "is", "query", "known_r", "r_1", "_hyp", "P106", "co-occurs", "it's", "sort"]
ARITIES = [1, 1, 2, 2, 2, 3]


class Generator:
    """Random clauses over awkward names, within what our evaluator covers."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.constants = rng.sample(CONSTANTS, 4)
        self.arities = dict(zip(rng.sample(PREDICATES, len(ARITIES)), ARITIES, strict=True))
        self.facts = [
            Atom(name, tuple(rng.choices(self.constants, k=arity)))
            for name, arity in self.arities.items()
            for _ in range(2 * arity + 1)
        ]
        self.constants = sorted({name for fact in self.facts for name in fact.args})
        self.entries = Vocabulary.of(self.arities, weighted=True).entries
        self.readable = [(spell_predicate(entry.stored), entry.arity) for entry in self.entries.values()]
        self.lines, self.helpers = [], 0

    def term(self, variables):
        return spell(self.rng.choice(self.constants)) if self.rng.random() < 0.12 else self.rng.choice(variables)

    def atom(self, variables):
        name, arity = self.rng.choice(self.readable)
        args = [self.term(variables) for _ in range(arity)]
        return f"{name}({','.join(args)})", [arg for arg in args if arg in variables]

    def body(self, variables, bound=()):
        """Literals, and the variables that they bind."""
        literals, outer, bound = [], list(bound), []
        for _ in range(self.rng.randint(1, 2)):
            text, used = self.atom(variables)
            literals.append(text)
            bound += used
        tested = [v for v in outer if v != "Z"] if self.rng.random() < 0.4 else bound
        if tested and self.rng.random() < 0.3:
            literals.append("\\+" + self.atom(tested)[0])
        if tested and self.rng.random() < 0.4 and (left := self.rng.choice(tested)) != (right := self.term(tested)):
            literals.append(f"{left} \\= {right}")
        return literals, sorted(set(bound))

    def helper(self):
        self.helpers += 1
        return f"h{self.helpers}"

    def derived(self):
        """A relation of several clauses, perhaps recursive."""
        name, (edge, _) = self.helper(), self.rng.choice([p for p in self.readable if p[1] == 2])
        second = f"{name}(X,Z), {self.rng.choice([name, edge])}(Z,Y)" if self.rng.random() < 0.6 else f"{edge}(Y,X)"
        self.lines += [f"{name}(X,Y) :- {edge}(X,Y).", f"{name}(X,Y) :- {second}."]
        self.readable.append((name, 2))

    def condition(self, head, bound):
        """Literals that read a helper, and the head variables that they bind."""
        literals, used = self.body([*head, "A", "B"])
        shared, local = [v for v in used if v in head], [v for v in used if v not in head]
        if not shared or not local:
            return literals, shared
        name, args, kind = self.helper(), ",".join(shared), self.rng.random()
        way = f"{name}({args},{','.join(local)})"
        self.lines += [f"{way} :- {', '.join(literals)}.", f"{name}({args}) :- {way}."]
        counting = f"findall([{','.join(local)}], {way}, L), sort(L,S), length(S,N)"
        n, k = f"N{self.helpers}", self.rng.randint(1, 3)
        # ProbLog's findall does not end on a goal that is recursive.
        countable = not any(literal.lstrip("\\+").startswith("h") for literal in literals)
        if kind < 0.25 and countable and set(shared) <= set(bound):
            self.lines.append(f"{name}_count({args},N) :- {counting}.")
            return [f"{name}_count({args},{n})", f"{n} {self.rng.choice(['<', '=<'])} {k}"], shared
        if kind < 0.4 and set(shared) <= set(bound):
            return [f"\\+{name}({args})"], shared
        if kind < 0.7 and countable:
            self.lines.append(f"{name}_ways({args},N) :- {name}({args}), {counting}.")
            return [f"{name}_ways({args},{n})", f"{n} {self.rng.choice(['>=', '>', '='])} {k}"], shared
        return [f"{name}({args})"], shared

    def clause(self, entry):
        exception = self.rng.random() < 0.3
        args = [
            self.term(["X", "Y", "W"][: entry.arity]) if self.rng.random() < 0.3 else v for v in "XYW"[: entry.arity]
        ]
        head = sorted({arg for arg in args if arg in ("X", "Y", "W")})
        literals, bound = [], list(head) if exception else []
        for _ in range(self.rng.randint(1, 2)):
            more, used = self.condition(head, bound) if self.rng.random() < 0.6 else self.body([*head, "Z"], bound)
            literals += more
            bound += used
        literals += [f"anything({variable})" for variable in head if variable not in bound]
        if head and self.rng.random() < 0.3:
            literals.append(f"\\+{spell_predicate(entry.stored)}({','.join(args)})")
        chance = self.rng.choice([0.1, 0.35, 0.8, 1.0, 1e-4] + [None] * (not exception))
        prefix = ("" if chance is None else f"{chance}::") + "\\+" * exception
        self.lines.append(f"{prefix}{spell_predicate(entry.name)}({','.join(args)}) :- {', '.join(literals)}.")

    def program(self):
        self.lines += [f"anything({spell(name)})." for name in self.constants]
        if self.rng.random() < 0.5:
            self.derived()
        for entry in self.entries.values():
            for _ in range(self.rng.randint(0, 3)):
                self.clause(entry)
        empty = kanlp.learn(self.facts, proposals=False, matrix=False)
        return empty.with_text(empty.text + "\n".join(self.lines))

    def goal(self):
        def atom(variables):
            name = self.rng.choice(list(self.arities))
            constant = self.rng.choice([0, 0.5, 0.9])
            args = [
                quote(self.rng.choice(self.constants))
                if self.rng.random() < constant or not variables
                else self.rng.choice(variables)
                for _ in range(self.arities[name])
            ]
            return f"{quote(name)}({', '.join(args)})", [arg for arg in args if arg in variables]

        text, bound = atom(["X", "Y", "Z"])
        if (kind := self.rng.random()) < 0.3:
            text += ", " + atom(["X", "Y"])[0]
        elif kind < 0.45:
            text += ", \\+" + atom(bound)[0]
        elif kind < 0.55 and bound:
            text += f", {bound[0]} \\= {quote(self.constants[0])}"
        return text


@pytest.mark.parametrize("seed", range(60))
def test_random_programs_with_awkward_names(seed):
    generator = Generator(seed)
    program = generator.program()
    goals = [generator.goal() for _ in range(6)]
    for goal, result in zip(goals, program.query_all(goals, top=0, why=True), strict=True):
        assert result.note is None  # so that our own evaluator answered
        exported = program.export(queries=[goal])
        alone = "query(goal_1" not in exported
        ours = {a.args if alone else tuple(a.bindings.values()): a.probability for a in result.answers}
        theirs = {args: p for (_, args), p in oracles.problog(exported).items()}
        assert len(ours) == len(result.answers)
        for key in ours.keys() | theirs.keys():
            assert ours.get(key, 0) == pytest.approx(theirs.get(key, 0), abs=1e-9), (goal, key)
        if alone:
            assert [a.proofs[0].probability for a in result.answers] == pytest.approx(list(ours.values()))
        best = program.query(goal, top=2)
        assert [a.probability for a in best] == pytest.approx([a.probability for a in result.answers[:2]])
    assert len(program.show()) >= sum("::" in line for line in generator.lines)


def test_a_learned_program_in_problog(noisy, noisy_facts):
    for name, rows in oracles.as_tuples(noisy_facts).items():
        first = min(rows)
        goals = [f"{name}(X)"] if len(first) == 1 else [f"{name}({first[0]}, Y)", f"{name}(X, {first[1]})"]
        theirs = {args: p for (_, args), p in oracles.problog(noisy.export(queries=goals)).items()}
        ours = {a.args: a.probability for goal in goals for a in noisy.query(goal, top=0)}
        assert ours == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize("goal", ["likes(p3, Y)", "likes(X, Y)", "likes(p3, Y), knows(Y, Z)", "likes(X, p5)"])
@pytest.mark.parametrize("new", [False, True])
def test_the_best_few_are_the_start_of_all(noisy, goal, new):
    noisy = noisy.with_text(noisy.text + "0.01::likes(X,Y) :- known_lives(X,_), known_knows(_,Y).")
    everything = noisy.query(goal, top=0, new=new)
    assert len(everything) > 7 and new != any(answer.probability == 1 for answer in everything)
    for top in (1, 7):
        assert noisy.query(goal, top=top, new=new) == everything[:top]


def test_rules_over_uncertain_rules_go_to_problog(mutations):
    program = mutations.with_text(mutations.text + "0.5::at_risk(X) :- predisposes_to(X, sarcoma).\n")
    (base,) = mutations.query("predisposes_to(tp53_r273h, sarcoma)")
    (result,) = program.query_all(["at_risk(X)"], why=True)
    expected = {("tp53_r175h",): 0.5, ("tp53_r248q",): 0.5, ("tp53_r273h",): 0.5 * base.probability}
    assert {a.args: a.probability for a in result.answers} == pytest.approx(expected)
    assert "ProbLog answered" in result.note


def test_goals_compare_with_numbers_that_the_facts_lack():
    program = kanlp.learn([("oak", "age", 30), ("yew", "age", 900), ("elm", "age", "unknown")])
    known = [a.args for a in program.query("age(X, A), A > 30.5, 1 < 2") if a.probability == 1]
    assert known == [("yew", "900")]
    with pytest.raises(kanlp.KanlpError, match="number"):
        program.query("age(X, A), A > unknown")
