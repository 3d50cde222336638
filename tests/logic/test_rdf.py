import sys

import pytest

from kanlp.errors import KanlpError
from kanlp.logic.facts import read_facts


@pytest.fixture
def read(tmp_path):
    def read(**files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_text(text, encoding="utf-8")
        return read_facts(paths).relations

    return read


def test_turtle(read):
    text = """@prefix ex: <http://example.org/> .
    ex:ann a ex:Person ; ex:has "007", 7, "Anne"@fr, "", "ex:ann", <near>, [ ex:in _:b ] ."""
    relations = read(a_ttl=text)
    assert relations["rdf:type"] == [("ex:ann", "ex:Person")]
    assert [b for _, b in relations["ex:has"]] == ["007", "7", "Anne@fr", '""', '"ex:ann"', "<near>", "_:a/#1"]
    assert relations["ex:in"] == [("_:a/#1", "_:a/b")]


@pytest.mark.parametrize("name", ["a_nt", "a_txt"])
def test_n_triples_get_short_names_that_differ(read, name):
    names = {
        "http://dbpedia.org/resource/Ulm": "dbr:Ulm",
        "dbr:Ulm": "<dbr:Ulm>",
        "http://example.org/Ulm": "example.org/Ulm",
        "https://example.org/Ulm": "https://example.org/Ulm",
        "http://dbr:80/Ulm": "<http://dbr:80/Ulm>",
    }
    text = "".join(f"_:x <http://dbpedia.org/ontology/birthPlace> <{iri}> .\r\n" for iri in names)
    assert read(**{name: text}) == {"dbo:birthPlace": [("_:a/x", short) for short in names.values()]}


def test_files_share_prefixes_and_not_blank_nodes(read, caplog):
    relations = read(
        a_nt="_:x <http://one.example/p> <http://dbpedia.org/ontology/o> .",
        a_ttl="@prefix ex: <http://one.example/> . _:x ex:p ex:o .",
        b_ttl="@prefix ex: <http://two.example/> . @prefix dbo: <urn:x:> . ex:s ex:p dbo:o .",
    )
    assert relations == {
        "ex:p": [("_:a/x", "dbpedia.org/ontology/o"), ("_:a2/x", "ex:o")],
        "ex2:p": [("ex2:s", "dbo:o")],
    }
    assert "here it is 'ex2:'" in caplog.text


def test_faults(read, monkeypatch):
    with pytest.raises(KanlpError, match=r"a\.ttl, line 2: .*no: has not been declared"):
        read(a_ttl="<a> <b> <c> .\n<a> no:b <c> .")
    monkeypatch.setitem(sys.modules, "pyoxigraph", None)
    with pytest.raises(KanlpError, match=r"pip install 'kanlp\[rdf\]'"):
        read(a_ttl="<a> <b> <c> .")
