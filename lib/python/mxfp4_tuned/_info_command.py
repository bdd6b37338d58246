"""python -m mxfp4_tuned info: the targets, tables and devices that are found, and why any is missing."""

import collections
import csv
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path

from . import _installation
from ._library import LIBRARY_VARIABLE, Error, library_for, named_library
from ._tuner import Tuner, present_target


def _rows(results: Path) -> str:
    """Such as "8 rows (6 measured on NVIDIA H100, 2 default)"."""
    if not results.exists():
        return "no rows"
    with results.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        counts = collections.Counter((row.get("origin"), row.get("device")) for row in csv.DictReader(file))
    parts = [
        f"{count} {origin}{f' on {device}' if device else ''}" for (origin, device), count in counts.items()
    ]
    return f"{counts.total()} rows ({', '.join(parts)})" if parts else "no rows"


def _library(target: str) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the table's line says the same
        path = library_for(target).path
    if named_library(target):
        return f"{path} (named in {LIBRARY_VARIABLE})"
    installed = (_installation.build_folder(target) / _installation.LIBRARY_NAME).resolve()
    return f"{path} ({'as installed' if path == installed else 'tuned'})"


def _tables(tuner: Tuner) -> Iterator[str]:
    yield f"installed: {_rows(tuner.shipped_results)}"
    table = _installation.table_folder(tuner.target)
    if not (table / "results.csv").exists():
        yield f"yours: none in {table}; `python -m mxfp4_tuned tune MODEL` makes one"
        return
    yield f"yours: {_rows(table / 'results.csv')} in {table}"
    if not _installation.tuned_library(tuner.target).exists():
        yield "yours is not built for this installation: run `python -m mxfp4_tuned tune`"


def _show(label: str, text: str) -> None:
    print(f"  {label:<10}{textwrap.indent(text.strip(), ' ' * 12).lstrip()}")


def _show_target(target: str) -> None:
    try:
        _show("library", _library(target))
    except Error as error:
        _show("library", f"none: {error}")
    try:
        tuner = Tuner(target)
    except Error:
        return  # the line above has the reason, unless that library came from elsewhere
    _show("tables", "\n".join(_tables(tuner)))
    devices = tuner.ask("devices")
    _show("devices", devices.stdout + devices.stderr)
    try:
        _show("compiler", "{MXFP4_KERNEL_CC} ({MXFP4_KERNEL_CC_VERSION})".format_map(tuner.compilers))
    except Error as error:
        _show("compiler", f"none, so it runs but cannot tune: {error}")


def info() -> None:
    print(f"mxfp4-tuned {_installation.version()} in {Path(__file__).parent}")
    print(present_target()[1])
    for target in _installation.TARGETS:
        print(f"\n{target}")
        _show_target(target)
