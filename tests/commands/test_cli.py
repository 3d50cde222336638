import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import oracles


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_learn_show_query_evaluate_export(cli, examples):
    learned = cli("learn", examples / "mutations.tsv", "--target", "predisposes_to", "-o", "m")
    assert "1 weighted rule" in learned.stdout and "short chains" in learned.stderr
    (rule,) = objects(cli("show", "m", "predisposes_to", "--json"))
    assert (rule["precision"], rule["support"], rule["origin"]) == (43 / 48, 43, "chain")
    assert "disrupts(X, A)" in cli("show", "m", "--matrix").stdout
    assert len(objects(cli("show", "m", "--matrix", "--json"))[0]["columns"]) > 1

    (result,) = objects(cli("query", "m", "predisposes_to(tp53_r273h, X)", "--json"))
    assert [(a["args"], a["probability"]) for a in result["answers"]] == [
        (["tp53_r273h", "breast_cancer"], 1),
        (["tp53_r273h", "sarcoma"], pytest.approx(rule["probability"])),
    ]
    why = cli("query", "m", "predisposes_to(tp53_r273h, X)", "--new", "--why").stdout
    assert "tp53_r273h disrupts tp53_protein and tp53_protein loss raises risk of sarcoma" in why
    assert "breast_cancer" not in why

    Path("test.tsv").write_text("tp53_r273h\tpredisposes_to\tsarcoma\n")
    assert objects(cli("evaluate", "m", "test.tsv", "--json"))[0]["program"]["both"]["mrr"] == 1
    assert "popularity" in cli("evaluate", "m", "test.tsv").stdout

    cli("export", "m", "-o", "m.pl")
    theirs = oracles.problog(Path("m.pl").read_text() + "query(predisposes_to(tp53_r273h, sarcoma)).")
    assert list(theirs.values()) == pytest.approx([rule["probability"]])
    assert json.loads(cli("export", "m", "--format", "json").stdout)["rules"] == [rule]


def test_a_file_of_goals_goes_on_past_unknown_names(cli, model):
    Path("goals.txt").write_text(
        "disrupts(hfe_h63d, X)\n\ndisrupts(hfe_h63e, X)\ndisrupt(X, Y)\ndisrupts(X, hfe_protein).\n"
    )
    result = cli("query", model, "--file", "goals.txt", "--json")
    assert [len(found["answers"]) for found in objects(result)] == [1, 0, 0, 2]
    assert "goals.txt, line 3: unknown constant 'hfe_h63e'. Did you mean 'hfe_h63d'?" in result.stderr


def test_new_facts_serve_one_run(cli, model):
    Path("new.csv").write_text("TP53 G245S,disrupts,tp53_protein\n")
    goal = "predisposes_to('TP53 G245S', X)"
    (result,) = objects(cli("query", model, goal, "--facts", "new.csv", "--json"))
    assert [a["args"] for a in result["answers"]] == [["TP53 G245S", "breast_cancer"], ["TP53 G245S", "sarcoma"]]
    cli("query", model, goal, status=2)


def test_names_cannot_act_on_the_terminal(cli):
    Path("facts.tsv").write_text("".join(f"a{i}\x1b[2J\t{r}\x1b\tb{i}\n" for i in range(9) for r in "rs"))
    cli("learn", "facts.tsv", "-o", "m")
    shown = cli("show", "m").stdout + cli("query", "m", "'r\x1b'(X, Y)", "--why").stdout + cli("export", "m").stdout
    assert "a0\\u{1b}[2J" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["learn", "missing.tsv", "-o", "m"], "missing.tsv"),
        (["learn", "empty.tsv", "-o", "m"], "empty.tsv: the file has no facts"),
        (["learn", "broken.tsv", "-o", "m"], "broken.tsv, line 2"),
        (["learn", "new.tsv", "-o", "m", "--soundness", "7"], "soundness must be"),
        (["learn", "new.tsv", "-o", "empty.tsv"], "is not a model"),
        (["show", "modl"], "no such model. Did you mean 'model'"),
        (["show", "model", "disrupt"], "Did you mean 'disrupts'"),
        (["query", "model", "disrupts(X)"], "'disrupts' takes 2 arguments, not 1"),
        (["query", "model", "disrupts(X, hfe_protien)"], "Did you mean 'hfe_protein'"),
        (["query", "model", "disrupts(X, Y"], "disrupts(X, Y"),
        (["query", "model", "disrupts(X, Y), \\+disrupts(Z, Y)"], "Z is only tested"),
        (["query", "model", "--file", "empty.tsv"], "empty.tsv: the file is empty"),
        (["query", "model", "disrupts(X, Y)", "--facts", "new.tsv"], "new.tsv, line 1: unknown predicate 'disrupt'"),
        (["export", "model", "--format", "prolog"], "has weights"),
    ],
)
def test_a_mistake_gets_one_message(cli, model, words, message):
    Path("empty.tsv").touch()
    Path("broken.tsv").write_text("a\tr\tb\nc\td\n")
    Path("new.tsv").write_text("a\tdisrupt\tb\n")
    result = cli(*words, status=2)
    assert message in result.stderr and len(result.stderr.splitlines()) == 1
    assert not result.stdout and not Path("m").exists()


def test_the_demo_has_problog_agree_and_otters_swim(cli):
    lines = cli("demo").stdout.splitlines()
    assert any("george_v has a father link to george_vi and george_vi has a father link to" in line for line in lines)
    agreed = lines[lines.index("$ problog kanlp-demo/mutations.pl") + 1]
    assert agreed.endswith("predisposes_to(brca1_5382insc, ovarian_cancer)") and lines.count(agreed) == 2
    assert lines[lines.index("otter (noun)") + 1].startswith(("peaks: swim", "peaks: dive"))
    assert cli("profiles", "show", "kanlp-demo/animals", "otter").stdout in "\n".join(lines)
    assert lines[lines.index("? Can an otter swim?") + 1].endswith("yes  (a guess)")
    assert cli("demo").stdout.splitlines() == lines


@pytest.mark.parametrize(
    ("words", "absent"),
    [(["--help"], "numpy"), (["query", "{}", "disrupts(X, Y)", "--why"], "torch problog scipy.sparse rich")],
)
def test_a_command_imports_only_what_it_needs(model, words, absent):
    script = "import sys; from kanlp.commands import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, *(word.format(model) for word in words)]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert "click" in modules and set(absent.split()).isdisjoint(modules)
