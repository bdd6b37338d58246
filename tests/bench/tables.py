"""The benchmark's results, as a CSV file and as Markdown tables."""

import csv
import functools
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

OPERATIONS = ("w4a4", "w4a16", "w4a8")
PEERS = {"w4a16": ("humming_w4a16", "triton_kernels"), "w4a8": ("humming_w4a8",)}


class Cell(NamedTuple):
    microseconds: float | None  # None: every variant failed
    variant: str  # the fastest
    overlaps: bool
    errors: str


Row = dict[str, Cell]


class ResultsFile:
    """Gets each case as it ends, so that a run that is cut short keeps what it measured."""

    def __init__(self, path: Path, card: str, inputs: str) -> None:
        self.path, self.conditions = path, [card, inputs]
        self._write("w", [["card", "inputs", "case", "column", *Cell._fields]])

    def _write(self, mode: str, lines: list[list[object]]) -> None:
        with self.path.open(mode, newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(lines)

    def add(self, case: str, row: Row) -> None:
        lines = [
            [*self.conditions, case, column, time and f"{time:.2f}", variant, int(overlaps), errors]
            for column, (time, variant, overlaps, errors) in row.items()
        ]
        self._write("a", lines)


def _time(row: Row, column: str) -> float | None:
    return row[column].microseconds if column in row else None


def _speed(column: str, other: str, row: Row) -> float | None:
    ours, theirs = _time(row, column), _time(row, other)
    return ours and theirs and theirs / ours


def _speed_against_peers(operation: str, row: Row) -> float | None:
    """Against the fastest of like precision. Our calls may overlap only where its calls do."""
    peer = min((p for p in PEERS[operation] if _time(row, p)), key=lambda p: _time(row, p), default=None)
    if peer is None:
        return None
    columns = [operation, f"{operation}_overlapped"] if row[peer].overlaps else [operation]
    return max(filter(None, (_speed(column, peer, row) for column in columns)), default=None)


def _comparisons(columns: list[str]) -> dict[str, tuple[Callable[[Row], float | None], str]]:
    """By heading: the ratio of speeds in a row, and its format."""
    found = {f"{op} of floor": (functools.partial(_speed, op, "floor"), "{:.0%}") for op in OPERATIONS}
    found |= {f"{op} / best peer": (functools.partial(_speed_against_peers, op), "{:.2f}x") for op in PEERS}
    pairs = [("w4a4", "cublas_bf16"), ("w4a8", "cublas_bf16")]
    pairs += [(column, f"beside_{column}") for column in columns]
    return found | {f"{a} / {b}": (functools.partial(_speed, a, b), "{:.3f}x") for a, b in pairs}


def _print_table(corner: str, columns: list[str], lines: dict[str, list[str]]) -> None:
    print(f"\n| {' | '.join([corner, *columns])} |\n|---{'|--:' * len(columns)}|")
    for name, cells in lines.items():
        print(f"| {' | '.join([name, *cells])} |")


def _time_text(cell: Cell) -> str:
    return f"{cell.microseconds:.2f}" if cell.microseconds else "failed"


def print_tables(corner: str, rows: dict[str, Row], groups: dict[str, list[str]]) -> None:
    """The times, and then our speeds against the other columns, with a geometric mean for each group."""
    columns = list(next(iter(rows.values())))
    times = {name: [_time_text(cell) for cell in row.values()] for name, row in rows.items()}
    _print_table(f"{corner} (microseconds)", columns, times)
    shown = {
        heading: (ratio, form)
        for heading, (ratio, form) in _comparisons(columns).items()
        if any(map(ratio, rows.values()))
    }

    def summary(cases: list[str], combine: Callable[[list[float]], float]) -> list[str]:
        speeds = [([ratio(rows[case]) for case in cases], form) for ratio, form in shown.values()]
        return [form.format(combine(values)) if all(values) else "" for values, form in speeds]

    lines = {name: summary([name], min) for name in rows}
    for group, cases in {**groups, "all": list(rows)}.items():
        if len(cases) > 1 and set(cases) <= set(rows):
            lines[f"**Geometric mean of {group}**"] = summary(cases, statistics.geometric_mean)
            lines[f"**Worst of {group}**"] = summary(cases, min)
    if shown:
        _print_table(f"{corner} (speeds)", list(shown), lines)
