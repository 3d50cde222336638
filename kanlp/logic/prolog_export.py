"""A crisp program as a file for SWI-Prolog, in the user's own names wherever SWI-Prolog allows them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kanlp.files.terminal import UNSEEN
from kanlp.logic.clauses import Atom, Clause, Predicate, Variable, atoms_of
from kanlp.logic.names import is_compound, is_word, numeral, spell_predicate, value_of
from kanlp.logic.printer import Dialect, clause_text, literal_text
from kanlp.logic.problog_export import facts_text, spellings
from kanlp.logic.store import Store
from kanlp.logic.values import Valued
from kanlp.logic.vocabulary import Vocabulary, slug, unused_name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_TO_ESCAPE = re.compile(rf"['\\{UNSEEN}]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_OPERATORS = _words(
    """discontiguous divmod dynamic initialization meta_predicate module_transparent multifile public table tdiv
    thread_initialization thread_local tnot volatile"""
)
# Built-ins of the ISO standard, which a file may define only after saying so.
_PROTECTED = _words(
    """abolish acyclic_term asserta assertz at_end_of_stream atom_chars atom_codes atom_concat atom_length bagof
    char_code char_conversion clause close compare copy_term current_char_conversion current_input current_op
    current_output current_predicate current_prolog_flag flush_output get_byte get_char get_code ground keysort length
    message_queue_create message_queue_destroy message_queue_property mutex_create mutex_destroy mutex_lock
    mutex_property mutex_trylock mutex_unlock nl number_chars number_codes numbervars op open peek_byte peek_char
    peek_code predicate_property put_byte put_char put_code read read_term repeat retract retractall set_input
    set_output set_prolog_flag set_stream_position setof sort stream_property sub_atom subsumes_term term_variables
    thread_create thread_detach thread_get_message thread_peek_message thread_property thread_self thread_send_message
    thread_signal throw unify_with_occurs_check with_mutex write write_canonical write_term writeq"""
)
# What the compiler builds in or the file itself calls, and the hooks by which facts would act as code.
_KEPT_BY_ARITY = {
    range(0, 1): "begin_of_file end_of_file fail false halt true",
    range(1, 2): """atom atomic callable compound discontiguous dynamic encoding float halt initialization integer
        library_directory multifile nonvar not number once portray prolog_list_goal rational
        redefine_system_predicate string style_check table var""",
    range(2, 3): """expand_answer file_search_path goal_expansion initialization is message_property phrase
        prolog_file_type prolog_load_file resource term_expansion""",
    range(3, 4): "arg catch exception findall functor message_hook phrase resource start_tabling thread_message_hook",
    range(4, 5): "expand_query goal_expansion prolog_exception_hook prolog_trace_interception term_expansion",
}
_KEPT = frozenset((name, arity) for span, names in _KEPT_BY_ARITY.items() for name in names.split() for arity in span)


def prolog_lines(clauses: Sequence[Clause], store: Store, vocabulary: Vocabulary) -> Iterator[str]:
    """Each predicate's clauses together, and tabled, so that recursion ends and no answer comes twice."""
    valued = Valued(clauses, store, _is_bare_number)
    own: dict[Predicate, list[Clause]] = {}
    for clause in clauses:
        own.setdefault(clause.head.predicate, []).append(clause)
    wishes = {(entry.name, entry.arity): user for user, entry in vocabulary.entries.items()}
    read = (atom.predicate for clause in clauses for atom in atoms_of(clause.body))
    predicates = sorted({*own, *store.relations, *wishes, *read})
    names = _names([(valued.table, 2), *sorted(wishes), *predicates], wishes)
    dialect = Dialect(
        constant,
        lambda predicate: _atom(names[predicate]),
        lambda text: numeral(value_of(text)),
        "system:" if {"sort", "length"}.intersection(names.values()) else "",
    )
    yield from (":- encoding(utf8).", ":- style_check(-singleton).", ":- style_check(-no_effect).")
    # These come first, since a clause that is read before them keeps calling the built-in.
    for name, arity in (predicate for predicate in predicates if names[predicate] in _PROTECTED):
        yield f":- redefine_system_predicate({literal_text(Atom(name, (Variable('_'),) * arity), dialect)})."
    spelled = spellings(store, dialect.constant)
    for predicate in predicates:
        indicator = f"{dialect.predicate(predicate)}/{predicate[1]}"
        yield ""
        if names[predicate] != (wish := wishes.get(predicate, predicate[0])):
            yield f"% {indicator} stands for {_atom(wish)}, which SWI-Prolog keeps for itself"
        if predicate in own:
            yield f":- table {indicator}."
        elif not len(store.rows(predicate)):
            yield f":- dynamic {indicator}."
        yield from (clause_text(valued.clause(clause), dialect) for clause in own.get(predicate, []))
        yield from facts_text(store, predicate, spelled, dialect)
    yield from valued.lines(dialect)


def constant(text: str) -> str:
    """A name as a term of SWI-Prolog. Different texts give terms that do not unify."""
    if _is_bare_number(text) or is_compound(text, lambda leaf: _is_bare_atom(leaf) or _is_bare_number(leaf)):
        return text
    # No atom can hold half of a surrogate pair, and no other name becomes a term with quotes inside.
    return f"encoded({spell_predicate(text)})" if _SURROGATE.search(text) else _atom(text)


def _is_bare_number(text: str) -> bool:
    """One spelling of each integer and of each float stands bare. The others would merge with it."""
    return _INTEGER.fullmatch(text) is not None or repr(value_of(text)) == text not in ("-0.0", "nan")


def _is_bare_atom(text: str) -> bool:
    return is_word(text) and text not in _OPERATORS


def _atom(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return f"\\{match[0]}" if match[0] in "'\\" else f"\\x{ord(match[0]):x}\\"

    return text if _is_bare_atom(text) else f"'{_TO_ESCAPE.sub(escaped, text)}'"


def _names(predicates: Iterable[Predicate], wishes: dict[Predicate, str]) -> dict[Predicate, str]:
    """Earlier predicates have the first claim to a name."""
    wanted = {predicate: wishes.get(predicate, predicate[0]) for predicate in predicates}
    taken, given = set(wanted.values()), set[Predicate]()
    for (name, arity), wish in wanted.items():
        if (wish, arity) in given or not _can_define(wish, arity):
            wanted[name, arity] = unused_name(f"{slug(wish)}_", taken)
        given.add((wanted[name, arity], arity))
    return wanted


def _can_define(name: str, arity: int) -> bool:
    """Symbols such as `:-` and `-->` are syntax, and `$` starts the system's own names."""
    internal = name.startswith("$") or name.endswith(" tabled") or name == "call"
    return any(map(str.isalnum, name)) and not (internal or (name, arity) in _KEPT or _SURROGATE.search(name))
