"""Functions by name: `package.module:function` or `script.py:function`."""

import os
import sys
import sysconfig
from functools import reduce
from importlib import import_module, util
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ._errors import InputError
from ._function import describe

# The target that is being imported, whose module must not start more processes.
loading: list[str] = []


def name_of(function: object) -> str | None:
    """What `load` finds it by in another process, if anything."""
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    name = getattr(function, "__qualname__", "")
    file = getattr(module, "__file__", None)
    found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), module)
    if module is None or found is not function or not file or not os.path.isfile(file):
        return None
    installed = any(file.startswith(sysconfig.get_path(key)) for key in ("stdlib", "purelib"))
    if module.__spec__ and (installed or module.__spec__.parent or not file.endswith(".py")):
        return f"{module.__spec__.name}:{name}"
    path = Path(file).resolve()
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{name}"


def _import_file(path: Path) -> ModuleType:
    name = path.stem
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    loader = SourceFileLoader(name, str(path))
    spec = util.spec_from_file_location(name, path, loader=loader)
    assert spec
    sys.path.insert(0, str(path.parent))
    module = sys.modules[name] = util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def load(target: str) -> Any:
    place, _, name = target.rpartition(":")
    if not place or not name:
        raise InputError(f"'{target}' should read MODULE:FUNCTION or FILE.py:FUNCTION")
    loading.append(target)
    try:
        is_file = place.endswith(".py") or "/" in place or os.path.isfile(place)
        module = _import_file(Path(place).resolve()) if is_file else import_module(place)
    except InputError:
        raise
    except (Exception, SystemExit) as exception:
        raise InputError(f"cannot import {place}: {describe(exception)}") from exception
    finally:
        loading.pop()
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{place} has no function '{name}'") from None
