import gzip

import pandas as pd
import pytest

from kanlp import KanlpError
from kanlp.files.reading import Reading
from kanlp.ilp.tables.problem import read_problem


def read(sources, target="outcome", barred=(), **reading):
    return read_problem(sources, [target], Reading(**reading), barred)


def test_tables_join_and_their_keys_stay_apart(hospital):
    problem = read(hospital)
    facts = problem.facts.relations
    assert (problem.target, problem.schema.rows) == ("outcome", "patients")
    assert problem.labels[:2] == [("patients_1", "Ill"), ("patients_2", "well")]
    assert set(facts) == {"patients", "patients_age", "smoker", "patients_clinic_id", "clinics", "area"} | {
        *("visits", "visits_patient_id", "visits_age", "fever")
    }
    assert facts["visits_patient_id"] == [(f"visits_{v}", f"patients_{p}") for v, p in ((1, 1), (2, 1), (3, 2))]
    assert facts["patients_clinic_id"][1] == ("patients_2", "clinics_2")
    assert [age for _, age in facts["patients_age"]] == ["63", "30", "41", "70"]


def test_every_source_gives_the_same_problem(hospital, tmp_path):
    expected, frames = read(hospital), {path.stem: pd.read_csv(path) for path in hospital}
    (folder := tmp_path / "parquet").mkdir()
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name)
            frame.to_parquet(folder / f"{name}.parquet")
    for source in (frames, tmp_path / "book.xlsx", folder, hospital[::-1]):
        problem = read(source)
        assert (problem.facts.relations, problem.labels) == (expected.facts.relations, expected.labels)


def test_a_key_that_many_tables_share_has_one_home(write):
    problem = read(
        [
            write("train.csv", "outcome,case_id a,7 b,8"),
            write("labs.csv", "case_id,crp 8,1.5 7,9"),
            write("visits.csv", "visit_id,case_id 1,7.0 2,7.0 3,"),
            write("doses.csv", "visit_id,mg 2,5 2,6"),
        ]
    )
    links = {link.predicate: link.parent for table in problem.schema.tables for link in table.links}
    assert links == {"labs_case_id": "train", "visits_case_id": "train", "doses_visit_id": "visits"}
    assert problem.facts.relations["visits_case_id"] == [("visits_1", "train_7"), ("visits_2", "train_7")]


def test_facts_are_left_to_their_own_reader(write, examples, tmp_path, caplog):
    assert read(write("t.csv", "a,treats,b c,causes,d"), "treats") is None
    assert read(write("u.csv", "treats,a,b treats,c,d"), "treats") is None
    assert read([examples / "family.pl", tmp_path / "absent.csv", ("a", "outcome", "b"), {"r": [("a", "b")]}]) is None
    assert read(write("bad.csv", 'a,b "c,d e,f,g,h')) is None
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_header_of_a_large_file_is_found(tmp_path, encoding):
    text = "Größe,outcome\n" + "".join(f"{n % 7},{'äö'[n % 2]}\n" for n in range(70_000))
    (path := tmp_path / "big.csv.gz").write_bytes(gzip.compress(text.encode(encoding), 1))
    problem = read(path)
    assert len(problem.labels) == 70_000 and set(problem.facts.relations) == {"big", "grosse"}


def test_indexes_units_and_missing_targets(write, caplog):
    problem = read(write("t.csv", ",MeanRadius,Outcome ,mm, 0,1.50,-1 1,2,1.0 2,3,NA 3,4,1"))
    assert problem.labels == [("t_0", "-1.0"), ("t_1", "1"), ("t_3", "1")]
    assert set(problem.facts.relations) == {"t", "mean_radius"}
    assert "row of units" in caplog.text and "line 5: 'Outcome' is missing" in caplog.text


def test_a_key_with_a_gap_still_joins(write):
    problem = read([write("cases.csv", "id,outcome ,a 1,b 2,a"), write("labs.csv", "case_id,crp 1,5 1,6")])
    assert [row for row, _ in problem.labels] == ["cases_row_1", "cases_1", "cases_2"]
    assert problem.facts.relations["labs_case_id"] == [("labs_1", "cases_1"), ("labs_2", "cases_1")]


def test_barred_columns_and_predicates(hospital):
    facts = read(hospital, barred=["Smoker", "visits_age"]).facts.relations
    assert "patients_age" in facts and not {"smoker", "visits_age"} & set(facts)
    with pytest.raises(KanlpError, match="Did you mean 'smoker'"):
        read(hospital, barred=["smokr"])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (["x,outcome 1,a 2,A"], "holds only 'a'"),
        (["x,outcome " + " ".join(f"1,{n}.5" for n in range(30))], "30 different values"),
        (["x,x,outcome 1,2,a 2,3,b"], "two columns are headed 'x'"),
        (["id,outcome 1,a 2,b"], "no column is left"),
        (["id,x,outcome 1,1,a 2,1,b", "y,z 1,2 3,4"], "nothing joins this table"),
        (["x,outcome 1,a 2,b"] * 2, "Just one table"),
    ],
)
def test_bad_tables(write, tables, message):
    with pytest.raises(KanlpError, match=message):
        read([write(f"t{number}.csv", rows) for number, rows in enumerate(tables)])


def test_a_decimal_comma_applies_to_a_frame_s_text_and_not_to_its_numbers():
    frame = pd.DataFrame({"typed": [1.234, 2.5], "written": ["1,5", "2.000"], "outcome": ["a", "b"]})
    facts = read(frame, decimal="comma").facts.relations
    assert [value for name in ("typed", "written") for _, value in facts[name]] == ["1.234", "2.5", "1.5", "2000"]


def test_rules_go_back_only_along_links_to_the_row(hospital):
    schema = read(hospital).schema
    assert {"patients_clinic_id", "smoker", "area", "fever"} <= schema.one_way
    assert "visits_patient_id" not in schema.one_way
