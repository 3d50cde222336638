import pytest

from kanlp import Program
from kanlp.files.reading import Reading
from kanlp.ilp.listing import Listing
from kanlp.ilp.reports import Summary
from kanlp.ilp.storage import Contents
from kanlp.ilp.tables.problem import read_problem
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary


@pytest.fixture
def write(tmp_path):
    """Saves a table whose rows are set apart by spaces."""

    def save(name, rows):
        (tmp_path / name).write_text(rows.replace(" ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def hospital(write):
    return [
        write(
            "patients.csv",
            "id,age,smoker,clinic_id,outcome 1,63,yes,1,Ill 2,30,no,2,well 3,41,,1,well 4,NA,no,2,well 5,70,no,1,Ill",
        ),
        write("visits.csv", "id,patient_id,age,fever 1,1,62,39.5 2,1,63,37 3,2,30,36.6"),
        write("clinics.csv", "id,area 1,urban 2,rural 3,rural"),
    ]


@pytest.fixture
def program_of():
    """A program with written rules over the facts of some tables."""

    def build(sources, rules):
        problem = read_problem(sources, ["outcome"], Reading())
        vocabulary = Vocabulary.of(problem.facts.arities | {problem.target: 2}, weighted=False)
        store, summary = Store().with_facts(problem.facts.relations), Summary(0, 0, 1, 0, 0, False, [], 0, None, 0, {})
        return Program(Contents(store, vocabulary, Listing(), summary, [], rules, {}, "{}", problem.schema))

    return build
