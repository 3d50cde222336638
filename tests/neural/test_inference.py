import random
import re

import pytest
import torch
from torch import nn

import kanlp
from kanlp.logic.bridge import run_problog

KEYS = ["k0", "k1", "k2"]
RULES = [
    "both(X,Y) :- digit(X,A), digit(Y,B), A < B.",
    "both(X,Y) :- sign(X), \\+digit(Y,1).",
    "both(X,Y) :- coin(heads), sign(Y), \\+sign(X).",
    "0.4::both(X,Y) :- digit(X,A), digit(Y,A), \\+smudged(X).",
    "both(X,Y) :- path(a,c), \\+coin(tails), digit(X,2), smudged(Y).",
    "both(X,Y) :- total(X,Y,3), path(c,b).",
]
COMMON = """
0.3::coin(heads); 0.5::coin(tails).
0.6::edge(a,b). 0.7::edge(b,c). 0.2::edge(c,a). 0.5::edge(a,c).
path(X,Y) :- edge(X,Y).
path(X,Y) :- edge(X,Z), path(Z,Y).
total(X,Y,S) :- digit(X,A), digit(Y,B), S is A + B.
"""
NEURAL = "nn(d, [X], Y, [0,1,2]) :: digit(X,Y).\nkan(s, [X]) :: sign(X).\nt(0.25) :: smudged(X).\n"
EVIDENCE = ["", "evidence(path(a,c)).", "evidence(digit(k0,1), false).", "evidence(both(k1,k0))."]


class Table(nn.Module):
    """Gives each key's own probabilities."""

    def __init__(self, outputs):
        super().__init__()
        self.logits = nn.Parameter(torch.randn(len(KEYS), outputs, dtype=torch.float64))

    def forward(self, x):
        logits = self.logits[x[:, 0]]
        return logits.softmax(dim=1) if logits.shape[1] > 1 else logits.sigmoid()


def program_of(text, networks=None):
    return kanlp.NeuralProgram(
        text, {key: [i] for i, key in enumerate(KEYS)}, networks or {"d": Table(3), "s": Table(1)}
    )


def by_problog(program, rules, goals):
    """With the networks' outputs written in as plain probabilities."""
    rows = torch.arange(len(KEYS))[:, None]
    digits, signs = (program.network(name)(rows).tolist() for name in "ds")
    lines = [
        "; ".join(f"{p * (1 - 1e-13)}::digit({k},{i})" for i, p in enumerate(own)) + "."
        for k, own in zip(KEYS, digits, strict=True)
    ]
    lines += [
        f"{p}::sign({key}). {program.learnables().item()}::smudged({key})."
        for key, (p,) in zip(KEYS, signs, strict=True)
    ]
    found = run_problog("\n".join([*lines, rules, *(f"query({goal})." for goal in goals)]))
    chances = {f"{atom.name}({','.join(atom.args)})": p for atom, p in found.items()}
    return torch.tensor([chances.get(goal, 0) for goal in goals], dtype=torch.float64)


@pytest.mark.parametrize("seed", range(4))
def test_probabilities_and_gradients_agree_with_problog(seed):
    torch.manual_seed(seed)
    rules = COMMON + "\n".join([*random.Random(seed).sample(RULES, 4), EVIDENCE[seed]])
    goals = [f"both({x},{y})" for x in KEYS for y in KEYS] + [f"total(k2,{y},{s})" for y in KEYS for s in range(6)]
    program = program_of(NEURAL + rules)
    ours, mix = program(goals), torch.randn(len(goals), dtype=torch.float64)
    assert ours.tolist() == pytest.approx(by_problog(program, rules, goals).tolist(), abs=1e-9)
    (ours @ mix).backward()
    directions = [torch.randn_like(weight) for weight in program.parameters()]
    slope, ends = sum((w.grad * d).sum() for w, d in zip(program.parameters(), directions, strict=True)), []
    for step in (1e-4, -2e-4):
        for weight, direction in zip(program.parameters(), directions, strict=True):
            weight.data += step * direction
        ends.append(by_problog(program, rules, goals) @ mix)
    assert float(slope) == pytest.approx(float(ends[0] - ends[1]) / 2e-4, abs=1e-6)


def test_goals_share_a_circuit_only_where_that_changes_nothing():
    rules = COMMON + "big(X,N) :- digit(X,A), N > A.\nspecial(k1).\nodd(X) :- special(X), sign(X).\n"
    rules += "number([],N,N).\nnumber([H|T],A,N) :- digit(H,D), B is 3*A+D, number(T,B,N).\n"
    goals = [f"big({k},{n})" for k in KEYS for n in range(4)] + [f"odd({k})" for k in KEYS]
    program = program_of(NEURAL + rules)
    assert program(goals).tolist() == pytest.approx(by_problog(program, rules, goals).tolist(), abs=1e-9)
    assert (
        len(program.prepare([f"total({x}, {y}, {s})" for x, y in (KEYS[::2], KEYS[::-2]) for s in range(5)]).groups)
        == 1
    )
    digits = program.network("d")(torch.arange(3)[:, None])
    assert program(["number([k2, k0], 0, 5)"]).item() == pytest.approx((digits[2, 1] * digits[0, 2]).item())


@pytest.mark.parametrize(
    ("rules", "goals"),
    [
        ("in(X,[X|_]).\nin(X,[_|T]) :- in(X,T).\nf(K,L) :- digit(K,A), S is A+5, in(S,L).", ["f(k0,[5, 7])"]),
        ("same(X,X).\nf(X,Y,N) :- total(X,Y,S), same(S,N).", ["f(k0,k1,3)"]),
        ("f(K,N) :- digit(K,N), 2/N > 1.5.", ["f(k0,1)", "f(k0,2)", "f(k0,3)"]),
        ("item(k0). item(k1). item(k2). item(k9).\nf(K) :- item(K), sign(K).", ["f(k0)", "f(k1)", "f(k2)"]),
    ],
)
def test_a_goal_keeps_its_probability_whatever_it_is_asked_beside(rules, goals):
    program = program_of(NEURAL + COMMON + rules)
    assert program(goals).tolist() == pytest.approx(by_problog(program, COMMON + rules, goals).tolist(), abs=1e-9)
    assert program(goals[:1]).item() > 0


def test_a_number_may_be_written_in_any_way_and_a_row_be_reached_in_two():
    program = program_of(NEURAL + "mean(X,Y,S) :- digit(X,A), digit(Y,B), S is (A+B)/2.")
    chances = program([f"mean(k0,k1,{value})" for value in ("0.5", "1.0", "1.5", "1.50")]).tolist()
    assert chances[2] == chances[3] > 0
    text = NEURAL + "both(X,N) :- sign(X), M is N + 10, sign(M)."
    program = kanlp.NeuralProgram(text, {"15": [0], "16": [1]}, {"d": Table(3), "s": Table(1)})
    assert program(["both(15, 5)"]).item() == pytest.approx(program(["sign(15)"]).item())


def test_a_reason_names_its_own_atom_and_a_conjunction_is_exported():
    program = program_of(NEURAL + COMMON)
    assert [choice.atom for choice in program.query("sign(k1)", why=True)[0].choices] == ["sign(k1)"]
    goal = "digit(k0,1), sign(k1)"
    assert list(run_problog(program.export(queries=[goal])).values()) == pytest.approx(program([goal]).tolist())


def test_learned_probabilities_go_back_to_their_own_places():
    program = kanlp.NeuralProgram("t(1.0E-2)::a. t(.5)::b. t::c. (1/4)::d. t( 0.7 ) :: e.")
    assert kanlp.NeuralProgram(program.text)(list("abcde")).tolist() == pytest.approx([0.01, 0.5, 0.5, 0.25, 0.7])


def test_numbered_rows_are_not_taken_for_the_numbers_in_a_goal():
    inputs = {str(n): [n % 3] for n in range(8)}
    program = kanlp.NeuralProgram(NEURAL + COMMON, inputs, {"d": (table := Table(3)), "s": Table(1)})
    digits = table(torch.arange(3)[:, None])
    assert program(["total(4, 5, 4)"]).item() == pytest.approx((digits[1, 2] * digits[2, 2]).item())


def test_added_rows_keep_their_values_and_are_all_exported():
    program = kanlp.NeuralProgram("nn(n, [X]) :: f(X).", {"a": [1], "b": [2]})
    program = program.with_facts({"c": [1.75]}).with_facts({"d": [3]})
    assert program.inputs.values.flatten().tolist() == [1, 2, 1.75, 3]
    assert re.findall(r"\(\[([a-z])\]", program.export()) == ["c", "d"]


@pytest.mark.parametrize(
    ("inputs", "seed", "message"),
    [([], 0, "needs inputs"), ({"a": "x"}, 0, "'a' must be an array"), ({"a": [1]}, "x", "seed must be")],
)
def test_bad_arguments_are_refused(inputs, seed, message):
    with pytest.raises(kanlp.KanlpError, match=message):
        kanlp.train("nn(n, [X]) :: f(X).", {"f(a)": True}, inputs, seed=seed)


def test_the_export_gives_the_same_answers_and_reasons_are_posteriors():
    program = program_of(NEURAL + COMMON + RULES[3])
    goal = "total(k0, k1, S)"
    answers = program.query(goal, top=0, why=True)
    theirs = {atom.args: p for atom, p in run_problog(program.export(queries=[goal])).items()}
    assert {answer.args: answer.probability for answer in answers} == pytest.approx(theirs, abs=1e-9)
    (two,) = (answer for answer in answers if answer.bindings == {"S": "2"})
    best = two.choices[0]
    assert best.given_answer == pytest.approx(program([f"total(k0, k1, 2), {best.atom}"]).item() / two.probability)


@pytest.mark.parametrize(
    ("extra", "networks", "goal", "message"),
    [
        ("", {"dd": nn.Identity()}, "", "no clause declares a network 'dd'"),
        ("", {}, "digit(k7,1)", "Goal 'digit(k7,1)': the inputs have no row 'k7'"),
        ("", {"d": Table(2)}, "digit(k0,1)", "line 1: d must give 3 outputs"),
        (
            "",
            {"d": nn.Sequential(Table(3), nn.LogSoftmax(1))},
            "digit(k0,1)",
            "line 1: the outputs of d for k0 are not",
        ),
        ("evidence(digit(k0,1)).\nevidence(digit(k0,2)).", {}, "sign(k1)", "line 5: the evidence on"),
        ("odd(X) :- digt(X,1).", {}, "odd(k1)", "line 4: No clauses found for 'digt/2'"),
        ("nn(e, [X], Y) :: embed(X,Y).", {}, "", "line 4: write nn(net, [X])"),
        ("nn(e, [size(X)]) :: big(X).", {}, "", "line 4: the inputs have no column 'size'"),
        ("t(_)::a; b.", {}, "", "line 4: beside t(...), each head needs"),
        (":- consult(other).", {}, "", "line 4: a saved model cannot load other files"),
    ],
)
def test_a_fault_names_its_clause_or_row(extra, networks, goal, message):
    with pytest.raises(kanlp.KanlpError, match=re.escape(message)):
        program_of(NEURAL + extra, {"d": Table(3), "s": Table(1)} | networks)([goal])


@pytest.mark.parametrize("rules", ["count(N) :- M is N + 1, count(M).", "count(0).\ncount(N) :- count(M), N is M + 1."])
def test_a_program_that_is_too_large_stops_and_names_the_predicate(rules):
    start = "count(0)" if rules.startswith("count(N)") else "count(N), N < 0"
    program = program_of(f"{NEURAL}{rules}\nfar(X) :- sign(X), {start}.")
    with pytest.raises(kanlp.KanlpError, match=r"did not finish in 4 s\. It was busy with count/1"):
        program.query("far(k0)", time=4)
