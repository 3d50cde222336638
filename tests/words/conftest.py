import random

import pytest

import kanlp

GROUPS = {
    "eagle hawk owl raven swallow": "fly soar nest perch",
    "salmon trout shark eel carp": "swim dive spawn float",
    "wolf horse deer fox zebra": "run gallop graze roam",
}


def sentences(count=1500):
    rng = random.Random(0)
    for _ in range(count):
        animals, verbs = (words.split() for words in rng.choice(list(GROUPS.items())))
        first, second = rng.sample(animals, 2)
        yield f"The {first} and the {second} can {rng.choice(verbs)}, and they {rng.choice(verbs)}."


@pytest.fixture(scope="session")
def text():
    return [*sentences(), "A platypus appeared."]


@pytest.fixture(scope="session")
def profiles(text):
    return kanlp.build_profiles(text, epochs=8)


@pytest.fixture(scope="session")
def saved(profiles, tmp_path_factory):
    profiles.save(folder := tmp_path_factory.mktemp("profiles") / "animals")
    return folder
