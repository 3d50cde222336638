"""The Prolog export gives our answers in SWI-Prolog, without a warning."""

import json
import random
import re

import pytest

import kanlp
from kanlp.logic.clauses import Atom, Clause, Variable
from kanlp.logic.names import quote, spell, spell_predicate
from kanlp.logic.prolog_export import prolog_lines
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary
from tests import oracles
from tests.logic.test_names import AWKWARD
from tests.worlds import written

RULES = """path(X,Y) :- path(X,Z), {edge}(Z,Y).
path(X,Y) :- {edge}(X,Y).
odd(X,Y) :- {edge}(X,Y).
even(X,Y) :- odd(X,Z), {edge}(Z,Y).
odd(X,Y) :- even(X,Z), {edge}(Z,Y).
apart(X,Y) :- {node}(X), {node}(Y), \\+path(X,Y), X \\= Y.
hub(X) :- {node}(X), findall(Y, path(X,Y), L), sort(L,S), length(S,N), N >= 3.
leaf(X) :- {node}(X), \\+{edge}(X,_).
other(X) :- {edge}(X,Unused), X \\= {name}.
cyclic :- path(_X,_X).
acyclic :- \\+cyclic."""
HEADS = {"path": 2, "odd": 2, "even": 2, "apart": 2, "hub": 1, "leaf": 1, "other": 1, "cyclic": 0, "acyclic": 0}
NAMES = ["O'Brien", "a\\", "50%25", "Élan", "_x", "-1", "1.50", "1.5", "007", "[]", "table", "a\nb", "'). halt."]
NAMES += ["single_alk(1)", "bond(n,group(ch3,-2))", "dynamic(a)", "-", "mod", ""]
CLASHES = ["succ", "length", "member", "sort", "append", "co-occurs", "it's", "Größe", "atom_length", "plus", "size"]


def ours(program, name, arity):
    goal = quote(name) + f"({','.join('XY'[:arity])})" * bool(arity)
    return sorted(answer.args for answer in program.query(goal, top=0))


@pytest.mark.parametrize("seed", range(len(CLASHES)))
def test_recursion_negation_and_counts_under_the_users_names(seed, tmp_path):
    rng = random.Random(seed)
    nodes, edge, node = rng.sample(NAMES, 7), CLASHES[seed], CLASHES[seed - 1]
    facts = [(node, x) for x in nodes] + [(edge, *rng.sample(nodes, 2)) for _ in range(7)]
    entries = Vocabulary.of({edge: 2, node: 1}, weighted=False).entries
    spelled = {"edge": spell_predicate(entries[edge].name), "node": spell_predicate(entries[node].name)}
    program = written(facts, RULES.format(name=spell(nodes[0]), **spelled))
    predicates = [*HEADS.items(), (edge, 2), (node, 1)]
    theirs = oracles.swipl_answers(program.export(format="prolog"), predicates, tmp_path)
    assert theirs[0] and theirs == [ours(program, *predicate) for predicate in predicates]


def test_a_learned_program_runs(tmp_path):
    steps = [(str(n), "succ", str(n + 1)) for n in range(-20, 20)]
    program = kanlp.learn([*steps, *((str(n), "length", str(n + 2)) for n in range(-20, 19))], "length")
    text = program.export(format="prolog")
    assert ":- table length/2." in text and oracles.swipl(text, "call(user:length, -1, X), print(X)", tmp_path) == "1"
    assert oracles.swipl_answers(text, [("length", 2)], tmp_path) == [ours(program, "length", 2)]


def test_awkward_names_stay_apart(tmp_path):
    names = sorted({*AWKWARD, *NAMES})
    text = written([("p", name) for name in names], "q(X) :- p(X).").export(format="prolog")
    (found,) = oracles.swipl_answers(text, [("q", 1)], tmp_path)
    assert len(found) == len(names)
    # SWI-Prolog writes a float in its own way, and cannot hold half of a surrogate pair.
    assert set(names).difference(name for (name,) in found) <= {"1e-05", "\udc80"}


def test_a_predicate_with_no_facts_is_false(tmp_path):
    vocabulary = Vocabulary.of({"member": 2, "length": 2, "flag": 0}, weighted=False)
    text = "\n".join(prolog_lines([], Store(), vocabulary))
    assert oracles.swipl_answers(text, [("member", 2), ("length", 2), ("flag", 0)], tmp_path) == [[], [], []]


@pytest.mark.parametrize("derived", [False, True])
def test_any_built_in_or_hook_can_name_a_relation(derived, tmp_path):
    listing = "member(M, [system, user]), current_predicate(M:N/A), atom_codes(N, C), format('~w~n', [[A|C]])"
    listed = map(json.loads, oracles.swipl("", f"forall(({listing}), true)", tmp_path).splitlines())
    predicates = sorted({("".join(map(chr, codes)), arity) for arity, *codes in listed} | {(":-", 1), ("-->", 2)})
    predicates = [predicate for predicate in predicates if not predicate[0].startswith("$")] + [("$sig_atomic", 1)]
    assert len(predicates) > 500
    store, clauses = Store().with_facts({"base": [("k",)]}), []
    for number, (name, arity) in enumerate(predicates):
        atom = Atom(name, (Variable("X"),) * arity)
        if derived:
            clauses.append(Clause(atom, (Atom("base", (Variable("X"),)),)))
        else:
            store.put(atom.predicate, store.encode([("k",) * arity], arity))
        clauses.append(Clause(Atom("reads", (str(number), *atom.args[:1])), (atom,)))
    text = "\n".join(prolog_lines(clauses, store, Vocabulary({})))
    found = oracles.swipl_answers(text, [("reads", 1), ("reads", 2)], tmp_path)
    assert sorted(found[0] + found[1]) == sorted((str(n), "k")[: 1 + bool(p[1])] for n, p in enumerate(predicates))
    assert re.search(r"^% atom_/1 stands for atom,", text, re.MULTILINE)
