import json
import random

import pandas as pd
import pytest

import kanlp
from tests.conftest import ROOT

RNG = random.Random(0)
PEOPLE = [f"Person {letter}{n}" for letter in "ABCD" for n in range(10)]
FILMS = [f"Tale {n}" for n in range(60)] + ["Director", "Amélie: Part Two"]
FACTS = [(film, "directed_by", RNG.choice(PEOPLE[:15])) for film in FILMS]
FACTS += [(film, "stars", person) for film in FILMS for person in RNG.sample(PEOPLE[10:], 2)]
FACTS += [(film, "year", str(RNG.randrange(1990, 2000))) for film in FILMS]
FACTS += [("C", "directed_by", PEOPLE[2]), ("C++", "directed_by", PEOPLE[3])]
FACTS += [("HEAT", "directed_by", PEOPLE[0]), ("Heat", "directed_by", PEOPLE[1])]
WORDINGS = {
    "who directed {}": "directed_by",
    "who is the director of {}": "directed_by",
    "what did {} direct": "~directed_by",
    "which films were directed by {}": "~directed_by",
    "who acted in {}": "stars",
    "which films did {} act in": "~stars",
    "when was {} released": "year",
    "who directed the films that {} acted in": "~stars directed_by",
    "who acted in the films that {} directed": "~directed_by stars",
    "when were the films by the director of {} released": "directed_by ~directed_by year",
    "how many films did {} direct": "~directed_by",
    "how many people acted in {}": "stars",
    "did {} direct {}": "~directed_by",
    "did {} act in {}": "~stars",
}


def follow(start, chain, facts=FACTS):
    reached = {start}
    for step in chain.split():
        edges = [(o, s) if step[0] == "~" else (s, o) for s, r, o in facts if r == step.strip("~")]
        reached = {end for source, end in edges if source in reached} - {start}
    return reached


def questions(seed, wordings=WORDINGS, mark="{}"):
    rng = random.Random(seed)
    for wording in wordings:
        chain = WORDINGS[wording]
        for number, start in enumerate(rng.sample([name for name in PEOPLE + FILMS if follow(name, chain)], 8)):
            reached = sorted(follow(start, chain))
            other = rng.choice(reached if number % 2 else FILMS)
            answers = [len(reached)] if "how" in wording else other in reached if wording[:3] == "did" else reached
            yield wording.format(mark.format(start), mark.format(other)), answers


@pytest.fixture(scope="module")
def model():
    return kanlp.train_questions(FACTS, [*questions(0), ("who directed Tale 1", "Nobody")], jobs=1)


@pytest.mark.parametrize("form", ["{}", "[{}]", "lower"])
def test_new_questions_get_just_the_right_answers(model, form):
    pairs = [(q.lower(), a) for q, a in questions(1)] if form == "lower" else list(questions(1, mark=form))
    assert model.evaluate(pairs).exact == 1


def test_training_names_what_no_query_explains(model):
    assert model.summary.unexplained == [(f"question {8 * len(WORDINGS) + 1}", "who directed Tale 1")]


def test_the_query_and_the_proof_are_true_to_the_facts(model):
    reply = model.ask("When were the films by the director of Tale 7 released?", top=0)
    program = kanlp.learn(FACTS, "year", proposals=False, matrix=False)
    assert {answer.bindings["X"] for answer in program.query(reply.query, top=0)} == {a.text for a in reply.answers}
    assert all(len(answer.proof) == 3 and program.query(", ".join(answer.proof)) for answer in reply.answers)
    assert {"released", "director", "When"} & set(reply.words)


def test_word_order_counts(model):
    person = next(name for name in PEOPLE[10:15] if follow(name, "~stars") and follow(name, "~directed_by"))
    for wording in list(WORDINGS)[7:9]:
        answers = model.ask(wording.format(person), top=0).answers
        assert {answer.text for answer in answers} == follow(person, WORDINGS[wording])


@pytest.mark.parametrize(
    ("question", "film"),
    [
        ("Who is the director of Director?", "Director"),
        ("who directed amelie part two", "Amélie: Part Two"),
        ("Could you please tell me who directed Tale 3?", "Tale 3"),
        ("who directed HEAT", "HEAT"),
        ("who directed c++?", "C++"),
    ],
)
def test_names_are_found_in_plain_text(model, question, film):
    assert {answer.text for answer in model.ask(question).answers} == follow(film, "directed_by")


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("who directed [Tael 3]", "Did you mean 'Tale 3'"),
        ("who directed Tale 3 Reloaded", "'Tale 3 Reloaded'"),
        ("did Zorblat direct Tale 3", "'Zorblat'"),
        ("who directed heat", "'HEAT', 'Heat'"),
        ("who didn't act in Tale 3", "deny"),
        ("what was the budget of Tale 3", "'budget'"),
        ("how old is the director of Tale 3", "'old'"),
        ("who is the director of the director of Tale 3", "together with the rest"),
        ("how many women acted in Tale 3", "'women'"),
        ("is it raining", "names nothing"),
        ("who " * 200, "more than 100 words"),
    ],
)
def test_a_question_is_declined_with_the_cause(model, question, cause):
    reply = model.ask(question)
    assert not reply.answers and cause in reply.declined


def test_one_string_is_one_question(model):
    assert model.ask_all("who directed Tale 3") == [model.ask("who directed Tale 3")]
    with pytest.raises(kanlp.KanlpError, match="is a string, not None"):
        model.ask_all(["who directed Tale 3", None])


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("Tale 3", follow("Tale 3", "directed_by"))], "nothing but names"),
        ([("who directed Tale 3", None)], "question 1: expected"),
        ([("who directed Tale 3", float("nan"))], "question 1: expected"),
        (pd.DataFrame({"question": ["who directed Tale 3"], "answer": ["Person A1"]}), "frame's columns"),
    ],
)
def test_questions_that_cannot_teach_are_refused(pairs, message):
    with pytest.raises(kanlp.KanlpError, match=message):
        kanlp.train_questions(FACTS, pairs)


def test_learned_rules_supply_what_the_facts_lack(tmp_path):
    facts = [(f"p{n}", "born_in", f"c{n % 5}") for n in range(60)] + [(f"c{n}", "language", f"l{n}") for n in range(5)]
    facts += [(f"p{n}", "speaks", f"l{n % 5}") for n in range(8, 60)]
    pairs = [(f"what does p{n} speak", f"l{n % 5}") for n in range(10, 20)]
    kanlp.train_questions(program := kanlp.learn(facts, "speaks"), pairs, jobs=1).save(tmp_path / "qa")
    best = kanlp.load(tmp_path / "qa").ask("what does p3 speak").answers[0]
    assert best.text == "l3" and "p3 is born in c3" in " ".join(best.proof)
    assert best.probability == pytest.approx(program.query("speaks(p3, l3)")[0].probability, abs=0.05)


def test_a_swapped_pair_teaches_the_relation_and_a_lucky_chain_is_not_believed():
    facts = [(f"e{n}", "reports_to", f"e{n // 3}") for n in range(1, 20)] + [
        (f"e{n}", "in", f"c{n % 3}") for n in range(20)
    ]
    pairs = [("does e9 report to e3", True), ("does e3 report to e9", False), ("who is the dentist of e7", "e13")]
    model = kanlp.train_questions(facts, pairs, jobs=1)
    assert model.ask("does e16 report to e5").answers[0].text == "yes"
    assert [question for _, question in model.summary.unexplained] == ["who is the dentist of e7"]


def test_profiles_guess_and_read_new_words():
    profiles = kanlp.build_profiles(ROOT / "corpora" / "animals.txt")
    examples = ROOT / "programs"
    model = kanlp.train_questions(
        examples / "animals.tsv", examples / "animal-questions.tsv", profiles=profiles, jobs=1
    )
    replies = model.ask_all(["can an otter swim?", "can an otter fly?", "can a penguin fly?"])
    assert [(a.text, a.guess) for reply in replies for a in reply.answers] == [
        ("yes", True),
        ("no", True),
        ("no", False),
    ]


def test_the_commands_train_update_and_ask(cli, tmp_path):
    def write(name, pairs):
        lines = (f"{q}\t{'|'.join(a) if isinstance(a, list) else a}\n" for q, a in pairs)
        (tmp_path / name).write_text("question\tanswers\n" + "".join(lines), encoding="windows-1252")

    (tmp_path / "facts.tsv").write_text("".join("\t".join(fact) + "\n" for fact in FACTS), encoding="utf-8")
    write("old.tsv", questions(0, list(WORDINGS)[:6]))
    write("new.tsv", questions(0, list(WORDINGS)[6:10]))
    write("test.tsv", questions(1, list(WORDINGS)[:10]))
    cli("qa", "train", "facts.tsv", "--questions", "old.tsv", "-o", "qa", "--jobs", 1)
    for name in ("old.tsv", "facts.tsv"):
        (tmp_path / name).unlink()
    cli("qa", "train", "--update", "--questions", "new.tsv", "-o", "qa", "--jobs", 1)
    assert json.loads(cli("evaluate", "qa", "test.tsv", "--json").stdout)["exact"] == 1
    good, bad = map(json.loads, cli("qa", "ask", "qa", "who directed Tale 1", "hello", "--json").stdout.splitlines())
    assert {good["answers"][0]["text"]} == follow("Tale 1", "directed_by") and good["declined"] is None
    assert bad["answers"] == [] and bad["declined"]
    (tmp_path / "bad.tsv").write_text("who directed Tale 1\n")
    assert "line 1" in cli("qa", "train", "--update", "--questions", "bad.tsv", "-o", "qa", status=2).output
