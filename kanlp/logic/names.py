"""The one spelling of each name in ProbLog text, and the one in which a user sees it.

ProbLog joins `'a'` with `a` in some places and not in others, so a name is quoted either always or never.
"""

import math
import re
from collections.abc import Callable

from kanlp.errors import KanlpError
from kanlp.files.terminal import UNSEEN, unescaped, visible

_ATOM = re.compile(r"[a-z][A-Za-z0-9_]*")
# Python, and so ProbLog, refuses to read an integer of thousands of digits. ProbLog numbers its
# variables -1, -2 ... and mistakes those integers for them, so negative ones are quoted.
_INTEGER = re.compile(r"0|[1-9][0-9]{0,99}")
_DECIMAL = re.compile(r"-?[0-9]+(?:\.[0-9]+|(?:\.[0-9]+)?e[-+][0-9]+)")
_NUMERAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
#: A float holds every integer of this many digits, and ProbLog keeps this many decimal places.
DIGITS = 15
_OPERATOR_WORDS = frozenset({"as", "div", "is", "mod", "not", "rdiv", "rem", "xor"})
# What ProbLog or SWI-Prolog would evaluate, given arguments.
_FUNCTIONS = frozenset(
    """abs acos acosh acot acoth asin asinh atan atan2 atanh ceil ceiling cmpflags copysign cos cosh cot erf erfc
    eval exp float float_fractional_part float_integer_part floor gamma gcd getbit integer lcm lgamma log log2 log10
    lsb max maxr min minr msb nexttoward numerator denominator plus popcount powm random rational rationalize round
    roundtoward sign sin sinh sqrt succ tan tanh trig trunc truncate""".split()  # noqa: SIM905
)
_INNERMOST = re.compile(r"([^(),]+)\(([^()]+)\)")
#: A longer compound term stays in quotes, since parsers recurse over its brackets.
_LONGEST_TERM = 200

_TO_ENCODE = re.compile(rf"['\\{UNSEEN}]|%(?=[0-9A-Fa-f]{{2}})")
_ENCODED = re.compile(r"(?:%[0-9A-Fa-f]{2})+")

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
    return text if is_word(text) or is_number(text) or is_compound(text) else _encoded(text)


def spell_predicate(name: str) -> str:
    """A predicate's name as ProbLog text. No spelling frees a name that `is_reserved`."""
    # A bare `findall` opens a count in our own parser, whatever its arity.
    return name if is_word(name) and name != "findall" else _encoded(name)


def unspell(content: str) -> str:
    """The name that stands between the quotes of a spelling."""
    return _ENCODED.sub(_decoded, content) if "%" in content else content


def is_word(text: str) -> bool:
    """Whether ProbLog reads this text as an atom without quotes."""
    return _ATOM.fullmatch(text) is not None and text not in _OPERATOR_WORDS


def is_compound(text: str, is_leaf: Callable[[str], bool] = lambda text: is_word(text) or is_number(text)) -> bool:
    """Whether a name such as `bond(n,group(ch3,2))` can stand as a ground term that means nothing more."""
    if not text.endswith(")") or len(text) > _LONGEST_TERM:
        return False
    while match := _INNERMOST.search(text):
        functor, rest = match[1], text[match.end() :]
        plain = is_word(functor) and functor not in _FUNCTIONS and all(map(is_leaf, [functor, *match[2].split(",")]))
        if not plain or rest[:1] not in ("", ",", ")"):
            return False
        text = f"{text[: match.start()]}0{rest}"
    return text == "0"


def value_of(text: str) -> float:
    """What a name counts as in a comparison: NaN, which passes none, unless it spells a finite number."""
    value = float(text) if _NUMERAL.fullmatch(text) else math.nan
    return value if math.isfinite(value) else math.nan


def numeral(value: float) -> str:
    """The shortest name that has exactly this value and needs no quotes: `3`, `0.25`, `-1.0`, `1e-05`.

    A value with more than 15 decimal places has no such name in ProbLog. It gets its shortest one, and
    the exports compare it exactly all the same.
    """
    value = float(value)
    if not math.isfinite(value):
        raise KanlpError(f"a rule can hold only finite numbers, not {value}.")
    return str(int(value)) if value.is_integer() and 0 <= value < 10**DIGITS else repr(value)


def is_number(text: str) -> bool:
    """Whether ProbLog gets this text as a number: only if it would print that number the same way."""
    if _DECIMAL.fullmatch(text):
        # ProbLog rounds to 15 places, and takes -0.0 for 0.0.
        return repr(round(float(text), DIGITS)) == text != "-0.0"
    return _INTEGER.fullmatch(text) is not None


def is_reserved(name: str, arity: int) -> bool:
    """Whether ProbLog keeps a program from defining this predicate, or gives it a meaning of its own."""
    return (name, arity) in _RESERVED or name in _RESERVED_AT_ANY_ARITY or bool(_INTERNAL.fullmatch(name))


def quote(text: str) -> str:
    """A name as a user sees it and can type it in a goal. A control character shows as `\\u{1b}`."""
    if _ATOM.fullmatch(text) or is_number(text):
        return text
    return "'" + visible(text).replace("'", "''") + "'"


def quote_constant(text: str) -> str:
    """The same for an argument, where a ground term such as `alk(1)` needs no quotes."""
    return text if is_compound(text) else quote(text)


def unquote(quoted: str) -> str:
    """The name that a user means by some text in single or double quotes."""
    mark = quoted[0]
    return unescaped(quoted[1:-1].replace(mark * 2, mark))


def _encoded(text: str) -> str:
    def percent(match: re.Match[str]) -> str:
        return "%" + match[0].encode(errors="surrogatepass").hex("%").upper()

    return f"'{_TO_ENCODE.sub(percent, text)}'"


def _decoded(match: re.Match[str]) -> str:
    try:
        return bytes.fromhex(match[0].replace("%", "")).decode(errors="surrogatepass")
    except UnicodeDecodeError:  # `spell` never writes this, so it is someone's own text, as in '100%beef'.
        return match[0]
