#!/usr/bin/env python3
"""Writes one file that tells us how the library does on your MI355X. It sends nothing, and changes no table.

It has the conformance results, our times, aiter's where it is installed, and the error of our estimates.
"""

import argparse
import csv
import io
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from estimates import BUILD, ROOT, read_csv

MAKE = ["make", "-s", "TARGET=gfx950", f"BUILD={BUILD}"]
SIZES = ["m", "n", "k", "experts", "top_k"]


def section(title: str, command: Sequence[str | Path]) -> tuple[str, bool]:
    """A step that fails is what we most want to read about, so the report goes on."""
    print(f"{title}...", file=sys.stderr)
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=ROOT, check=False
    )
    ending = f"FAILED, with status {done.returncode}\n" if done.returncode else ""
    return f"\n== {title}\n{done.stdout}{ending}", done.returncode == 0


def screened_times(journal: Path) -> dict[tuple[str, str], dict[str, float]]:
    """By operation and shape, then by kernel."""
    times: dict[tuple[str, str], dict[str, float]] = {}
    for row in read_csv(journal):
        if row["round"] == "screen" and row["status"] == "ok":
            shape = "x".join(row[size] for size in SIZES if int(row[size] or 0))
            times.setdefault((row["operation"], shape), {})[row["kernel"]] = float(row["median_us"])
    return times


def estimate_lines(folder: Path) -> Iterator[str]:
    yield "\n== Each kernel's time beside its estimate"
    if not (folder / "results.csv").exists():
        yield "The tune left no results."
        return
    if any(row["origin"] == "simulated" for row in read_csv(folder / "results.csv")):
        yield "The device is the simulator, so these times are not measurements and the errors mean nothing."
    yield "operation,shape,kernel,time_us,estimated_us"
    errors = []
    for (operation, shape), times in screened_times(folder / "journal.csv").items():
        kernels = [word for name in times for word in ("--kernel", name)]
        command = ["tests/gfx950/estimate.sh", "--csv", "--operation", operation, *kernels, shape]
        done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
        if done.returncode:
            yield f"{operation} {shape} could not be estimated: {done.stderr.strip()}"
        for row in csv.DictReader(io.StringIO(done.stdout)):
            errors.append(abs(float(row["estimated_us"]) / times[row["kernel"]] - 1))
            yield f"{operation},{shape},{row['kernel']},{times[row['kernel']]},{row['estimated_us']}"
    if len(errors) > 1:
        deciles = statistics.quantiles(errors, n=10, method="inclusive")
        yield f"{len(errors)} times: median error {deciles[4]:.1%}, 90th percentile {deciles[8]:.1%}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "build/mi355x-report.txt", metavar="FILE")
    parser.add_argument("--config", type=Path, default=ROOT / "tests/gfx950/report.lua", help="what to tune")
    given = parser.parse_args()
    if subprocess.run([*MAKE, "lib", "tuner"], cwd=ROOT, check=False).returncode:
        return 1
    tuner, passed = ROOT / BUILD / "mxfp4-tune", True
    with given.out.open("w", buffering=1) as report, tempfile.TemporaryDirectory() as folder:
        steps: dict[str, Sequence[str | Path]] = {
            "Version": [tuner, "--version"],
            "Conformance": [tuner, "check"],
            "The committed table, and aiter if it is installed": ["tests/bench/run.sh", "gfx950", BUILD],
            "A short tune": [tuner, "tune", given.config.resolve(), "--out", folder],
        }
        for title, command in steps.items():
            text, succeeded = section(title, command)
            report.write(text)
            passed &= succeeded
        print("Estimates...", file=sys.stderr)
        report.writelines(f"{line}\n" for line in estimate_lines(Path(folder)))
    print(
        f"Wrote {given.out}{'' if passed else ', in which a step failed'}. Please read it, and send it to us."
    )
    return not passed


if __name__ == "__main__":
    sys.exit(main())
