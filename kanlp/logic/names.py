"""The one spelling of each name in ProbLog text, and the one in which a user sees it.

ProbLog joins `'a'` with `a` in some places and not in others, so a name is quoted either always or never.
"""

import re

_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")
# Python, and so ProbLog, refuses to read an integer of thousands of digits. ProbLog numbers its
# variables -1, -2 ... and mistakes those integers for them, so negative ones are quoted.
_INTEGER = re.compile(r"0|[1-9][0-9]{0,99}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_OPERATOR_WORDS = frozenset({"as", "div", "is", "mod", "not", "rdiv", "rem", "xor"})

# Controls, line breaks, marks that reorder text or stand for a BOM, and halves of surrogate pairs.
_UNSEEN = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
_TO_ENCODE = re.compile(rf"['\\{_UNSEEN}]|%(?=[0-9A-Fa-f]{{2}})")
_ENCODED = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
# A backslash is plain text to a user, as in `C:\temp`, unless it would be taken for the start of an escape.
_ESCAPE_TAIL = r"u\{([0-9a-f]{1,4})\}"
_TO_ESCAPE = re.compile(rf"[{_UNSEEN}]|\\(?={_ESCAPE_TAIL})")
_ESCAPED = re.compile(rf"\\{_ESCAPE_TAIL}")

_RESERVED_BY_ARITY: dict[range, str] = {
    range(0, 1): "! _directive dbg_printdb fail false nl notrace print_state reset_state trace true",
    range(1, 2): r"""\+ not atom atomic callable check_state cmd_args compound condition dbreference float
        ground integer is_list nonvar number once possible primitive probabilityX rational seq set_state
        simple unknown var""",
    range(2, 3): r""", ; :: :- <- . < = =.. =:= =< == =\= > >= @< @=< @> @>= \= \== is atom_number
        create_scope find_scope forall length module nocache sort subsumes_chk subsumes_term succ
        varnumbers""",
    range(3, 4): "all all_or_none arg between compare findall functor plus sample_uniform1",
    range(2, 4): "clause numbervars",
    range(2, 6): "subquery",
    range(3, 7): "subquery_in_scope",
    range(1, 10): "call call_nc debugprint error try_call write writeln writenl",
    range(2, 11): "call_in_scope",
    range(1, 3): "evidence",
}
_RESERVED = frozenset(
    (name, arity) for span, names in _RESERVED_BY_ARITY.items() for name in names.split() for arity in span
)
_RESERVED_AT_ANY_ARITY = frozenset({":", "query", "consult", "use_module", "_consult", "_use_module"})
# ProbLog compiles each weighted rule into predicates with these names.
_INTERNAL = re.compile(r"choice|body_[0-9]+")


def spell(text: str) -> str:
    """A constant as ProbLog text. Different texts give terms that do not unify."""
    if (_ATOM.fullmatch(text) and text not in _OPERATOR_WORDS) or is_number(text):
        return text
    return _encoded(text)


def spell_predicate(name: str) -> str:
    """A predicate's name as ProbLog text. No spelling frees a name that `is_reserved`."""
    # A bare `findall` opens a count in our own parser, whatever its arity.
    if _ATOM.fullmatch(name) and name not in _OPERATOR_WORDS and name != "findall":
        return name
    return _encoded(name)


def unspell(content: str) -> str:
    """The name that stands between the quotes of a spelling."""
    return _ENCODED.sub(_decoded, content) if "%" in content else content


def is_number(text: str) -> bool:
    """Whether ProbLog gets this text as a number: only if it would print that number the same way."""
    if _DECIMAL.fullmatch(text):
        # ProbLog rounds to 15 places, and takes -0.0 for 0.0.
        return repr(round(float(text), 15)) == text != "-0.0"
    return _INTEGER.fullmatch(text) is not None


def is_reserved(name: str, arity: int) -> bool:
    """Whether ProbLog keeps a program from defining this predicate, or gives it a meaning of its own."""
    return (name, arity) in _RESERVED or name in _RESERVED_AT_ANY_ARITY or bool(_INTERNAL.fullmatch(name))


def quote(text: str) -> str:
    """A name as a user sees it and can type it in a goal. A control character shows as `\\u{1b}`."""
    if _ATOM.fullmatch(text) or is_number(text):
        return text
    return "'" + visible(text).replace("'", "''") + "'"


def visible(text: str) -> str:
    """Text in which no character can act on a terminal."""
    return _TO_ESCAPE.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", text)


def unquote(quoted: str) -> str:
    """The name that a user means by some text in single or double quotes."""
    mark = quoted[0]
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), quoted[1:-1].replace(mark * 2, mark))


def _encoded(text: str) -> str:
    def percent(match: re.Match[str]) -> str:
        return "%" + match[0].encode(errors="surrogatepass").hex("%").upper()

    return f"'{_TO_ENCODE.sub(percent, text)}'"


def _decoded(match: re.Match[str]) -> str:
    try:
        return bytes.fromhex(match[0].replace("%", "")).decode(errors="surrogatepass")
    except UnicodeDecodeError:  # `spell` never writes this, so it is someone's own text, as in '100%beef'.
        return match[0]
