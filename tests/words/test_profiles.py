import json
import pickle
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator
from scipy.spatial.distance import cdist

import kanlp
from kanlp.words.curves import curve, peaks
from kanlp.words.tours import shortest_path
from tests.words.conftest import GROUPS

KIN = [(animals.split(), verbs.split()) for animals, verbs in GROUPS.items()]


@pytest.mark.parametrize(("animals", "verbs"), KIN)
def test_a_noun_peaks_at_its_verbs_and_is_like_its_kin(profiles, animals, verbs):
    for animal in animals:
        assert profiles.profile(animal).peaks[0] in verbs
        assert {animal, *(neighbour.word for neighbour in profiles.similar(animal, 4))} == set(animals)
    assert profiles.profile(verbs[0]).peaks[0] in animals


def test_a_comparison_names_the_verbs_behind_it(profiles):
    alike, unlike = profiles.compare("eagle", "owls"), profiles.compare("eagle", "trout")
    assert alike.score > 0.5 > unlike.score
    assert (set(alike.alike), set(unlike.only_a), set(unlike.only_b)) == (*[set(KIN[0][1])] * 2, set(KIN[1][1]))
    assert profiles.compare("swim", "eel", fit=True).score > profiles.compare("swim", "owl", fit=True).score


def test_phrases_are_compared_word_by_word(profiles):
    same = profiles.compare("the owl and the eel", "hawk, trout").score
    assert same == pytest.approx((profiles.compare("owl", "hawk").score + profiles.compare("eel", "trout").score) / 2)
    assert profiles.compare("owl eel", "trout hawk").score < 0.3 < profiles.compare("owl hawk", "eagle").score


def test_whitened_profiles_keep_the_vectors_cosines_where_the_basis_spans_them(text):
    built = kanlp.build_profiles(text, dimensions=3, epochs=2, jobs=1)
    nouns = built.vectors.units[built.vectors.of_kind("noun")]
    basis = built.vectors.units[built.spaces["verb"].rows]
    spanned = (nouns - nouns.mean(axis=0)) @ basis.T
    assert built.array(whitened=False) == pytest.approx(spanned, abs=1e-5)
    expected = cdist(*[nouns - nouns.mean(axis=0)] * 2, "cosine")
    assert cdist(built.array(), built.array(), "cosine") == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_is_scipy_s_monotone_cubic_between_inner_words(seed):
    rng = np.random.default_rng(seed)
    places, values = np.cumsum(rng.integers(1, 3, 12)), rng.normal(size=12)
    x = np.linspace(places[1], places[-2], 200)
    assert curve(values, places)(x) == pytest.approx(PchipInterpolator(places, values)(x))
    assert curve(values)(np.arange(12)) == pytest.approx(values)
    assert peaks([3, 1, 2, 2, -2, -1, -3, 5]) == [7, 0, 2]


@pytest.mark.parametrize("seed", range(4))
def test_the_tour_is_the_shortest(seed):
    rng = np.random.default_rng(seed)
    distances = cdist(*[rng.random((7, 3))] * 2)
    found = shortest_path(distances, rng)
    best = min(distances[order[:-1], order[1:]].sum() for order in permutations(range(7)))
    assert sorted(found) == list(range(7))
    assert distances[found[:-1], found[1:]].sum() == pytest.approx(best)


def test_a_blend_lies_between_its_words(profiles):
    listed = profiles.with_basis(verbs="fly, swim, run", order="given")
    shown = listed.profile("eagle", ["fly:0.3,swim:0.7", "fly:30%,run:70%", "soar"])
    fly, swim, run = shown.values
    near, far, other = shown.blends.values()
    assert swim < near < fly and near == pytest.approx(shown.curve(0.7))
    assert far == pytest.approx(0.3 * fly + 0.7 * run) and other > 0
    assert [*listed.profile("eagle", "fly:1,run:7,fly:2").blends.values()] == pytest.approx([far])
    with pytest.raises(kanlp.KanlpError, match="A blend gives"):
        listed.profile("eagle", "fly:lots")


def test_bases_and_orders(profiles):
    group = {verb: number for number, (_, verbs) in enumerate(KIN) for verb in verbs}
    assert np.count_nonzero(np.diff([group[verb] for verb in profiles.basis()])) == 2
    assert set(profiles.with_basis(head="eel", order="head").basis()[:4]) == set(KIN[1][1])
    assert {group[verb] for verb in profiles.with_basis(apart=["owl", "eel"], size=2).basis()} == {0, 1}
    counts = [profiles.vectors.counts[profiles.vectors.row(v)] for v in profiles.with_basis(order="general").basis()]
    assert counts == sorted(counts, reverse=True)


def test_one_seed_gives_one_result_and_saving_keeps_it(profiles, text, saved):
    for other in (kanlp.build_profiles(text, epochs=8), kanlp.load(saved)):
        assert other.basis() == profiles.basis()
        assert np.array_equal(other.array(), profiles.array())
    assert profiles.keyed_vectors().most_similar("owl")[0][0] == profiles.similar("owl")[0].word


def test_the_end_of_a_very_long_sentence_is_trained(text):
    filler = " ".join(np.random.default_rng(0).choice(["stone", "cloud", "hill", "sand"], 12_000))
    built = kanlp.build_profiles([filler + " " + " ".join(text).replace(".", "")], epochs=8)
    assert built.similar("owl", 1)[0].word in KIN[0][0]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("egale", "Did you mean 'eagle'"),
        ("platypus", "occurs once.*--min-count 1"),
        ("owl/verb", "only as: noun"),
        (5, "no profile of 5"),
    ],
)
def test_an_unknown_word_says_why(profiles, word, message):
    with pytest.raises(kanlp.KanlpError, match=message):
        profiles.profile(word)


def test_errors_survive_the_way_back_from_a_worker_process(profiles, text):
    for failing in (lambda: profiles.profile("swimm"), lambda: kanlp.build_profiles(text, epochs=1, verbs="swimm,fly")):
        with pytest.raises(kanlp.KanlpError) as raised:
            failing()
        assert "Did you mean 'swim'" in str(pickle.loads(pickle.dumps(raised.value)))


def test_the_commands(cli, tmp_path, text, saved):
    (tmp_path / "few.txt").write_text("Owls fly.")
    assert "at least 2,000" in cli("profiles", "build", "few.txt", "-o", "p", status=2).output
    cli("profiles", "build", saved, "-o", "p", "--verbs", "swim,fly")
    assert set(json.loads(cli("profiles", "show", "p", "Owls", "--json").stdout)["basis"]) == {"fly", "swim"}
    (tmp_path / "pairs.tsv").write_text("owl\thawk\t9\nowl\tgriffin\n")
    known, unknown = map(
        json.loads, cli("profiles", "compare", "p", "--file", "pairs.tsv", "--json").stdout.splitlines()
    )
    assert known["score"] > 0.9 and (unknown["a"], unknown["b"], unknown["score"]) == ("owl", "griffin", None)


def test_a_slip_in_a_listed_basis_does_not_lose_the_training(cli, tmp_path, text):
    (tmp_path / "book.txt").write_text("\n".join(text))
    failed = cli("profiles", "build", "book.txt", "-o", "p", "--verbs", "swimm,fly", "--epochs", 1, status=2)
    assert "Did you mean 'swim'" in failed.output and "owl" in kanlp.load(tmp_path / "p")


def test_showing_a_word_imports_nothing_heavy(saved):
    code = f"""
import sys
from kanlp.commands import main
main(["profiles", "similar", {str(saved)!r}, "owl"], standalone_mode=False)
print(sorted({{"gensim", "numba", "scipy", "torch", "simplemma", "matplotlib"}} & sys.modules.keys()))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("[]\n")
