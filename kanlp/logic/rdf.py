"""Facts from RDF, under short names. No two IRIs get one name, and nothing is fetched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from kanlp.errors import KanlpError, place
from kanlp.files.notes import note
from kanlp.logic.records import Fact

# For files that declare no prefix for these, as N-Triples never do.
_CUSTOMARY = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "schema": "http://schema.org/",
    "sdo": "https://schema.org/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "yago": "http://yago-knowledge.org/resource/",
    "fb": "http://rdf.freebase.com/ns/",
    "obo": "http://purl.obolibrary.org/obo/",
}
# Stands in for the file's own address, so that names do not depend on where the file lies.
_BASE = "x-relative:/"
# The parser gives each `[]` a random number in hexadecimal.
_RANDOM_LABEL = re.compile(r"[0-9a-f]{20,32}")


@dataclass
class Graph:
    """One file's triples. Iterating names them."""

    source: str
    triples: list[Any]
    prefixes: dict[str, str]
    #: Keeps this file's blank nodes apart from those of others.
    scope: str
    #: The labels that only look random, as the file itself has them.
    written: set[str] = field(default_factory=set)

    def __iter__(self) -> Iterator[Fact]:
        from pyoxigraph import BlankNode, Literal, NamedNode

        spaces = {space: prefix for prefix, space in _CUSTOMARY.items() if prefix not in self.prefixes}
        spaces |= {space: prefix for prefix, space in reversed(self.prefixes.items())}
        longest = re.compile("|".join(map(re.escape, sorted(spaces, key=len, reverse=True))))
        taken = {*spaces.values(), "_", "https"}
        unlabelled = count(1)

        @cache
        def name(term: Any) -> str:
            if isinstance(term, NamedNode):
                known = longest.match(term.value)
                return f"{spaces[known[0]]}:{term.value[known.end() :]}" if known else _unprefixed(term.value)
            if isinstance(term, BlankNode):
                random = _RANDOM_LABEL.fullmatch(term.value) and term.value not in self.written
                return f"_:{self.scope}/{f'#{next(unlabelled)}' if random else term.value}"
            if not isinstance(term, Literal):
                raise KanlpError(f"{self.source}: a triple cannot be an argument of a fact: {term}.")
            if term.language:
                return f"{term.value}@{term.language}"
            prefix, colon, _ = term.value.partition(":")
            return f'"{term.value}"' if not term.value or (colon and prefix in taken) else term.value

        for triple in self.triples:
            yield Fact(name(triple.predicate), (name(triple.subject), name(triple.object)), None)


def _unprefixed(iri: str) -> str:
    """A name that depends on the IRI alone, so that all files agree on it, and that no prefix can give."""
    if re.match(r"http://[^:/]*/", iri):
        return iri.removeprefix("http://")
    return iri if iri.startswith("https://") else f"<{iri.removeprefix(_BASE)}>"


def parse_graph(text: str, source: str, scope: str) -> Graph:
    try:
        from pyoxigraph import RdfFormat, parse
    except ImportError:
        raise KanlpError(f"{source}: reading RDF needs pyoxigraph: pip install 'kanlp[rdf]'.") from None
    parser = parse(text, RdfFormat.TURTLE, base_iri=_BASE)
    try:
        triples = list(parser)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg).rstrip(".")
        raise KanlpError(f"{place(source, error.lineno)}: this is not Turtle or N-Triples: {cause}.") from None
    prefixes = {prefix: space for prefix, space in sorted(parser.prefixes.items()) if prefix != "https"}
    return Graph(source, triples, prefixes, scope, set(re.findall(f"_:({_RANDOM_LABEL.pattern})", text)))


def share_names(graphs: Sequence[Graph]) -> None:
    """Give files that are read together one set of prefixes, and each its own blank nodes."""
    shared: dict[str, str] = {}
    scopes: set[str] = set()
    declared = {prefix for graph in graphs for prefix in graph.prefixes}
    for graph in graphs:
        for prefix, space in graph.prefixes.items():
            if space in shared.values():
                continue
            free = prefix
            if prefix in shared:
                free = next(new for n in count(2) if (new := f"{prefix or 'ns'}{n}") not in declared | shared.keys())
                note(f"{graph.source}: an earlier file gives '{prefix}:' another meaning, so here it is '{free}:'.")
            shared[free] = space
        if graph.scope in scopes:
            graph.scope = next(new for n in count(2) if (new := f"{graph.scope}{n}") not in scopes)
        scopes.add(graph.scope)
        graph.prefixes = shared
