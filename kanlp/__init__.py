"""Knowledge that people can read, check and edit. Names load on first use, so that start-up stays quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kanlp.errors import KanlpError
    from kanlp.ilp.learn import learn
    from kanlp.ilp.program import Program
    from kanlp.logic.clauses import Atom
    from kanlp.models import load

__all__ = ["Atom", "KanlpError", "Program", "learn", "load"]

_HOMES = {
    "Atom": "logic.clauses",
    "KanlpError": "errors",
    "Program": "ilp.program",
    "learn": "ilp.learn",
    "load": "models",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kanlp' has no attribute {name!r}")
    return getattr(import_module(f"kanlp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
