"""The always-on checks. Any module here with a function named `check` is one."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from demur.rules.findings import Checked, Finding

Check = Callable[[Checked], Iterable[Finding]]


@cache
def all_checks() -> Mapping[str, Check]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: module.check for name, module in modules.items() if hasattr(module, "check")}
