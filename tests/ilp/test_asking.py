import csv
import io
import json
import random

import pytest
from click.testing import CliRunner
from prompt_toolkit.application import create_app_session
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

import kanlp
from kanlp import KanlpError
from kanlp.commands import main, prompt
from tests import worlds


@pytest.fixture(scope="module")
def everything(clinic):
    return {answer.args: answer.probability for answer in clinic.query("treats(X, Y)", top=0)}


@pytest.fixture
def saved(clinic, tmp_path):
    clinic.save(tmp_path / "m")
    return tmp_path / "m"


def test_min_probability(clinic, everything):
    found = clinic.query("treats(X, Y)", top=0, min_probability=0.5, new=True)
    assert {a.args for a in found} == {args for args, p in everything.items() if 0.5 <= p < 1} != set()


@pytest.mark.parametrize(("variable", "position"), [("X", 0), ("Y", 1)])
def test_the_best_for_each_entity(clinic, everything, variable, position):
    found, expected = {}, {}
    for answer in clinic.query("treats(X, Y)", top=2, each=variable, new=True):
        found.setdefault(answer.bindings[variable], []).append(answer.probability)
        assert tuple(answer.bindings.values()) == answer.args
    for args, probability in everything.items():
        expected.setdefault(args[position], []).extend([probability] * (probability < 1))
    assert found == {name: pytest.approx(sorted(ps, reverse=True)[:2]) for name, ps in expected.items() if ps}
    with pytest.raises(KanlpError, match="It has X, Y"):
        clinic.query("treats(X, Y)", each="Z")


def test_candidates_are_all_scored_or_noted(clinic, everything):
    pairs = [*random.Random(0).sample(sorted(everything), 30), ("g0", "g1")]
    result = clinic.score([*pairs, pairs[0], ("Aspirinl", "i0")])
    assert {a.args: a.probability for a in result.answers} == pytest.approx({p: everything.get(p, 0) for p in pairs})
    assert [a.probability for a in result.answers] == sorted((everything.get(p, 0) for p in pairs), reverse=True)
    assert result.note.splitlines() == [
        "item 33 of the candidates: unknown constant 'Aspirinl'. Did you mean 'Aspirinol'?",
        "Rows that repeat an earlier one are scored once: there are 1.",
    ]
    new = clinic.score(pairs, new=True, why=True).answers
    assert {a.args for a in new} == {p for p in pairs if everything.get(p) != 1}
    assert all(a.proofs[0].probability == pytest.approx(a.probability) for a in new if a.probability)


@pytest.mark.parametrize(
    "text",
    [
        "D::3,i0\n",
        "drug,illness\nAspirinol,Crohn's disease\n",
        "Y,note,X\ni0,D::4,D::3\n",
        "D::3\ttreats\ti0\nD::4\tbinds\tg1\n",
    ],
)
def test_candidate_files(cli, saved, tmp_path, text):
    (tmp_path / "pairs.txt").write_text(text)
    found = json.loads(cli("query", saved, "--candidates", "pairs.txt", "--json").stdout)
    assert [answer["args"] for answer in found["answers"]] == [["D::3", "i0"]]


def test_a_mistyped_first_candidate_is_not_lost_as_a_header(clinic):
    assert "item 1 of the candidates" in clinic.score([("nope", "nada"), ("D::3", "i0")]).note


def test_csv_holds_ids_names_and_no_formula(cli, saved, clinic):
    output = cli(
        "query", saved, "treats(X, i1)", "treats(X, i2)", "binds(i0, i1)", "--csv", "--top", 3, "--why"
    ).stdout_bytes
    assert output.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(output.decode("utf-8-sig"))))
    assert [row["object_name"] for row in rows] == ["'=1+1"] * 3 + ["Ménière"] * 3 + [""]
    expected = clinic.query("treats(X, i1)", top=3)
    assert [(row["subject"], float(row["probability"])) for row in rows[:3]] == [
        (a.args[0], a.probability) for a in expected
    ]
    assert rows[-1]["why"].startswith("no answers: no fact or rule says")


def test_the_held_out_record_is_what_a_recount_gives(clinic_facts):
    rng = random.Random(1)
    valid = worlds.thinned(rng, clinic_facts["treats"], 0.25)
    train = worlds.atoms(**clinic_facts | {"treats": clinic_facts["treats"] - valid})
    program = kanlp.learn(train, "treats", valid=worlds.atoms(treats=valid))
    answers = program.query("treats(X, Y)", top=0, new=True)
    level = [answer for answer in answers if answer.held_out == answers[0].held_out]
    right, count = answers[0].held_out
    assert (right, count) == pytest.approx((sum(a.args in valid for a in level), len(level)), rel=0.1)
    assert f"[held out: {right} of {count} right]" in str(answers[0])
    assert program.query("treats(X, Y)", top=1)[0].held_out is None
    assert program.with_text(program.text + "\n% edited").query("treats(X, Y)", new=True)[0].held_out is None


FAMILY = [
    ("ann", "sister", "bea"),
    ("bea", "parent", "cy"),
    ("di", "parent", "ed"),
    ("ann", "aunt", "cy"),
    ("ed", "likes", "cy"),
]
RULES = """\
aunt(X,Y) :- known_aunt(X,Y).
sister(X,Y) :- known_sister(X,Y).
parent(X,Y) :- known_parent(X,Y).
0.9::aunt(X,Y) :- known_sister(X,A), known_parent(A,Y).
0.2::aunt(X,Y) :- known_likes(X,A), known_likes(A,Y).
pair(X,Y,A) :- known_sister(X,A), known_parent(A,Y).
0.3::parent(X,Y) :- known_aunt(X,Y), findall(A, pair(X,Y,A), L), sort(L,S), length(S,N), N >= 2.
0.5::sister(X,Y) :- known_sister(Y,X).
1.0::\\+sister(X,Y) :- known_parent(X,cy), known_aunt(Y,cy).
"""


@pytest.mark.parametrize(
    ("goal", "settings", "cause", "missing"),
    [
        ("aunt(ann, ed)", {}, "no fact or rule says that ann has an aunt link to ed.", ("parent(bea, ed)",)),
        ("aunt(ed, Y)", {}, "no fact or rule says", ("likes(cy, Y)",)),
        ("parent(ann, cy)", {}, "no fact or rule says", ("at_least(2, (sister(ann, A), parent(A, cy)))",)),
        ("parent(bea, cy), aunt(ann, ed)", {}, "ann has an aunt link to ed", ("parent(bea, ed)",)),
        ("sister(bea, ann)", {}, "line 9 rules it out. It is less likely that", None),
        ("aunt(ann, Y)", {"new": True}, "all are known facts", None),
        ("aunt(X, Y), parent(di, Y)", {}, "never hold together", None),
        ("\\+parent(di, ed)", {}, "it is certain that", None),
    ],
)
def test_why_a_goal_fails(goal, settings, cause, missing):
    program = kanlp.learn(FAMILY, proposals=False, matrix=False).with_text(RULES)
    (result,) = program.query_all([goal], why=True, **settings)
    assert not result.answers and cause in result.failure.cause and cause in str(result)
    assert (result.failure.nearest[0].missing if missing else None) == missing
    assert program.query_all([goal], **settings)[0].failure is None


def test_piped_goals(saved):
    result = CliRunner().invoke(main, ["query", str(saved), "--json"], input="treats(D::3, Y)\n\nbinds(nobody, Y)\n")
    assert [bool(json.loads(line)["answers"]) for line in result.stdout.splitlines()] == [True, False]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("tr", "treats("),
        ("treats(asp", "treats('Aspirinol'"),
        ("binds(X, g1), inv", "binds(X, g1), involves("),
        ("treats(X, 'Crohn", "treats(X, 'Crohn''s disease'"),
    ],
)
def test_completion(clinic, typed, expected):
    (found,) = prompt.Names(*clinic.words()).get_completions(Document(typed), None)
    assert typed[: len(typed) + found.start_position] + found.text == expected


def test_the_prompt_goes_on_after_mistakes_and_keeps_a_history(clinic, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / name)
    counts = []
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text("treats(X, Y)\n:top x\n:top 2\ntrets(X, Y)\ntreats(X, Y)\n:quit\n")
        prompt.converse(lambda goal, **asked: counts.append(len(clinic.query(goal, **asked))), prompt.Names([], []), {})
    assert counts == [20, 2]
    assert "Did you mean 'treats'" in capsys.readouterr().err
    history = tmp_path / "kanlp" / "history"
    assert "trets(X, Y)" in history.read_text() and history.stat().st_mode & 0o077 == 0


def test_candidates_that_would_be_misread(clinic, everything):
    pairs = sorted(everything)[:5]
    with pytest.raises(KanlpError, match="columns swapped"):
        clinic.score([pair[::-1] for pair in pairs])
    result = clinic.score([("subject", "relation", "object"), ("D::3", "causes", "i0"), ("D::4", "treats", "i0")])
    assert [a.args for a in result.answers] == [("D::4", "i0")] and "about 'causes'" in result.note


def test_a_miss_tells_the_count_and_what_rules_it_out():
    text = RULES + "0.4::sister(X,Y) :- known_parent(X,Y), \\+known_likes(Y,cy).\n"
    program = kanlp.learn(FAMILY, proposals=False, matrix=False).with_text(text)
    counted, blocked = program.query_all(["parent(ann, ed)", "sister(di, ed)"], why=True)
    assert "at least 2 cases" in counted.failure.nearest[0].sentences[-1] and "(found 0)" in str(counted)
    assert "ruled out, since ed likes cy" in str(blocked)
