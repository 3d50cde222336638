import re
import shlex

import pytest

import kanlp
from docs import write_commands
from tests.conftest import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def checkout(cli, examples, tmp_path):
    (tmp_path / "programs").symlink_to(examples)
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    return tmp_path


def test_the_command_reference_is_current():
    assert write_commands.PAGE.read_text(encoding="utf-8") == write_commands.page()


def replay(cli, page):
    """A last line of dots stands for the rest of the output."""
    for step in "".join(blocks(page, "console")).split("$ kanlp ")[1:]:
        command, _, shown = step.strip().partition("\n")
        printed = cli(*shlex.split(command)).stdout.rstrip()
        assert printed.startswith(shown[:-3]) if shown.endswith("\n...") else printed == shown


def test_the_readme_shows_what_its_commands_print(cli, checkout):
    replay(cli, "README.md")


def test_the_walk_through_shows_what_its_commands_print(cli, graphs, tmp_path):
    for file in (graphs / "hetionet").iterdir():
        (tmp_path / file.name).symlink_to(file)
    replay(cli, "docs/hetionet.md")


def test_the_steering_page_shows_what_its_commands_print(cli, checkout):
    (checkout / "mine.pl").write_text(*blocks("docs/steering.md", "prolog"))
    replay(cli, "docs/steering.md")


@pytest.mark.parametrize("page", ["examples", "tables"])
def test_the_pages_on_examples_show_what_their_commands_print(cli, checkout, page):
    assert blocks(f"docs/{page}.md", "console")
    replay(cli, f"docs/{page}.md")


def test_the_tutorial_ends_where_it_says(cli, checkout):
    commands = "".join(blocks("docs/tutorial.md", "sh")).splitlines()
    printed = [cli(*shlex.split(command)[1:]).stdout for command in commands]
    assert "swim" in printed[1].splitlines()[1]
    assert "profile at" in printed[4]
    assert "swimmer(otter)" in printed[5].splitlines()[1]
    assert "lives_in(mouse, fields)" in printed[7] and "(a guess)" in printed[7]
    assert (checkout / "swimmers.html").exists()


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#\s]+\.\w+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_the_table_of_the_papers_names_real_files():
    named = re.findall(r"`([\w/-]+\.(?:py|toml))`", (ROOT / "docs" / "papers.md").read_text(encoding="utf-8"))
    assert named and not [name for name in named if not ((ROOT / "kanlp" / name).exists() or (ROOT / name).exists())]


def test_results_print_well_at_a_prompt(mutations):
    answers = mutations.query("predisposes_to(tp53_r273h, X)")
    assert repr(answers).splitlines()[1] == "0.877     predisposes_to(tp53_r273h, sarcoma)"
    assert repr(mutations.show()).startswith("p         precision")
    assert repr(mutations.query("predisposes_to(X, Y)", top=0)).endswith(" more")


def test_the_python_example_runs(checkout, capsys):
    (code,) = blocks("docs/python.md", "python")
    exec(code, {})
    assert "tp53_protein loss raises risk of sarcoma" in capsys.readouterr().out
    assert (checkout / "mutations.pl").exists()


def test_the_python_example_of_profiles_runs(checkout, capsys):
    exec(*blocks("docs/profiles.md", "python"), {})
    assert capsys.readouterr().out.startswith("('fly'")


def test_the_python_example_of_questions_runs(checkout, capsys):
    exec(*blocks("docs/questions.md", "python"), {})
    assert capsys.readouterr().out.startswith("eats(owl, A), lives_in(A, X) fields\nyes")


def test_the_python_example_of_neural_programs_runs(checkout, capsys):
    exec(*blocks("docs/neural.md", "python"), {})
    assert float(capsys.readouterr().out) > 0.9


@pytest.mark.parametrize("page", ["kan", "fit", "pde"])
def test_the_examples_print_what_they_say(checkout, capsys, page):
    code = "\n".join(blocks(f"docs/{page}.md", "python"))
    exec(code, {})
    printed, promised = capsys.readouterr().out, re.findall(r"print\(.*  # (.*)", code)
    assert len(promised) == 2 and all(text in printed for text in promised)


def test_the_example_program_means_what_the_page_says():
    sisters = [(x, "sister", a) for x, a in ("ab", "ac", "db", "eb")]
    facts = [*sisters, ("b", "parent", "k"), ("c", "parent", "k"), ("e", "mother", "k"), ("f", "aunt", "k")]
    (text,) = blocks("docs/programs.md", "prolog")
    answers = kanlp.learn(facts, proposals=False, matrix=False).with_text(text).query("aunt(X, k)")
    expected = {"f": 1, "a": 1 - 0.07 * 0.5, "d": 0.93, "e": 0.93 * 0.1}
    assert {answer.args[0]: answer.probability for answer in answers} == pytest.approx(expected)
