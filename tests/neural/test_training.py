import json
import runpy

import numpy as np
import pandas
import pytest
import sympy

import kanlp
from kanlp.logic.bridge import run_problog
from kanlp.neural.goals import read_examples
from tests.conftest import ROOT

PROGRAMS = ROOT / "programs" / "neural"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    runpy.run_path(PROGRAMS / "write_data.py")["main"](folder := tmp_path_factory.mktemp("data"))
    return folder


def test_sums_alone_teach_a_kan_to_read_digits(data):
    program = kanlp.train(PROGRAMS / "addition.pl", data / "sums.pl", data / "digits.csv", epochs=10, jobs=1)
    assert program.summary.shapes == 1
    assert program.evaluate(data / "digits-test.pl").accuracy > 0.93


def test_the_commands_on_the_clinical_example(cli, data, tmp_path):
    examples, inputs = data / "biopsies-train.pl", data / "biopsies.csv"
    cli("train", PROGRAMS / "biopsy.pl", "--examples", examples, "--inputs", inputs, "-o", "m")
    assert json.loads(cli("evaluate", "m", data / "biopsies-test.pl", "--json").stdout)["accuracy"] > 0.92
    shown = [
        json.loads(line) for line in cli("show", "m", "large", "--json", "--plot", "curves.png").stdout.splitlines()
    ]
    assert cli("show", "m").stdout.count("p = ") == 3
    assert "learned at line 8" in cli("query", "m", "malignant(b0)", "--why").stdout
    (radius,) = (y for name, _, y in shown[0]["curves"] if name == "worst_radius")
    assert radius[0] < 0.2 and radius[-1] > 0.8 and (tmp_path / "curves.png").stat().st_size

    pandas.read_csv(data / "biopsies.csv").iloc[:1, ::-1].assign(key="New One").set_index("key").to_csv(
        tmp_path / "new.csv"
    )
    goal = "malignant('New One')"
    (answer,) = json.loads(cli("query", "m", goal, "--inputs", "new.csv", "--json").stdout)["answers"]
    assert answer["probability"] == pytest.approx(kanlp.load("m").query("malignant(b0)")[0].probability)
    exported = cli("export", "m", "--inputs", "new.csv", "--query", goal).stdout
    assert list(run_problog(exported).values()) == pytest.approx([answer["probability"]], abs=1e-8)

    with (tmp_path / "m" / "program.pl").open("a") as file:
        file.write("benign(X) :- \\+malignant(X).\n")
    assert kanlp.load("m")(["benign(b0)"]).item() == pytest.approx(1 - answer["probability"])
    assert "no row 'b9999'" in cli("query", "m", "malignant(b9999)", status=2).output


def test_networks_read_word_profiles():
    profiles = kanlp.build_profiles(ROOT / "corpora" / "animals.txt", verbs="fly,sing,hunt,swim,dive,run")
    program = kanlp.train(PROGRAMS / "habitats.pl", PROGRAMS / "habitats-examples.pl", profiles, jobs=1)
    together, apart = program(["may_meet(dolphin, salmon)", "may_meet(dolphin, antelope)"]).tolist()
    assert together > 0.5 > apart


def test_learnable_probabilities_reach_the_frequencies_and_are_saved_in_the_text(tmp_path):
    text = "t(_)::die(1); t(_)::die(2); t(0.5)::die(3).\n% not t(0.1):: this\nt(0.5)::loud.\nhigh :- die(3), loud.\n"
    examples = [("die(1)", 0.2), ("die(2)", 0.3), ("high", 0.1)]
    kanlp.train(text, examples).save(tmp_path / "m")
    assert [item.probability for item in kanlp.load(tmp_path / "m").show()] == pytest.approx(
        [0.2, 0.3, 0.5, 0.2], abs=0.01
    )
    assert "% not t(0.1):: this" in (tmp_path / "m" / "program.pl").read_text()


def test_learned_rules_can_be_part_of_the_program():
    rules = kanlp.learn(ROOT / "programs" / "mutations.tsv", "predisposes_to")
    (new,) = rules.query("predisposes_to(tp53_r273h, X)", new=True)
    program = kanlp.train(
        ["t(0.9)::screened.\nfound(M, D) :- predisposes_to(M, D), screened.", rules], {"screened": 0.5}
    )
    assert program(["found(tp53_r273h, sarcoma)"]).item() == pytest.approx(0.5 * new.probability, abs=0.01)


@pytest.mark.parametrize("formula", ["1/(1 + exp(-(3*x - 2*y**2 + 1)))", "x**2*0.6 + 0.2"])
def test_show_recovers_a_known_formula(formula):
    rng = np.random.default_rng(0)
    table = pandas.DataFrame(rng.uniform(-1, 1, (10_000, 3)), columns=["x", "y", "z"]).rename(index="r{}".format)
    truth = sympy.sympify(formula)
    chances = sympy.lambdify(["x", "y"], truth)(table.x, table.y)
    examples = [(f"ill({key})", bool(holds)) for key, holds in (rng.random(len(table)) < chances).items()]
    program = kanlp.train("kan(net, [X]) :: ill(X).", examples, table.rename_axis("key"), jobs=1)
    assert sympy.simplify(sympy.sympify(program.show()[0].formula) - truth) == 0


def test_an_example_may_have_layout_before_its_full_stop(tmp_path):
    (tmp_path / "e.pl").write_text("pos(f(a)) .\nneg(f(b)) % a remark\n.\n")
    assert [(x.goal, x.label) for x in read_examples(tmp_path / "e.pl")] == [("f(a)", 1), ("f(b)", 0)]


@pytest.mark.parametrize(
    ("examples", "table", "message"),
    [
        ("pos(ill(a)).\nill(b).", "key,x\na,1\nb,2", "examples.pl, line 2: expected pos"),
        ("pos(ill(a))\npos(ill(b)).", "key,x\na,1\nb,2", "examples.pl, line 1: expected pos"),
        ("pos(ill(a)).\npos(ill(c)).", "key,x\na,1\nb,2", "examples.pl, line 2: the inputs have no row 'c'"),
        ("pos(ill(a)).", "key,x,y\na,1,2\nb,,3\nc,2,2", "line 3: 'x' has no value"),
        ("pos(ill(a)).", "key,x\na,1\na,2", "line 3: each row needs a key of its own"),
    ],
)
def test_bad_files_are_refused_with_their_line(cli, tmp_path, examples, table, message):
    for name, text in (("p.pl", "nn(net, [X]) :: ill(X)."), ("examples.pl", examples), ("t.csv", table)):
        (tmp_path / name).write_text(text)
    assert message in cli("train", "p.pl", "--examples", "examples.pl", "--inputs", "t.csv", "-o", "m", status=2).output
