"""The script that a worker process runs. Its last argument is the name under which to import the package.

Compiled kernels are cached by package name, so a worker shares its owner's only if it has the same one.
"""

import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType


def import_package_as(name: str) -> None:
    # An extension's parents, such as `bl_ext.user_default`, exist only in Blender.
    parent = name
    while parent := parent.rpartition(".")[0]:
        sys.modules.setdefault(parent, ModuleType(parent))
    spec = spec_from_file_location(name, Path(__file__).parents[1] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


if __name__ == "__main__":
    # Blender ignores the variable, and with its own empty profile would not find the extension's wheels.
    sys.path += [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if path not in sys.path]
    import_package_as(sys.argv[-1])
    if module := os.environ.pop("PRIMITIVA_PRELOAD", None):  # while the owner still has other work
        import_module(f"{sys.argv[-1]}.{module}")
    import_module(f"{sys.argv[-1]}.jobs.serve").serve()
