import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.logic.readers import Fact, read_by_content, read_prolog, read_tabular


@pytest.fixture
def read(tmp_path):
    def read(reader, text):
        (tmp_path / "facts").write_text(text, encoding="utf-8")
        return list(reader(tmp_path / "facts", Reading()))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "head\trelation\ttail\nann\tparent\tbob",
        "Subject;Predicate;Object\nann;parent;bob",
        "# source_id|edge type|target_id\nann|parent|bob",
        "relation,tail,head\nparent,bob,ann",
        "from,to,label\nann,bob,parent",
        "h,t,r\nann,bob,parent",
        "person,relation,relative\nann,parent,bob",
        "s,p,o\nann,parent,bob\ns,p,o",
    ],
)
def test_header(read, text):
    assert read(read_tabular, text) == [Fact("parent", ("ann", "bob"), 2)]


@pytest.mark.parametrize(
    "text",
    ["head,part_of,body\na,r,b", "node1,edge,node2\nnode3,edge,node4", "a,relation,b\nc,relation,d", "s,p,o"],
)
def test_a_first_fact_is_not_taken_for_a_header(read, text):
    rows = [line.split(",") for line in text.split("\n")]
    assert read(read_tabular, text) == [Fact(r, (s, o), line) for line, (s, r, o) in enumerate(rows, 1)]


def test_prolog(read):
    text = """% it's a note
:- dynamic p/2, q/1.
:- initialization(shell('exit 1')).
rain. p(00123, -1.50).
/* p(no, no). */ 'has part'('O''Brien',
   "50%25", élan).
pos(p(a, b)).
pos(a). neg(1, 2)."""
    assert read(read_prolog, text) == [
        ("rain", (), 4),
        ("p", ("00123", "-1.50"), 4),
        ("has part", ("O'Brien", "50%25", "élan"), 5),
        ("p", ("a", "b"), 7),
        ("pos", ("a",), 8),
        ("neg", ("1", "2"), 8),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.5::p(a).", "not between 0 and 1"),
        ("0.5::p(a); 0.5::p(b).", "annotated disjunctions"),
        ("p(a, Ann).", "write 'Ann'"),
        ("Parent(a).", "write 'Parent'"),
        ("p(f(X)).", "X is a variable"),
        ("pos(p(f([a]))).", "a list"),
        ("p([a]).", "a list"),
        ("p(new york).", "single quotes"),
        ("p(a-b).", "single quotes"),
        ("p(3d).", "single quotes"),
        ("p(a,).", "did not expect"),
        ("p(a, b.", "unbalanced"),
        ("p(a)\np(b).", "full stop"),
        ("p(a)", "full stop"),
        (":- dynamic p/1\np(b).", "full stop"),
    ],
)
def test_prolog_faults(read, text, cause):
    with pytest.raises(KanlpError, match=f"facts, line 2: .*{cause}"):
        read(read_prolog, f"good(a).\n{text}")


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        ("t(a,b,c).", "t", ("a", "b", "c")),
        ("% a, b, c\n\n't'(a,\n'b)',c). % note", "t", ("a", "b)", "c")),
        (":- dynamic t/1.\nt(a).", "t", ("a",)),
        ("paris(texas)\tin\tusa", "in", ("paris(texas)", "usa")),
        ("St. Louis,in,usa", "in", ("St. Louis", "usa")),
        ("12::a\tin\tf(b).", "in", ("12::a", "f(b).")),
    ],
)
def test_content_tells_prolog_from_triples(read, text, name, args):
    assert [fact[:2] for fact in read(read_by_content, text)] == [(name, args)]


def test_prolog_without_full_stops_is_not_read_as_triples(read):
    with pytest.raises(KanlpError, match="full stop"):
        read(read_by_content, "t(a,b,c)\nt(d,e,f)\n")
