"""The one way in which this project compiles, caches and threads its kernels.

numba's own cache goes stale when a callee in another file changes, and crashes when the same file is imported
under two package names. Here the cache folder is named after all the sources and the package, which cures both.
"""

import atexit
import hashlib
import os
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event, registry, types
from numba.core.runtime import rtsys
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_FLAGS = {"error_model": "numpy", "fastmath": {"reassoc", "nsz", "contract", "arcp"}, "no_cfunc_wrapper": True}
# One of numba's threading layers aborts the process on concurrent parallel calls.
_ONE_CALLER = RLock()


# numba never frees a kernel's globals. Through the caches of `typing` they can lead to `bpy`, which in 4.5 hangs at
# exit while anything refers to it.
for _clear_cache in getattr(typing, "_cleanups", ()):
    atexit.register(_clear_cache)


def source_hash(*folders: Path) -> str:
    """A short digest of every source file under the folders."""
    digest = hashlib.sha256()
    for path in sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path:
    """Where the compiled kernels of these sources, under this package name, are kept."""
    root = os.environ.get("PRIMITIVA_CACHE") or platformdirs.user_cache_dir("primitiva")
    detectors = Path(__file__).parent
    return Path(root, f"{__package__}-{source_hash(detectors, detectors.with_name('proxies'))}")


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = function.__code__.co_filename
        self._module = function.__module__.removeprefix(f"{__package__}.")

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return numba.__version__

    def get_disambiguator(self) -> str:
        return self._module

    @classmethod
    def from_function(cls, function: Callable[..., Any], path: str) -> "_Locator":
        return cls(function)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes: ClassVar = [_Locator]


class _Cache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first load its whole compiler, for a fifth of a short command's time. Only its runtime is needed.

        So no kernel may hash a string, whose secret is set up with the compiler.
        """
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)  # a folder that cannot be used costs time, not the result


def _plain(kind: Any) -> Any:
    kind = unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


def _dispatcher(function: Callable[..., Any], **flags: bool) -> Any:
    """numba would compile a callee anew for each constant and each width of integer that a kernel passes to it."""
    dispatcher = numba.njit(**_FLAGS, **flags)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, named: template(tuple(map(_plain, arguments)), named)
    return dispatcher


def _cached(function: Function, **flags: bool) -> Function:
    dispatcher = _dispatcher(function, **flags)
    dispatcher._cache = _Cache(function)
    return cast("Function", dispatcher)


def kernel(function: Function) -> Function:
    """Compile and cache a function that Python and other kernels call."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that neither makes an array nor gets a new one from a callee.

    It counts no references, which would otherwise cost more than the arithmetic in a loop over tuples of arrays.
    """
    return _cached(function, _nrt=False)


def parallel_kernel(function: Function) -> Function:
    """A kernel with a `prange` loop, whose iterations must write to separate places."""
    return _cached(function, parallel=True)


class _Formula(registry.CPUDispatcher):
    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


def formula(function: Function) -> Function:
    """Compile a small function into the kernels that call it. Called from Python, it runs as Python."""
    dispatcher = _dispatcher(function, forceinline=True, no_cpython_wrapper=True, _nrt=False)
    dispatcher.__class__ = _Formula
    return cast("Function", dispatcher)


class _CompileListener(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify

    def on_start(self, _: event.Event) -> None:
        self._notify()

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def running(threads: int | None, on_compile: Callable[[], None]) -> Iterator[None]:
    """Run kernels on at most `threads` threads, and leave numba's settings as they were."""
    with _ONE_CALLER, event.install_listener("numba:compile", _CompileListener(on_compile)):
        before = numba.get_num_threads()
        numba.set_num_threads(min(threads or before, numba.config.NUMBA_NUM_THREADS))
        try:
            yield
        finally:
            numba.set_num_threads(before)
