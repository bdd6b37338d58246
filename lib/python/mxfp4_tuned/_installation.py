"""Where things are: what came with the package, and what `python -m mxfp4_tuned tune` has made since."""

import functools
import hashlib
import os
from pathlib import Path

LIBRARY_NAME = "libmxfp4_tuned.so"
TARGETS = ("cpu", "gfx950", "sm_90")

_PACKAGE = Path(__file__).resolve().parent


def checkout() -> Path | None:
    """The root of the source tree that this package is run from, if it is not installed."""
    in_checkout = (
        _PACKAGE.parts[-3:-1] == ("lib", "python") and (_PACKAGE.parents[2] / "build.ninja").exists()
    )
    return _PACKAGE.parents[2] if in_checkout else None


def version() -> str:
    return (
        (sources() / "lib/mxfp4.h")
        .read_text("utf-8")
        .partition('#define MXFP4_VERSION "')[2]
        .partition('"')[0]
    )


def sources() -> Path:
    """The kernels, headers and scripts that a tune needs, laid out as in a checkout."""
    return checkout() or _PACKAGE / "sources"


def build_folder(target: str) -> Path:
    """The target's library and tuner, laid out as in a checkout's build/TARGET."""
    root = checkout()
    return (root / "build" if root else _PACKAGE / "libraries") / target


def why_missing(target: str) -> str:
    """Why the package has no build for the target."""
    if checkout():
        return f"run `make lib TARGET={target}`"
    note = build_folder(target) / "left-out.txt"
    if not note.exists():
        return f"{build_folder(target) / LIBRARY_NAME} is missing; install the package again"
    return f"it was left out when the wheel was built. {note.read_text(encoding='utf-8')}"


def _user_folder(variable: str, xdg_variable: str, xdg_default: str) -> Path:
    base = os.environ.get(xdg_variable) or xdg_default
    # Path.expanduser raises for a user without a home, as in many containers.
    chosen = os.path.expanduser(os.environ.get(variable) or f"{base}/mxfp4-tuned")  # noqa: PTH111
    return Path(chosen).absolute()


def table_folder(target: str) -> Path:
    """The user's results, header and report. They outlive the installation."""
    return _user_folder("MXFP4_TUNED_HOME", "XDG_DATA_HOME", "~/.local/share") / target


def cache_folder() -> Path:
    return _user_folder("MXFP4_CACHE", "XDG_CACHE_HOME", "~/.cache")


@functools.cache
def _fingerprint(target: str) -> str:
    return hashlib.sha256((build_folder(target) / LIBRARY_NAME).read_bytes()).hexdigest()[:16]


def tuned_library(target: str) -> Path:
    """Where the build of the user's table belongs. Each installation has its own, since another version's
    would lack this one's functions and fixes."""
    return table_folder(target) / "builds" / _fingerprint(target) / LIBRARY_NAME


def tuned_libraries(target: str) -> list[Path]:
    """Those of every installation."""
    builds = table_folder(target) / "builds"
    return list(builds.glob(f"*/{LIBRARY_NAME}")) if os.access(builds, os.R_OK) else []
