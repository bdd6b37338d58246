"""Finds the shared build for each target, and keeps one context open for each device."""

import ctypes
import os
import threading
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from . import _abi, _installation
from ._installation import LIBRARY_NAME, TARGETS
from ._tensors import Device, parse_device, target_of

LIBRARY_VARIABLE = "MXFP4_TUNED_LIBRARY"


class Error(RuntimeError):
    """The library could not be loaded, or it refused a call. `status` is then its mxfp4_status."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Library:
    def __init__(self, path: Path) -> None:
        try:
            self.functions = _abi.bind(str(path))
        except (OSError, AttributeError) as error:
            raise Error(f"{path} is not a shared build of mxfp4-tuned: {error}") from error
        self.path = path
        self.modified = path.stat().st_mtime_ns
        self.target: str = self.functions.mxfp4_target().decode()
        # Never closed: a captured graph may hold a context's kernels for as long as the process lives.
        self.contexts: dict[int, Context] = {}

    def check(self, status: int, action: str) -> None:
        if status:
            raise Error(f"{action}: {self.functions.mxfp4_status_string(status).decode()}", status)


class Context(NamedTuple):
    library: Library
    handle: int


_lock = threading.RLock()
_loaded: dict[Path, Library] = {}
_chosen: dict[str, Library] = {}
_contexts: dict[Device, Context] = {}
generation = 0
"""Rises when a target gets another build, so that calls bound to the old one can tell."""


def _load(location: str | os.PathLike[str]) -> Library:
    path = Path(location).resolve()
    if path.is_dir():
        path = (path / LIBRARY_NAME).resolve()
    if not path.is_file():
        raise Error(f"{path} does not exist; `make lib` builds build/TARGET/{LIBRARY_NAME}")
    if path not in _loaded:
        _loaded[path] = Library(path)
    elif _loaded[path].modified != path.stat().st_mtime_ns:
        # The dynamic loader would hand back the old code without a word.
        raise Error(f"{path} was rebuilt after this process loaded it; restart, or build in another folder")
    return _loaded[path]


def named_library(target: str) -> Library | None:
    """The target's build among those that the environment names."""
    locations = filter(None, os.environ.get(LIBRARY_VARIABLE, "").split(os.pathsep))
    return next((library for library in map(_load, locations) if library.target == target), None)


def _find(target: str) -> Library | None:
    if library := named_library(target):
        return library
    installed = _installation.build_folder(target) / LIBRARY_NAME
    if not installed.exists():
        return None
    if tuned := _installation.tuned_libraries(target):
        if _installation.tuned_library(target) in tuned:
            return _load(_installation.tuned_library(target))
        warnings.warn(
            f"the table in {_installation.table_folder(target)} is not in use, since it was built for "
            "another installation; `python -m mxfp4_tuned tune` builds it for this one",
            stacklevel=1,
        )
    return _load(installed)


def _choose(target: str) -> Library | None:
    with _lock:
        if target not in _chosen and (library := _find(target)):
            _chosen[target] = library
        return _chosen.get(target)


def library_for(*targets: str) -> Library:
    """The build for the first of `targets` that has one."""
    for target in targets:
        if library := _choose(target):
            return library
    raise Error(f"this installation has no {targets[0]} build: {_installation.why_missing(targets[0])}")


def host_library() -> Library:
    """Packing needs no device, so any build does it."""
    return library_for(*TARGETS)


def context_for(device: Device) -> Context:
    return _contexts.get(device) or _open(device)


def _is_forked() -> bool:
    """Whether this process came of a fork without an exec. Its OpenMP may then wait for threads it lacks."""
    forked_without_exec = 0x40  # Linux's PF_FORKNOEXEC, in the ninth field
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except OSError:
        return True
    return bool(int(flags) & forked_without_exec)


def _open(device: Device) -> Context:
    with _lock:
        library = library_for(target_of(device))
        if device.number not in library.contexts:
            handle = ctypes.c_void_p()
            status = library.functions.mxfp4_open(device.number, handle)
            library.check(status, f"opening {device} with the {library.target} build")
            if library.target == "cpu" and not _is_forked():
                library.functions.mxfp4_use_openmp(handle)
            library.contexts[device.number] = Context(library, handle.value or 0)
        context = _contexts[device] = library.contexts[device.number]
        return context


def use_library(path: str | os.PathLike[str]) -> str:
    """Serves a target from your own build: libmxfp4_tuned.so, or its folder. Returns that target.

    Graphs that are already captured keep the kernels that they were captured with.
    """
    global generation  # noqa: PLW0603 (read in every call of a layer, where a function would cost more)
    with _lock:
        library = _load(path)
        generation += 1
        _chosen[library.target] = library
        _contexts.clear()
        return library.target


def libraries() -> dict[str, Path]:
    """The build that serves each target, for the targets that have one."""
    return {target: library.path for target in TARGETS if (library := _choose(target))}


def record_misses(device: Any, capacity: int = 4096) -> None:
    """From now on, counts the device's untuned calls, in up to `capacity` octaves of M over all layers."""
    library, handle = context_for(parse_device(device))
    library.check(library.functions.mxfp4_record_misses(handle, capacity), "record_misses")


def miss_report(device: Any) -> str:
    """The misses so far, as CSV text for the tuner's --shapes."""
    library, handle = context_for(parse_device(device))
    needed = ctypes.c_size_t()
    library.check(library.functions.mxfp4_miss_report(handle, None, 0, needed), "miss_report")
    while True:
        text = ctypes.create_string_buffer(needed.value)
        status = library.functions.mxfp4_miss_report(handle, text, len(text), needed)
        if needed.value <= len(text):  # else other threads have missed more since
            library.check(status, "miss_report")
            return text.value.decode()
