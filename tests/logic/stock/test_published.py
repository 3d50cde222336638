"""ProbLog's own test programs, each of which states its result or its error in a comment."""

import re

import pytest

import kanlp
from tests.conftest import ROOT

FOLDER = ROOT.parent / "shared" / "data" / "problog-tests"
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="ProbLog's test programs are not here"))


def plain(text):
    """Without what depends on the printer: spaces, quotes and the names of variables."""
    return re.sub(r"\b[A-Z_]\w*", "_", re.sub(r"[\s']", "", text))


def expected(text):
    blocks = re.findall(r"^%Expected outcome:.*\n((?:% .*\n?)*)", text, re.MULTILINE)
    lines = [line.strip("% \t") for block in blocks for line in block.splitlines()]
    for line in lines:
        if line.startswith("ERROR"):
            return line.split()[1]
    pairs = [line.rsplit(None, 1) for line in lines if line]
    pairs += re.findall(r"^query\((.*)\)\s*\.\s*% outcome:(.*)", text, re.MULTILINE)
    return {plain(goal): float(probability) for goal, probability in pairs}


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.pl")) or [ABSENT], ids=lambda file: file and file.stem)
def test_a_published_program_gives_what_it_states(file):
    stated, program = expected(file.read_text(encoding="utf-8")), kanlp.load(file)
    if isinstance(stated, str):
        with pytest.raises(kanlp.KanlpError, match=rf"{file.name}.*\({stated}\)"):
            program.query_own()
        return
    results = program.query_own(why=True)
    found = {plain(answer.text): answer.probability for result in results for answer in result.answers}
    # What has probability 0 is no answer, but the query that asked for it is still reported.
    zeros = {goal for goal, probability in stated.items() if not probability}
    assert {goal.partition("(")[0] for goal in zeros} <= {plain(result.goal).partition("(")[0] for result in results}
    assert dict.fromkeys(zeros, 0.0) | found == pytest.approx(stated, abs=5e-8)
