import pandas as pd
import pytest

import kanlp
from kanlp import KanlpError

FACTS = [("Q1", "P1", "Q2"), ("Q2", "P1", "Q3")]


def labels(names):
    return kanlp.learn(FACTS, names=names).query("P1(Q1, X)")[0].labels


def test_labels_are_shown_and_accepted_and_ids_stay_in_the_data(clinic, clinic_facts, tmp_path):
    clinic.save(tmp_path / "m")
    for program in (clinic, kanlp.load(tmp_path / "m")):
        by_id = program.query("treats(D::3, Y)", why=True)
        for goal in ("treats(Aspirinol, Y)", "treats(aspirinol, Y)", "treats(ASPIRINOL, Y)", "treats('Aspirinol', Y)"):
            assert program.query(goal, why=True) == by_id
        assert by_id[0].args[0] == "D::3" and by_id[0].labels[0] == "Aspirinol"
        assert "D::" not in "".join(map(str, [*by_id, *program.show()]))
        assert program.query("involves(Crohn's disease, G)") == program.query("P2293(i0, G)") != []
        assert program.show()[0].rule == "treats(X, Y) :- binds(X, A), involves(Y, A)."
    assert "Aspirinol" not in clinic.export()
    assert clinic.summary.labelled == 3 + len({drug for drug, _ in clinic_facts["binds"]})


def test_a_shared_label_is_told_apart(clinic):
    with pytest.raises(KanlpError, match=r"'Twin' names 2 things.*'Twin \(D::1\)'"):
        clinic.query("binds(Twin, G)")
    assert {(a.args[0], a.labels[0]) for a in clinic.query("binds(Twin (D::2), G)")} == {("D::2", "Twin (D::2)")}


def test_an_id_goes_before_a_label():
    program = kanlp.learn(FACTS, names={"Q1": "Q2"})
    assert program.query("P1('Q2', X)")[0].args == ("Q2", "Q3")
    assert program.query("P1(X, 'Q2')")[0].labels == ("Q2 (Q1)", "Q2")


@pytest.mark.parametrize("typed", ["Aspirinoll", "'Aspirinl'"])
def test_a_mistyped_label_matches_nothing(clinic, typed):
    with pytest.raises(KanlpError, match="Did you mean 'Aspirinol'"):
        clinic.query(f"treats({typed}, Y)")


@pytest.mark.parametrize(
    "text",
    [
        "Q1\tOne\nQ2\tTwo\n",
        "id,name\nQ1,One\nQ2,Two\nQ9,Nine\n",
        "One;Q1\nTwo;Q2\nTwo;Q2\n",
        "kind,Label,id\nx,One,Q1\ny,Two,Q2\n",
    ],
)
def test_names_files(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    assert labels(tmp_path / "names.txt") == ("One", "Two")


def test_a_frame_with_a_missing_name():
    assert labels(pd.DataFrame({"id": ["Q1", "Q2"], "name": ["One", None]})) == ("One", "Q2")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("Q1", "One"), ("Q1", "Uno")], "item 2 of the names: 'Q1' is named 'Uno' here, but 'One' at item 1"),
        ([("Q1", ""), ("Q1", "One"), ("Q1", "Uno")], "but 'One' at item 2"),
        ([("Z1", "One")], "no column holds ids"),
        ([("Q1", "One", "Uno")], "calls the one to show 'name'"),
        (["Q1"], "needs an id and a name"),
    ],
)
def test_bad_names(rows, message):
    with pytest.raises(KanlpError, match=message):
        labels(rows)


def test_a_label_stays_text_in_the_program_and_the_terminal():
    facts = [(f"p{n}", "born", "paris" if n < 30 else f"town{n % 9}") for n in range(90)]
    facts += [(f"p{n}", "speaks", "french" if n < 30 else f"tongue{n % 7}") for n in range(90)]
    program = kanlp.learn(facts, "speaks", max_length=1, names={"french": "x\nevil(a). \x1b[2J"})
    assert "% french is x evil(a). \\u{1b}[2J" in program.text
    assert "\x1b" not in "".join(rule.plain() + str(rule) for rule in program.show())


def test_later_facts_may_use_labels(clinic):
    by_id, by_label = (
        clinic.with_facts([fact]) for fact in [("D::3", "P2293", "i0"), ("Aspirinol", "involves", "Crohn's disease")]
    )
    assert by_label.query("involves(Aspirinol, Y)") == by_id.query("P2293(D::3, Y)") != []
    drug, illness = clinic.query("treats(X, Y)", new=True)[0].labels
    assert clinic.evaluate([(drug, "treats", illness)]).program["both"].mrr > 0.2
    with pytest.raises(KanlpError, match="'Twin' names 2 things"):
        clinic.with_facts([("Twin", "binds", "g1")])


def test_a_name_that_the_model_lacks_is_pointed_out_once(clinic, caplog):
    clinic.query_all(["treats(Prozac, Y)", "binds(Prozac, Y)", "binds(Drug, G), treats(Drug, Y)"])
    assert [record.message.split()[0] for record in caplog.records] == ["Prozac"]


def test_the_names_in_a_folder_of_facts_are_not_facts(tmp_path):
    (tmp_path / "knows.csv").write_text("Q1,Q2\nQ2,Q3\n")
    (tmp_path / "who.csv").write_text("id,name\nQ1,One\nQ2,Two\n")
    assert kanlp.learn(tmp_path, names=tmp_path / "who.csv").words()[0] == ["knows("]
