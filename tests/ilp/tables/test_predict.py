import json
import random

import pandas as pd
import pytest
from click.testing import CliRunner

import kanlp
from kanlp import KanlpError
from kanlp.commands import main
from kanlp.logic.vocabulary import Entry, Vocabulary

RULES = """\
0.9::outcome(X,'Ill') :- patients_age(X,A), A >= 50.
0.5::outcome(X,'Ill') :- visits_patient_id(V,X), fever(V,F), F > 38.
0.5::outcome(X,well) :- patients_clinic_id(X,C), area(C,rural).
0.2::\\+outcome(X,'Ill') :- smoker(X,no).
"""


@pytest.fixture
def program(program_of, hospital):
    return program_of(hospital, RULES)


@pytest.fixture
def new(write):
    return [
        write("new.csv", "extra,Smoker,clinic_id,age,id x,NO,1,55,2 x,pipe,1,20,1 ,,,, x,,2,20,9 x,NO,1,55,2 x,,1,9,8"),
        write("more.csv", "patient_id,fever 9,39 8,39 8,40"),
    ]


def test_each_row_gets_a_class_and_reasons(program, new):
    found = program.predict(new)
    assert [p.row for p in found] == ["2", "1", 3, "9", "2", "8"]
    assert [p.prediction for p in found] == ["Ill", "well", "well", "well", "Ill", "Ill"]
    assert [p.probability for p in found] == pytest.approx([0.72, 0, 0, 0.5, 0.72, 0.75])
    assert [r.text for r in found[0].reasons] == ["patients_age(patients_2, 55), 55 >= 50", "smoker(patients_2, no)"]
    assert "no rule" in found[1].reasons[0].text  # though patient 1 had a fever in training
    assert "tie" in found[3].reasons[0].text and "area(clinics_2, rural)" in found[3].reasons[1].text


def test_the_reasons_agree_with_the_prover(program, new):
    for found in (p for p in program.predict(new, why=True) if p.probability):
        proof = found.proofs[0]
        assert proof.probability == pytest.approx(found.probability)
        fired = [(r.rule, r.line, r.probability) for r in found.reasons if r.rule]
        assert fired == [(r.rule, r.line, r.probability) for r in (*proof.rules, *proof.exceptions)]


def test_the_guard_of_an_exception_is_not_told(program_of, write):
    table = write("t.csv", "x,outcome 1,a 1,b")
    program = program_of(table, "0.5::outcome(X,a) :- t(X).")
    contents = program._contents
    entries = contents.vocabulary.entries | {"outcome": Entry(2, "outcome", "known")}
    program = kanlp.Program(
        contents._replace(
            vocabulary=Vocabulary(entries),
            facts=contents.facts.with_facts({"known": [("t_1", "a")]}),
            text=program.text + "\noutcome(X,Y) :- known(X,Y).\n0.5::\\+outcome(X,a) :- x(X,1), \\+known(X,a).",
        )
    )
    first = program.predict(table)[0]
    assert first.probability == 0.25 and [reason.text for reason in first.reasons] == ["t(t_1)", "x(t_1, 1)"]


def test_a_lookup_table_can_be_replaced(program, new, write):
    found = program.predict([*new, write("clinics.csv", "id,area 1,rural 2,urban")])
    assert found[3].probabilities == pytest.approx({"well": 0, "Ill": 0.5})


@pytest.mark.parametrize("test", [", age(P,60)", ""])
def test_a_table_paired_with_the_rows_is_no_lookup_table(program_of, write, test):
    tables = [write("cases.csv", "patient_id,outcome 1,a 2,b"), write("patients.csv", "id,age 1,60 2,20")]
    program = program_of(tables, f"outcome(X,b) :- cases_patient_id(X,P){test}.")
    with pytest.raises(KanlpError, match="read the table 'patients'"):
        program.predict(write("new.csv", "patient_id 1 2"))


def test_a_frame_and_numbers_as_classes(program_of):
    train = pd.DataFrame({"x": [0.5, 0.5, 3], "outcome": [1, 1, -1]})
    program = program_of(train, "outcome(X,-1.0) :- x(X,A), A > 2.")
    assert [p.prediction for p in program.predict(pd.DataFrame({"x": [None, 4.0, 1]}))] == ["1", "-1", "1"]
    assert program.predict(train.head(0)) == []


def test_what_rules_read_must_be_there(program, new, write, mutations):
    with pytest.raises(KanlpError, match="read the table 'visits'"):
        program.predict(new[0])
    with pytest.raises(KanlpError, match="no column 'age'"):
        program.predict([write("p.csv", "id,smoker,clinic_id 1,no,1"), new[1]])
    with pytest.raises(KanlpError, match="line 3: column 'age' holds numbers"):
        program.predict([write("p.csv", "id,smoker,clinic_id,age 1,no,1,5 2,no,1,old"), new[1]])
    with pytest.raises(KanlpError, match="not learned from a table"):
        mutations.predict(new)
    assert program.predict([new[0], write("visits.csv", "patient_id,fever")])[5].prediction == "well"


def test_the_command(program, new, write, tmp_path):
    program.save(tmp_path / "model")

    def run(*words):
        return (
            CliRunner()
            .invoke(main, list(map(str, ["predict", tmp_path / "model", *words])), catch_exceptions=False)
            .stdout
        )

    assert run(*new).splitlines()[0] == "2  Ill  0.72  patients_age(patients_2, 55), 55 >= 50  (line 1)"
    assert "P = (1 - (1 - 0.9)) * (1 - 0.2) = 0.72" in run(*new, "--why")
    lines = list(map(json.loads, run(*new, "--json", "--why").splitlines()))
    assert len(lines) == 6 and lines[0]["prediction"] == "Ill" and lines[0]["reasons"][1]["exception"]
    assert "\n'=1+1,Ill,0.9" in run(write("p.csv", "id,smoker,clinic_id,age =1+1,yes,1,80"), new[1], "--csv")


@pytest.mark.parametrize(("old", "damage"), [('"number"', '"complex"'), ('"outcome"', '"other"'), ('"well"', "3")])
def test_a_damaged_schema_is_refused(program, tmp_path, old, damage):
    program.save(tmp_path / "model")
    file = tmp_path / "model" / "schema.json"
    file.write_text(file.read_text().replace(old, damage))
    with pytest.raises(KanlpError, match=r"schema\.json: the file is damaged"):
        kanlp.load(tmp_path / "model")


def test_a_row_s_prediction_does_not_depend_on_the_other_rows():
    suffixes = dict.fromkeys("pkfs", "t") | dict.fromkeys("bgz", "d") | dict.fromkeys("td", "id")
    for seed in range(4):
        rng = random.Random(seed)
        finals = rng.choices(list(suffixes), k=60)
        columns = {"final": finals, "syllables": rng.choices("123", k=60), "suffix": list(map(suffixes.get, finals))}
        program = kanlp.learn({"verbs": (verbs := pd.DataFrame(columns))}, "suffix")
        assert program.evaluate(verbs[:8]).accuracy == program.evaluate(verbs).accuracy == 1


@pytest.mark.parametrize("train", [kanlp.learn, lambda *given, **more: kanlp.fit(*given, time=1, **more)])
def test_a_saved_model_knows_how_large_its_numbers_were(tmp_path, train):
    rows = [f"{income}.250;{'yes' if income > 40 else 'no'}" for income in range(20, 60)]
    (tmp_path / "pay.csv").write_text("\n".join(["income;rich", *rows]))
    (tmp_path / "new.csv").write_text("income,town\n58.125,a\n21.375,b\n")
    train(tmp_path / "pay.csv", "rich", decimal="comma").save(tmp_path / "m")
    predictions = kanlp.load(tmp_path / "m").predict_table(tmp_path / "new.csv")
    assert [row.as_row()["prediction"] for row in predictions] == ["yes", "no"]
