"""Settings are fields of dataclasses, from which commands read their options."""

import math
from collections.abc import Iterable
from dataclasses import field, fields
from typing import Any

from kanlp.errors import KanlpError, near_match


def option(default: object, kind: type, help: str, **bounds: float) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help, **bounds})


def as_texts(texts: Iterable[str]) -> list[str]:
    """One text stands for a list of one, and not for its letters."""
    return [texts] if isinstance(texts, str) else list(texts)


def check_known(names: Iterable[str], kind: Any) -> None:
    """Refuse a keyword that is no field of the dataclass."""
    known = [setting.name for setting in fields(kind)]
    for name in sorted(set(names).difference(known)):
        raise KanlpError(f"There is no setting {name!r}.{near_match(name, known)}")


def bounded(default: Any, kind: type, help: str, low: float = 0, high: float = math.inf) -> Any:
    """A number, a switch or a tuple of numbers, which `check_values` checks."""
    return option(default, kind, help, low=low, high=high)


def check_values(settings: Any) -> None:
    """Refuse a bounded field that is out of its range. One value stands for a tuple of one."""
    for setting in fields(settings):
        given, about = getattr(settings, setting.name), setting.metadata
        if "low" not in about or (given is None and setting.default is None):
            continue
        if isinstance(setting.default, tuple):
            given = tuple(given) if isinstance(given, list | tuple) else (given,)
            object.__setattr__(settings, setting.name, given or setting.default)
        for value in given if isinstance(given, tuple) else (given,):
            kinds = (int, float) if about["kind"] is float else about["kind"]
            if not (isinstance(value, kinds) and about["low"] <= value <= about["high"] and value != math.inf):
                raise KanlpError(f"{setting.name} must be {_allowed(**about)}, not {value!r}.")


def _allowed(kind: type, low: float, high: float, help: str) -> str:
    if kind is bool:
        return "True or False"
    noun = "a whole number" if kind is int else "a number"
    return f"{noun} of at least {low:g}" if high == math.inf else f"{noun} from {low:g} to {high:g}"
