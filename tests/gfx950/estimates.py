#!/usr/bin/env python3
"""Sets the simulator's clock against aiter's kernels and their published MI355X times.

It prints the constants and tables of docs/gfx950-estimate.md. AITER is a checkout of ROCm/aiter.
"""

import argparse
import csv
import hashlib
import io
import math
import os
import re
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", "build/gfx950"))
TABLE = Path("aiter/configs/a4w4_blockscale_tuned_gemm.csv")
KERNELS = Path("hsa/gfx950/f4gemm")
TILE = re.compile(r"_BpreShuffle_(\d+)x(\d+)")
BANDS = {"1 to 16": range(1, 17), "17 to 256": range(17, 257), "larger": range(257, 1 << 32)}
CONTEST = ["4x2880x512", "16x2112x7168", "32x4096x512", "32x2880x512", "64x7168x2048", "256x3072x1536"]
# The clock cannot see cache policies, and preloading is unsafe on some firmware.
PLAIN = "*_i16_nt0_wt0_x[04]_p0"
COPIES = ["--copies", "101"]  # of its buffers, on which aiter's tuner times a kernel


class Row(NamedTuple):
    tile_m: int
    tile_n: int
    m: int
    n: int
    k: int
    microseconds: float = 0

    @property
    def shape(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def held_out(self) -> bool:
        """The split was fixed before the model was written, and may not change."""
        return hashlib.sha256(f"{self.n},{self.k}".encode()).digest()[0] % 2 == 1


class Choice(NamedTuple):
    microseconds: float
    kernel: str


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def read_rows(aiter: Path) -> list[Row]:
    """The rows whose winner is an assembly kernel, without split-K: the others have no code object to run."""
    return [
        Row(int(tile[1]), int(tile[2]), int(row["M"]), int(row["N"]), int(row["K"]), float(row["us"]))
        for row in read_csv(aiter / TABLE)
        if (tile := TILE.search(row["kernelName"])) and row["splitK"] == "0"
    ]


def run(command: Sequence[str | Path], lines: str = "", **variables: str) -> str:
    done = subprocess.run(
        command,
        input=lines,
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env=os.environ | variables,
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"error: {command[0]} failed")
    return done.stdout


def clock_aiter(aiter: Path, mode: str, rows: Iterable[Row]) -> str:
    run(["make", "-s", "build", "TARGET=gfx950", f"BUILD={BUILD}", "GOALS=sim/clock-aiter"])
    lines = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    return run([ROOT / BUILD / "sim/clock-aiter", mode], lines, AITER_KERNELS=str(aiter / KERNELS))


def estimate_theirs(aiter: Path, rows: Iterable[Row], mode: str = "estimate") -> list[float]:
    return [float(line) for line in clock_aiter(aiter, mode, rows).split()]


def rank_ours(operation: str, shapes: Iterable[str], options: Sequence[str]) -> dict[str, list[Choice]]:
    """The kernels at each shape, the quickest first."""
    command = ["tests/gfx950/estimate.sh", "--csv", "--operation", operation]
    ranks: dict[str, list[Choice]] = {}
    for row in csv.DictReader(io.StringIO(run([*command, *options, *shapes]))):
        ranks.setdefault(row["shape"], []).append(Choice(float(row["estimated_us"]), row["kernel"]))
    return ranks


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")


def error_cells(ratios: Sequence[float]) -> list[object]:
    errors = sorted(abs(ratio - 1) for ratio in ratios)
    figures = (statistics.median(errors), errors[math.ceil(0.9 * len(errors)) - 1], errors[-1])
    return [len(ratios), f"{statistics.geometric_mean(ratios):.2f}", *(f"{each:.1%}" for each in figures)]


def report_error(aiter: Path) -> None:
    rows = read_rows(aiter)
    ratios = {
        row: estimate / row.microseconds
        for row, estimate in zip(rows, estimate_theirs(aiter, rows), strict=True)
    }
    groups = {
        f"Held out, M {name}": [r for r in rows if r.held_out and r.m in band] for name, band in BANDS.items()
    }
    groups["**Held out, all**"] = [row for row in rows if row.held_out]
    groups["Fitted, all"] = [row for row in rows if not row.held_out]
    print_table(
        ["Rows", "Count", "Estimate / time", "Median error", "90th percentile", "Worst"],
        ([name, *error_cells([ratios[row] for row in group])] for name, group in groups.items()),
    )


def compare_rows(aiter: Path, search: Sequence[str]) -> None:
    rows = [row for row in read_rows(aiter) if row.held_out]
    shapes = [row.shape for row in rows]
    theirs = dict(zip(rows, estimate_theirs(aiter, rows), strict=True))
    general = rank_ours("w4a4_prequant", shapes, COPIES)
    found = rank_ours("w4a4_prequant", shapes, [*COPIES, *search])
    tried = {shape: general[shape] + found[shape] for shape in shapes}
    not_persistent = {shape: [c for c in tried[shape] if "_persistent_" not in c.kernel] for shape in shapes}

    def cells(band: range) -> list[object]:
        inside = [row for row in rows if row.m in band]

        def ratios(choices: dict[str, list[Choice]]) -> list[float]:
            return [theirs[row] / min(choices[row.shape]).microseconds for row in inside]

        best, without, untuned = (
            statistics.geometric_mean(ratios(c)) for c in (tried, not_persistent, general)
        )
        return [len(inside), *(f"{each:.2f}x" for each in (best, min(ratios(tried)), without, untuned))]

    print_table(
        ["M", "Rows", "Our best", "Its worst row", "Without `persistent`", "Our general kernels"],
        ([name, *cells(band)] for name, band in BANDS.items()),
    )


def compare_contest(aiter: Path, search: Sequence[str]) -> None:
    """Aiter gets whichever of its kernels the clock likes best, after our own quantiser."""
    tiles = [tile for path in sorted((aiter / KERNELS).glob("*.co")) if (tile := TILE.search(path.name))]
    quantizer, best = rank_ours("quantize", CONTEST, COPIES), rank_ours("w4a4", CONTEST, [*COPIES, *search])
    table: list[list[object]] = []
    speedups = []
    for shape in CONTEST:
        m, n, k = map(int, shape.split("x"))
        rows = [Row(int(tile[1]), int(tile[2]), m, n, k) for tile in tiles]
        product, winner = min(zip(estimate_theirs(aiter, rows, "quantized"), rows, strict=True))
        first, ours = quantizer[shape][0].microseconds, best[shape][0]
        speedups.append((first + product) / ours.microseconds)
        theirs = f"{first:.1f} + {product:.1f} ({winner.tile_m}x{winner.tile_n})"
        table.append(
            [f"{m},{n},{k}", theirs, f"{ours.microseconds:.1f}", f"{speedups[-1]:.2f}x", ours.kernel]
        )
    table.append(["Geometric mean", "", "", f"{statistics.geometric_mean(speedups):.2f}x", ""])
    print_table(["M,N,K", "Quantiser + aiter, estimated us", "Ours, estimated us", "Ratio", "Kernel"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=["fit", "error", "rows", "contest"])
    parser.add_argument("aiter", metavar="AITER", type=Path)
    parser.add_argument("--kernel", metavar="PATTERN", help="ours to try, as for estimate.sh")
    parser.add_argument("--trials", default="4", metavar="N", help="as for estimate.sh")
    given = parser.parse_args()
    aiter = given.aiter.resolve()
    for part in (TABLE, KERNELS):
        if not (aiter / part).exists():
            parser.error(f"{aiter} has no {part}")
    # A kernel of fixed shape would be compiled anew for each of the rows' pairs.
    pattern = given.kernel or PLAIN + ("_f0" if given.report == "rows" else "_f*")
    search = ["--kernel", pattern, "--trials", given.trials]
    if given.report == "fit":
        print(clock_aiter(aiter, "fit", (row for row in read_rows(aiter) if not row.held_out)), end="")
    elif given.report == "error":
        report_error(aiter)
    else:
        (compare_rows if given.report == "rows" else compare_contest)(aiter, search)


if __name__ == "__main__":
    main()
