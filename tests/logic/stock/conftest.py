import pytest

import kanlp


@pytest.fixture
def home(tmp_path):
    """A program's folder, with room beside it for what the program must not reach."""
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def program(home):
    def load(text):
        (home / "main.pl").write_text(text, encoding="utf-8")
        return kanlp.load(home / "main.pl")

    return load
