"""The always-on checks. Any module here with a function named `check` is one.

It may say, as `READS`, that it can find nothing in a run that posted none of these fields.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from types import ModuleType
from typing import Any

from demur.checks.check_input import CheckInput
from demur.rules.findings import Finding

Check = Callable[[CheckInput], Iterable[Finding]]


@cache
def all_checks() -> Mapping[str, Check]:
    return {name: module.check for name, module in _modules().items()}


def has_anything_to_check(posted: Mapping[str, Any]) -> bool:
    """False for most runs, which saves reading them from the database again."""
    fields = _fields_read()
    return fields is None or not fields.isdisjoint(posted)


@cache
def _fields_read() -> frozenset[str] | None:
    each = [getattr(module, "READS", None) for module in _modules().values()]
    return None if None in each else frozenset().union(*filter(None, each))


def _modules() -> dict[str, ModuleType]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: module for name, module in modules.items() if hasattr(module, "check")}
