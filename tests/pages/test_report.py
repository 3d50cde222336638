"""The report in Debian's Chromium."""

import os
import shutil
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import kanlp
from tests import worlds
from tests.conftest import ROOT

HOSTILE = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'>"


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")) and not os.environ.get("KANLP_REQUIRE_TOOLS"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path or "chromium")


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a model's report, and at the end checks that it had no error, ran no user's text and asked for nothing."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("data:", "file:")) or faults.append(request.url))

    def open_report(model, **options):
        kanlp.report(model, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    assert page.evaluate("window.ran") is None
    page.close()
    assert not faults


def column(page, number):
    return page.locator(f".rules tbody td:nth-child({number})").all_inner_texts()


def test_rules_can_be_searched_and_sorted(opened, noisy):
    page, rules = opened(noisy), noisy.show()
    assert page.locator("h2").all_inner_texts()[:4] == [
        "At a glance",
        "How well it predicts",
        "Rules",
        "Likeliest new facts",
    ]
    assert all(text in column(page, 1)[0] for text in (rules[0].english, rules[0].rule, rules[0].cases[0]))
    page.get_by_role("button", name="Cases").click()
    assert [int(text.replace(",", "")) for text in column(page, 4)] == sorted((r.support for r in rules), reverse=True)[
        :10
    ]
    page.get_by_role("button", name="Cases").click()
    assert column(page, 4)[0] == f"{min(rule.support for rule in rules):,}"
    page.get_by_label("Search the rules").fill("AT_LEAST")
    assert len(column(page, 1)) == min(sum("at_least" in rule.rule for rule in rules), 10) > 0
    page.get_by_label("Search the rules").fill("no such words")
    assert page.get_by_text("No rules match.").is_visible()
    assert (
        page.locator(".graph path").count()
        and page.locator(".curves svg").count()
        and page.locator(".matrices td").count()
    )


def test_examples_counter_examples_and_new_facts_are_what_they_claim(opened, clinic_facts):
    program = kanlp.learn(worlds.atoms(**clinic_facts), "treats")
    fitting = worlds.compose(clinic_facts["binds"], worlds.inverse(clinic_facts["P2293"]))
    rule = program.show()[0]
    (example,), (against,) = (program.query(text) for text in (rule.example, rule.counterexample))
    assert example.args in clinic_facts["treats"]
    assert against.args in fitting - clinic_facts["treats"]
    page = opened(program)
    assert f"Counter-example: {against.args[0]} treats {against.args[1]}" in column(page, 1)[0]
    best = program.query("treats(X, Y)", new=True, top=1)[0]
    first = page.locator(".proofs details").first.inner_text()
    assert first.startswith(f"{100 * best.probability:.3g}%") and f"{best.args[0]} binds" in first
    assert f"rule of strength {100 * rule.probability:.3g}%: " in first


def test_a_rule_on_a_type_alone_has_facts_behind_it(opened):
    facts = [kanlp.Atom("has_feathers" if n < 50 else "has_fur", (f"a{n}",)) for n in range(120)]
    program = kanlp.learn(facts + [kanlp.Atom("flies", (f"a{n}",)) for n in range(44)], "flies")
    page = opened(program)
    assert "like_" in program.show()[0].rule
    assert page.locator(".proofs .ground").first.inner_text() == "a44 has feathers"
    assert page.locator(".graph text > title").all_text_contents() == ["has_feathers", "flies"]


def test_a_table_has_a_matrix_for_each_class(opened, examples, tmp_path):
    kanlp.learn([examples / "loans" / f"{n}.csv" for n in ("applicants", "payments")], "decision").save(tmp_path / "m")
    page = opened(tmp_path / "m")
    assert sorted(page.locator(".matrices option").all_inner_texts()) == ["decision is approve", "decision is refuse"]
    conditions = page.locator(".matrices code").all_inner_texts()
    assert len(set(conditions)) == len(conditions) > 3


def test_one_rule_is_not_rules(opened, mutations):
    assert opened(mutations).locator(".tiles small").all_inner_texts() == ["rule", "facts", "entities"]


def test_names_stay_text(opened):
    people = [f"{HOSTILE}{n}" for n in range(40)]
    pairs = list(pairwise(people))
    facts = [(a, "<b>knows", b) for a, b in pairs] + [(b, HOSTILE + "\x1b[2J", a) for a, b in pairs[5:]]
    page = opened(kanlp.learn(facts), title=HOSTILE)
    assert page.locator("h1").inner_text() == HOSTILE
    assert HOSTILE in page.locator(".rules").inner_text() and HOSTILE in page.locator(".proofs").inner_text()
    assert "\x1b" not in page.locator("body").inner_text()
    assert page.locator("img").count() == 0


def test_ten_thousand_rules_stay_a_small_document(opened, mutations):
    rule = "0.{:05}::predisposes_to(X, sarcoma) :- known_disrupts(X, tp53_protein).\n"
    page = opened(mutations.with_text(mutations.text + "".join(map(rule.format, range(1, 10_000)))))
    assert page.get_by_text("1 to 10 of 10,000").is_visible()
    page.get_by_role("button", name="Strength").click()
    page.locator(".rules").get_by_role("button", name="Next").click()
    assert column(page, 2)[0] == "9.99%"
    assert page.locator("*").count() < 3000


def test_typed_words_get_curves(opened):
    profiles = kanlp.load(ROOT / "tests" / "saved" / "profiles")
    page, (one, other) = opened(profiles), profiles.vocabulary()[3:5]
    page.get_by_label("Words to compare").fill(f"{one.upper()}, {other} qqq")
    assert page.locator(".key").all_inner_texts() == [one, other]
    assert "Not in this page: qqq" in page.locator(".words").inner_text()
    heights = [float(part.split()[-1]) for part in page.locator(".words path").first.get_attribute("d").split("C")]
    assert np.corrcoef(heights, profiles.profile(one, kind="noun").values)[0, 1] < -0.999


@pytest.mark.parametrize("kind", ["table", "solution", "kan", "kan_classifier", "neural"])
def test_fitted_models_show_their_pictures(opened, kind):
    widths = opened(ROOT / "tests" / "saved" / kind).locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert widths and min(widths) > 300


def test_a_solution_states_its_equation(opened, tmp_path):
    problem = {"equation": "y' = -k*y", "domain": {"t": [0, 1]}, "conditions": ["y(0) = 1"], "constants": {"k": 2}}
    kanlp.solve_pde(problem).save(tmp_path / "m")
    assert "y for t from 0 to 1\n  y' = -k*y\n  k = 2\n" in opened(tmp_path / "m").locator(".lines").inner_text()
    assert repr(kanlp.load(tmp_path / "m")).startswith("y for t")


def test_a_report_replaces_only_a_report(cli, model, tmp_path):
    for _ in range(2):
        cli("report", model, "-o", "page.html")
    (tmp_path / "mine.html").write_text("<!doctype html>")
    assert "is not a report" in cli("report", model, "-o", "mine.html", status=2).stderr
    assert "part of a model" in cli("report", model, "-o", model / "rules.pl", "--force", status=2).stderr
