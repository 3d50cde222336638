"""Settings are fields of dataclasses, from which commands read their options."""

from collections.abc import Iterable
from dataclasses import field, fields
from typing import Any

from kanlp.errors import KanlpError, near_match


def option(default: object, kind: type, help: str, **bounds: float) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help, **bounds})


def check_known(names: Iterable[str], kind: Any) -> None:
    """Refuse a keyword that is no field of the dataclass."""
    known = [setting.name for setting in fields(kind)]
    for name in sorted(set(names).difference(known)):
        raise KanlpError(f"There is no setting {name!r}.{near_match(name, known)}")
