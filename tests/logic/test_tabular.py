import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.logic.facts import read_facts

PAIRS = "".join(f"d{n % 7},x{n},{'yes' if n % 2 else 'no'}\n" for n in range(30))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "treats.csv").write_text(text, encoding="utf-8")
        return read_facts(tmp_path / "treats.csv", Reading(**options)).relations

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("My facts;;\n\nsubject;relation;object\na;r;b", {}),
        ("source,object,type,relation,subject,note\nweb,b,x,r,a,", {}),
        (",head,relation,tail\n0,a,r,b", {}),
        ("who,when,what,how\na,,b,r", {"columns": "who,How,what"}),
        ("a,b,r,2020", {"columns": [1, 3, 2]}),
        ("wer,wie,was\na,r,b", {"header": True}),
        ("a r b", {"separator": "space"}),
        # Options that are meant for another of the command's files.
        ("subject,relation,object\na,r,b", {"layout": "relations", "header": False}),
        ("a,r,b", {"columns": "who,how,what", "sheet": "x"}),
    ],
)
def test_triples(read, text, options):
    assert read(text, **options) == {"r": [("a", "b")]}


@pytest.mark.parametrize(
    ("text", "options", "expected", "told"),
    [
        ("drug,disease\na,x", {}, [("a", "x")], "'drug, disease' as its header"),
        ("Mittel,Dosis\na,1", {}, [("a", "1")], "as its header"),
        ("a,x\nb,x", {}, [("a", "x"), ("b", "x")], "relation treats/2."),
        ("wer,was\na,x", {}, [("wer", "was"), ("a", "x")], "Give --header"),
        ("wer,was\na,x", {"header": True}, [("a", "x")], ""),
        ("drug,disease\na,x", {"header": False}, [("drug", "disease"), ("a", "x")], ""),
        ("a,x\nb,x", {"header": True}, [("b", "x")], "looks like a fact"),
        (",wer,was\n0,a,x\n1,b,y", {}, [("a", "x"), ("b", "y")], ""),
        ("drug,disease\n----,-------\na,x", {}, [("a", "x")], "line 2: passed over '----, -------'"),
        ("l,r\n-,-\n+,-\n-,+", {"header": True}, [("-", "-"), ("+", "-"), ("-", "+")], ""),
        ("a;62.000\nb;0.5", {"header": False}, [("a", "62.000"), ("b", "0.5")], ""),
        ("treats\na\nb", {}, [("a",), ("b",)], "as its header"),
        ("drug,disease,year\na,x,2020", {"layout": "relations"}, [("a", "x", "2020")], "treats/3"),
        ("drug,disease,year\na,x,", {"columns": "disease,drug"}, [("x", "a")], ""),
        ("a,b,c,d", {"layout": "relations", "header": False}, [("a", "b", "c", "d")], ""),
    ],
)
def test_one_relation(read, caplog, text, options, expected, told):
    assert read(text, **options) == {"treats": expected}
    assert told in caplog.text if told else not caplog.text


def test_an_unknown_header_of_triples_is_pointed_out(read, caplog):
    assert read("wer,wie,was\na,r,b\nb,r,c\nc,r,a")["wie"] == [("wer", "was")]
    assert "--header" in caplog.text


def test_a_first_fact_above_numbers_is_kept(read):
    assert read("ann,likes,tea\nbob,age,31\ncy,height,170")["likes"] == [("ann", "tea")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a\tr\tb\nc\tr", {}, "line 2: cell 3 of 3 is empty"),
        ("a,r,b\nc,,d", {}, "line 2: cell 2 of 3 is empty"),
        ("a,r,b\nc r d\ne,r,f", {}, "line 2: .* separate its cells"),
        ("a r b\nc r d", {}, "--separator space"),
        ("a,r,b,2020", {}, "4 columns.*--columns.*--layout relations"),
        ("a,b", {"layout": "triples"}, "2 columns"),
        ("relation,object\nr,b", {}, "a column missing"),
        ("drug,disease,year\na,x,2020\nb,x,2021", {}, "second is called 'disease'.*--layout"),
        ("a,1,x\nb,2,y", {}, "second holds numbers"),
        ("a;earns;950\nb;earns;62.000", {}, "line 2: 62.000 may be 62 or 62000.*--decimal"),
        (PAIRS, {}, "second seldom repeats"),
        ("a,b,r\nb,c,r\nc,a,r", {}, "same things as the first.*--columns 1,3,2"),
        ("drug,link,disease\na,r,b", {"columns": "drug,lnk,disease"}, "no column 'lnk'.*Did you mean 'link'"),
    ],
    ids=range(13),
)
def test_faults(read, text, options, message):
    with pytest.raises(KanlpError, match=message):
        read(text, **options)


def test_the_layout_settles_doubt(read):
    assert len(read(PAIRS, layout="triples")) == 30
    assert len(read(PAIRS, layout="relations")["treats"]) == 30


def test_a_folder(tmp_path, caplog):
    files = {"treats.csv": "drug,disease\na,x", "toxic.txt": "a\nb", "more.pl": "p(a).", "README.txt": "Hi", ".x": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert read_facts(tmp_path).relations == {"p": [("a",)], "toxic": [("a",), ("b",)], "treats": [("a", "x")]}
    assert "passed over 'README.txt'." in caplog.text
    (tmp_path / "train.txt").touch()
    (tmp_path / "test.txt").touch()
    with pytest.raises(KanlpError, match="both training and test"):
        read_facts(tmp_path)
