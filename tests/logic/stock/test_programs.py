import json
import random
import re
import shlex
import subprocess
import sys

import pytest

import kanlp
from kanlp import KanlpError
from kanlp.logic.stock import program as stock
from tests import oracles
from tests.conftest import ROOT
from tests.logic.test_meaning import Generator

ALARM = """\
0.1::burglary. 0.2::earthquake.
0.9::alarm :- burglary.
0.5::alarm :- earthquake.
evidence(alarm).
never :- fail.
query(burglary). query(never).
"""
LIKES = """\
0.9::likes(ann, 'Compound::DB00860'). 0.4::likes(ann, 'O%27Brien'). 0.6::likes('bob', 'Paris (Texas)').
0.2::likes('bob', f(1, [a, b])). likes('Carl', 'a%20b').
"""


@pytest.fixture
def no_problog(monkeypatch):
    def refuse(*_):
        raise AssertionError("this went to ProbLog")

    monkeypatch.setattr(stock, "ask_problog", refuse)
    monkeypatch.setattr("kanlp.logic.answers.run_problog", refuse)


def by_atom(results):
    return {(result.goal.partition("(")[0], x.args): x.probability for result in results for x in result.answers}


def test_a_programs_own_queries_are_answered_given_its_evidence(program, cli):
    path = program(ALARM).path
    burglary, never = map(json.loads, cli("query", path, "--json").stdout.splitlines())
    assert burglary["answers"][0]["probability"] == pytest.approx(0.1 * 0.91 / (1 - 0.91 * 0.9))
    assert never == {"goal": "never", "answers": []}
    shown = cli("query", path, "--why")
    assert shown.stdout.endswith("?- never\n0         never\n") and shown.stderr.count("without proofs") == 1
    assert "burglary,0.50" in cli("query", path, "--csv").stdout


def test_without_queries_standard_input_takes_over(program):
    command = [sys.executable, ROOT / "cli.py", "query", program("0.5::a.").path]
    assert subprocess.run(command, input=b"a\n", capture_output=True, timeout=60).stdout.split()[-2:] == [b"0.5", b"a"]


@pytest.mark.parametrize(
    ("goal", "args"),
    [
        ("likes(X, Compound::DB00860)", ("ann", "Compound::DB00860")),
        ("likes(X, O'Brien).", ("ann", "O'Brien")),
        ("likes('ann', 'O''Brien')", ("ann", "O'Brien")),
        ("likes(bob, Paris (Texas))", ("bob", "Paris (Texas)")),
        ("likes(Carl, _)", ("Carl", "a%20b")),
        ("likes(_, f(N, _)), N < 1 + 1", ("bob", "f(1,[a, b])")),
    ],
)
def test_names_are_typed_and_shown_as_the_user_spells_them(program, goal, args):
    assert [answer.args for answer in program(LIKES).query(goal)] == [args]


def test_answers_from_problog_can_be_narrowed(program):
    loaded = program(LIKES)

    def found(**settings):
        return [round(answer.probability, 9) for answer in loaded.query("likes(X, Y)", **settings)]

    assert found(top=3, new=True) == [0.9, 0.6, 0.4]
    assert found(min_probability=0.6) == [1, 0.9, 0.6]
    assert found(each="X", top=2) == [1, 0.9, 0.4, 0.6, 0.2]
    with pytest.raises(KanlpError, match="It has X, Y"):
        found(each="Z")
    assert "likes(" in loaded.words()[0] and "'O''Brien'" in loaded.words()[1]


@pytest.mark.parametrize("text", [LIKES, "likes(ann, 'Compound::DB00860')."])
def test_a_batch_goes_on_past_unknown_names(program, cli, home, text):
    (home / "goals").write_text("like(ann, X)\nlikes(X, Compound::DB00861)\nlikes(anne, X)\nlikes(ann, X)\n")
    result = cli("query", program(text).path, "--file", home / "goals", "--json")
    assert [bool(json.loads(line)["answers"]) for line in result.stdout.splitlines()] == [False, False, False, True]
    notes = result.stderr.splitlines()
    assert len(notes) == 3 and all(f"line {n}" in note and "Did you mean" in note for n, note in enumerate(notes, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.\nq :- a b.\nquery(q).", r"main\.pl, line 2: "),
        ("parent(a).\nq :- parnt(a).\nquery(q).", r"line 2: .*parnt/1.*Did you mean 'parent/1'"),
        ("b(1).\n0.4::a(X, _, Who) :- b(X), \\+b(2).\nq :- a(_, 1, _).\nquery(q).", "line 2: Who has no value"),
        ("0.5::a(1).\np(X, Y) :- a(X).\n\nquery(p(One, Two)).", "line 4: Two has no value"),
        ("0.5::a.\nevidence(a). evidence(a, false).\nquery(a).", "Inconsistent evidence"),
        ("p(a).\nquery(p(a, b)).", r"line 2: .*p/2.*Did you mean 'p/1'"),
        ("1.5::a.\nquery(a).", r"main\.pl.*1\.5"),
        (":- use_module(library(list)).", "line 1: .*no library 'list'. Did you mean 'lists'"),
        ("a.\n:- consult(missing).", "line 2: .*missing: no such file"),
        (":- consult(broken).", r"broken\.pl, line 3: "),
        ("q :- X is 1 / 0.\nquery(q).", "line 1: .*zero"),
    ],
)
def test_a_fault_is_one_message_with_its_place(program, home, text, message):
    (home / "broken.pl").write_text("a.\n\nb :- (a.\n")
    with pytest.raises(KanlpError, match=message):
        program(text).query_own()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_program_and_what_it_consults_may_be_saved_on_windows(home, encoding):
    (home / "main.pl").write_text(":- consult(more).\nquery(p(X)).\n", encoding=encoding, newline="\r\n")
    (home / "more.pl").write_text("0.5::p('Peña').\n", encoding=encoding, newline="\r\n")
    assert by_atom(kanlp.load(home / "main.pl").query_own()) == {("p", ("Peña",)): 0.5}


def random_program(rng):
    """Rules over a small graph, with recursion, negation, comparisons, weights and exceptions."""
    lines = [f"{name}({rng.randrange(4)},{rng.randrange(4)})." for name in "eeeeffff"]
    readable = ["e", "f"]
    for head, weighted in (("r", False), ("s", False), ("t", True)):
        for number in range(rng.randint(1, 3)):
            names = [*readable, head] if number and not weighted else readable
            ends = rng.choice([["X,Y"], ["Y,X"], ["X,Z", "Z,Y"], ["X,_", "Y,2"], ["X,Y", "Y,Y"], ["X,Z", "Y,_"]])
            body = [f"{rng.choice(names)}({args})" for args in ends]
            denied = rng.choice(readable)
            tests = ["X \\= Y", f"\\+{denied}(Y,X)", f"\\+{denied}(_,Y)", f"not({denied}(X,_))", "X = 1"]
            body += rng.sample(tests, rng.randint(0, 1))
            weight = f"0.{rng.randint(1, 9)}::" + "\\+" * (number == 2) if weighted else ""
            lines.append(f"{weight}{head}({rng.choice(['X,Y', 'X,Y', 'X,X', 'X,3'])}) :- {', '.join(body)}.")
        lines += [f"{head}(0,1)."] * (rng.random() < 0.3)
        readable.append(head)
    return "\n".join([*lines, "query(r(X,Y)). query(s(_,_)). query(t(X,Y))."])


def test_our_own_evaluator_gives_problogs_results(program, no_problog):
    rng, compared = random.Random(0), 0
    for _ in range(60):
        text = random_program(rng)
        try:
            results = program(text).query_own()
        except AssertionError:
            continue
        assert by_atom(results) == pytest.approx(oracles.problog(text), abs=1e-9), text
        compared += 1
    assert compared >= 40


@pytest.mark.parametrize(
    "text",
    [
        "p('a'). r(a). r(b). p(b). q(X) :- p(X), r(X).",
        "p(007). r(7). q(X) :- p(X), r(X).",
        "p(1.50). r(1.5). q(X) :- p(X), r(X).",
        "p(a). p(b). q(X) :- X \\= a, p(X).",
        "p(a). q(X) :- X == a, p(X).",
        "p(a). p(b). t_n(a). 0.5::t(X) :- p(X). 0.5::\\+t(X) :- p(X). q(X) :- t(X).",
        "p(a). p(b). q_n(a). 0.5::q(X) :- p(X). 0.5::\\+q(X) :- p(X).",
        "p(a). 0.5::q(X) :- p(X). 0.5::q(X) :- p(X).",
        "p(a). 0.5::q(X) :- p(X). evidence(q(a)).",
        "p(a). 0.5::q(X) :- p(X). e :- q(a). evidence(e).",
        "p(9007199254740993). q(X) :- p(X), X > 9007199254740992.",
        "p(1). p(2.5). q(X) :- p(X), X > 1.",
        "p(_). r(a). q(X) :- r(X), p(X).",
        "p(a,b). p(a,c). p(a). q(X) :- p(X), findall(Z, p(X,Z), L), sort(L,S), length(S,N), N >= 2.",
    ],
)
def test_where_problog_has_a_reading_of_its_own_it_prevails(program, text):
    text += "\nquery(q(X))."
    assert by_atom(program(text).query_own()) == pytest.approx(oracles.problog(text))


@pytest.mark.parametrize("clause", ["q(X) :- p(X), X > 1.", "0.5::q(X) :- p(X), not(e(X,_))."])
def test_what_is_an_error_in_problog_gets_no_answer_from_us(program, clause):
    with pytest.raises(KanlpError, match="line 2"):
        program(f"p(a). e(b,b).\n{clause}").query("q(X)")


def test_a_covered_program_has_proofs_and_reports_zero(program, cli, no_problog):
    text = "e(a,b). e(b,c). up.\npath(X,Y) :- e(X,Y), up.\npath(X,Y) :- e(X,Z), path(Z,Y).\n"
    path = program(text + "query(path(a,c)). query(path(c,z)).").path
    shown = cli("query", path, "--why").stdout
    assert "1         path(a, c)" in shown and "(line 3)" in shown and "0         path(c, z)" in shown


def test_a_covered_program_takes_goals_with_built_ins(program):
    goals = ["n(X), Y is X * 2, Y > 2", "between(2, 5, X), n(X)", "n(X), X > 1.5", "n(X), \\+e(X, _)"]
    results = program("n(1). n(2). e(1, 2).").query_all(goals)
    assert [[answer.bindings["X"] for answer in result.answers] for result in results] == [["2"]] * 4


def test_an_export_answers_as_its_model_does(noisy, noisy_facts, home, no_problog):
    arities = {name: len(next(iter(rows))) for name, rows in oracles.as_tuples(noisy_facts).items()}
    goals = [f"{name}({', '.join('XYZ'[:arity])})" for name, arity in arities.items()]
    binary = next(name for name, arity in arities.items() if arity == 2)
    goals.append(f"{binary}(X, Y), \\+{binary}(Y, X)")
    noisy.export(home / "export.pl", queries=goals)
    exported = kanlp.load(home / "export.pl")
    assert by_atom(exported.query_own()) == pytest.approx(by_atom(noisy.query_all(goals, top=0)))
    new = by_atom(noisy.query_all(goals, top=0, new=True))
    assert new and by_atom(exported.query_all(goals, top=0, new=True)) == pytest.approx(new)


@pytest.mark.parametrize("seed", range(30))
def test_an_export_with_awkward_names_answers_as_its_model_does(seed, home, no_problog):
    generator = Generator(seed)
    model, goals = generator.program(), [generator.goal() for _ in range(6)]
    model.export(home / "export.pl")
    exported = kanlp.load(home / "export.pl")
    for ours, theirs in zip(exported.query_all(goals, top=0), model.query_all(goals, top=0), strict=True):
        assert {x.text: x.probability for x in ours.answers} == pytest.approx(
            {x.text: x.probability for x in theirs.answers}
        )
        assert ours.note is None


def test_an_export_keeps_the_users_names(home, no_problog):
    facts = [("O'Brien", "length", "007"), ("Compound::DB00860", "length", "-1"), ("a\\b", "Has part", "Élan")]
    kanlp.learn(facts, proposals=False, matrix=False).export(home / "export.pl")
    exported = kanlp.load(home / "export.pl")
    for subject, relation, value in facts:
        (answer,) = exported.query(f"{relation}({subject}, X)", why=True)
        assert answer.args == (subject, value) and answer.proofs[0].known and relation in answer.text


def test_the_budget_holds_for_an_edited_model_too(model, cli):
    with (model / "rules.pl").open("a") as rules:
        rules.write("0.5::lucky(X) :- predisposes_to(X,Y).\n0.5::luckier(X) :- lucky(X).\n")
    assert "--time" in cli("query", model, "luckier(X)", "--time", 0.001, status=2).stderr


def test_the_manual_shows_what_its_commands_print(cli, tmp_path):
    page = (ROOT / "docs" / "problog.md").read_text(encoding="utf-8")
    (text, session), steps = re.findall(r"```(?:prolog|console)\n(.*?)```", page, re.DOTALL), 0
    (tmp_path / "alarm.pl").write_text(text)
    for step in session.split("$ kanlp ")[1:]:
        command, _, shown = step.partition("\n")
        assert cli(*shlex.split(command)).stdout.strip() == shown.strip()
        steps += 1
    assert steps == 2


def test_a_models_rules_file_points_to_its_folder(model):
    with pytest.raises(KanlpError, match="Give the folder"):
        kanlp.load(model / "rules.pl")


def test_problog_is_never_imported_by_the_caller(program):
    path = str(program(ALARM).path)
    code = f"import sys, kanlp; assert kanlp.load({path!r}).query('alarm'); assert 'problog' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60, cwd=ROOT)
