from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from problog import get_evaluatable
from problog.program import PrologString
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import kanlp
from kanlp.commands.learn import learn as command
from kanlp.errors import KanlpError
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import KINDS, NOUN, VERB
from kanlp.words.vectors import Vectors

NOUNS = [*("".join(parts) for parts in product("bdgk", "aeiou", ["zz", "vv", "qq", "xx", "jj", "ww"])), "sea lion"]
VERBS = ["fly", *(f"verb{'e' * n}" for n in range(23))]
TRAIN, UNSEEN = NOUNS[:60], NOUNS[60:]


@pytest.fixture(scope="module")
def profiles() -> Profiles:
    """The nouns at even places lie far along `fly`, and the others far against it."""
    nouns = np.random.default_rng(0).normal(size=(len(NOUNS), len(VERBS)))
    nouns[:, 0] = np.where(np.arange(len(NOUNS)) % 2, -3, 3) + nouns[:, 0] / 4
    kinds = np.array([KINDS.index(NOUN)] * len(NOUNS) + [KINDS.index(VERB)] * len(VERBS), dtype=np.uint8)
    inputs = np.vstack([nouns, 9 * np.eye(len(VERBS))]).astype(np.float32)
    vectors = Vectors([*NOUNS, *VERBS], kinds, np.full(len(kinds), 10), inputs)
    bases = {VERB: np.arange(len(NOUNS), len(kinds)), NOUN: np.arange(4)}
    return Profiles(vectors, bases, {"tokens": 1000, "training": {}})


def birds(words: list[str]) -> list[tuple[str, bool]]:
    return [(f"bird('{word}')", NOUNS.index(word) % 2 == 0) for word in words]


def test_a_saved_model_answers_for_new_words_in_any_form(profiles: Profiles, tmp_path: Path) -> None:
    profiles.save(tmp_path / "p")
    lines = [f"{'pos' if label else 'neg'}({atom})." for atom, label in birds(TRAIN)]
    (tmp_path / "ex.pl").write_text("\n".join([*lines, "neg(bird(nonesuch))."]))
    options = ["--examples", tmp_path / "ex.pl", "--profiles", tmp_path / "p", "-o", tmp_path / "m"]
    assert CliRunner().invoke(command, list(map(str, options))).exit_code == 0
    model = kanlp.load(tmp_path / "m")
    assert model.evaluate(birds(UNSEEN)).accuracy == 1
    assert [answer.args for answer in model.query("bird('Sea_Lions')")] == [("sea lion",)]
    assert "X's profile at fly is A" in model.show()[0].english
    assert "profile_verb" not in model.export()


def test_steps_along_a_dense_direction_rank_like_a_regression(profiles: Profiles) -> None:
    values = profiles.array()
    labels = values[:, 1:].sum(axis=1) > np.quantile(values[:, 1:].sum(axis=1), 0.78)
    examples = [(f"odd('{word}')", label) for word, label in zip(NOUNS, labels.tolist(), strict=True)]
    model = kanlp.learn(examples=examples[:80], profiles=profiles)
    scores = LogisticRegression().fit(values[:80], labels[:80]).decision_function(values[80:])
    assert model.evaluate(examples[80:]).auc > max(roc_auc_score(labels[80:], scores) - 0.12, 0.7)
    goals = [f"odd({word})" for word in NOUNS[80:86]]
    stock = get_evaluatable().create_from(PrologString(model.export(queries=goals))).evaluate()
    ours = {goal: sum(answer.probability for answer in model.query(goal)) for goal in goals}
    assert len(set(ours.values())) > 1
    assert {str(atom): chance for atom, chance in stock.items()} == pytest.approx(ours)


def test_a_rule_joins_background_and_profile(profiles: Profiles) -> None:
    tame = {word for place, word in enumerate(NOUNS) if place % 4 < 2}
    examples = [(atom, label and word in tame) for word, (atom, label) in zip(NOUNS, birds(NOUNS), strict=True)]
    model = kanlp.learn({"tame": [(word,) for word in tame]}, examples=examples[:80], profiles=profiles)
    assert model.evaluate(examples[80:]).accuracy == 1


@pytest.mark.parametrize("columns", [(), ("animal",)])
def test_a_column_of_words(profiles: Profiles, tmp_path: Path, columns: tuple[str, ...]) -> None:
    def table(name: str, words: list[str]) -> Path:
        rows = [f"{word.title()},{'bird' if NOUNS.index(word) % 2 == 0 else 'beast'}" for word in words]
        (tmp_path / name).write_text("\n".join(["animal,type", *rows]))
        return tmp_path / name

    training = table("zoo.csv", TRAIN + TRAIN[: len(columns)])
    kanlp.learn(training, "type", profiles=profiles, columns=columns).save(tmp_path / "m")
    model, new = kanlp.load(tmp_path / "m"), table("new.csv", UNSEEN)
    assert [row.prediction for row in model.predict(new)] == ["bird" if y else "beast" for _, y in birds(UNSEEN)]
    assert model.evaluate(new).accuracy == 1


def test_positives_only(profiles: Profiles) -> None:
    facts = {"bird": [(word,) for word in TRAIN[::2]], "animal": [(word,) for word in TRAIN]}
    assert kanlp.learn(facts, "bird", profiles=profiles).evaluate(birds(UNSEEN)).accuracy == 1
    assert kanlp.learn({"bird": facts["bird"]}, "bird", profiles=profiles).evaluate(birds(UNSEEN)).auc > 0.75


def test_refusals(profiles: Profiles, tmp_path: Path) -> None:
    with pytest.raises(KanlpError, match="--profiles needs --examples"):
        kanlp.learn([("bazz", "eats", "bavv")], "eats", profiles=profiles)
    with pytest.raises(KanlpError, match="No name in the data has a profile"):
        kanlp.learn(examples=[("bird(x1)", True), ("bird(x2)", False)], profiles=profiles)
    with pytest.raises(KanlpError, match="already has 'profile_fly'"):
        kanlp.learn([("bazz", "profile_fly", "1")], examples=birds(TRAIN), profiles=profiles)
    (tmp_path / "t.csv").write_text("size,type\n1,a\n2,b\n3,a\n4,b\n")
    with pytest.raises(KanlpError, match="needs a column of words"):
        kanlp.learn(tmp_path / "t.csv", "type", profiles=profiles)
