#!/usr/bin/env python3
"""Chooses gfx950's general kernels and default rows by the simulator's clock, for want of an MI355X.

Only the choices are kept. The estimates reach `mxfp4-tune fit` through a journal that is then deleted.
"""

import argparse
import csv
import io
import math
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from estimates import BUILD, CONTEST, PLAIN, ROOT, run

TUNER = ROOT / BUILD / "mxfp4-tune"
GENERAL = ROOT / "kernels/gfx950/general.csv"
TABLE = ROOT / "generated/gfx950"
PRESETS = "configs/expert_models.lua"
BANNER = (
    "# Written by tests/gfx950/choose_kernels.py. Its costs are fitted to estimates: nothing was measured.\n"
)

MOST_KERNELS = "16"  # an operation: every test run compiles each, and puts it through the simulator
PLAIN_LAYER = "*_nt0"
DENSE = ["w4a4_prequant", "w4a4", "w4a16", "w4a8", "w4a8_prequant"]
LAYERS = ["moe_w4a4", "moe_w4a8", "moe_w4a16"]

# configs/survey.lua keeps to products that are quick to time, so each dense layer gets three of these Ms too.
PREFILL_MS = [384, 512, 640, 768, 1024, 1152, 1536, 2048, 2880, 4096, 8192, 16384]
# It also keeps to layers of few experts, so each preset's layer gets a third of these tokens.
PRESET_TOKENS = [1, 2, 4, 8, 12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096]
JOURNAL = (
    "m,n,k,operation,batch_invariant,round,kernel,status,median_us,spread_us,estimate_us,reason,source_hash,"
    "setup,compute_units,experts,top_k"
)


def read_layers(config: str, of_experts: bool) -> list[tuple[str, list[int]]]:
    """Each layer's sizes but M, and its Ms."""
    layers: dict[str, list[int]] = {}
    for line in run([TUNER, "shapes", config]).split():
        m, *sizes = line.split(",")
        if (len(sizes) > 2) == of_experts:
            layers.setdefault(",".join(sizes), []).append(int(m))
    return list(layers.items())


def survey_shapes(operation: str, layer_count: int) -> list[str]:
    layers = read_layers("configs/survey.lua", operation in LAYERS)[:layer_count]
    if operation in LAYERS:
        presets = read_layers(PRESETS, of_experts=True)
        layers += [(layer, PRESET_TOKENS[index % 3 :: 3]) for index, (layer, _) in enumerate(presets)]
    else:
        layers = [(layer, ms + PREFILL_MS[index % 4 :: 4]) for index, (layer, ms) in enumerate(layers)]
    return [f"{m},{layer}" for layer, ms in layers for m in sorted(set(ms))]


def journal_lines(operation: str, shapes: Sequence[str], trials: str) -> list[str]:
    command = ["tests/gfx950/estimate.sh", "--csv", "--operation", operation, "--trials", trials]
    lines = []
    for kernels in ([], ["--kernel", PLAIN_LAYER if operation in LAYERS else f"{PLAIN}_f0"]):
        for row in csv.DictReader(io.StringIO(run([*command, *kernels, *shapes]))):
            m, n, k, experts, top_k = f"{row['shape']}x0x0".split("x")[:5]
            timing = f"screen,{row['kernel']},ok,{row['estimated_us']},,,,{0:016x},{0:016x},256"
            lines.append(f"{m},{n},{k},{operation},0,{timing},{experts},{top_k}")
    return lines


def choose_general(operations: Sequence[str], layer_count: int, trials: str) -> None:
    for operation in operations:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            lines = journal_lines(operation, survey_shapes(operation, layer_count), trials)
            (folder / "journal.csv").write_text("\n".join([JOURNAL, *lines, ""]))
            if GENERAL.exists():
                shutil.copy(GENERAL, folder)
            print(
                run([TUNER, "fit", "--out", folder, "--operation", operation, "--kernels", MOST_KERNELS]),
                end="",
                flush=True,
            )
            _, *rows = (folder / "general.csv").read_text().splitlines(keepends=True)
            GENERAL.write_text("".join([BANNER, *rows]))


def workgroups(kernel: str, shape: str) -> int:
    m, n, _ = map(int, shape.split("x"))
    tile_m, tile_n = map(int, re.findall(r"_m(\d+)_n(\d+)_", kernel)[0])
    return math.ceil(m / tile_m) * math.ceil(n / tile_n)


def choose_rows(trials: str) -> None:
    """Of the kernels that keep to the targets of counts.sh: one launch, of at least 128 workgroups."""
    command = ["tests/gfx950/estimate.sh", "--csv", "--trials", trials]
    for family in ("decode", "middle"):
        command += ["--kernel", f"*_{family}_*_s1{PLAIN.removeprefix('*')}_f*"]
    best: dict[str, str] = {}
    for row in csv.DictReader(io.StringIO(run([*command, *CONTEST]))):
        if row["shape"] not in best and workgroups(row["kernel"], row["shape"]) >= 128:
            best[row["shape"]] = row["kernel"]
            print(f"{row['shape']}: {row['kernel']}, estimated at {row['estimated_us']} us")
    with tempfile.TemporaryDirectory() as folder:
        for shape in CONTEST:
            run([TUNER, "emit", "--out", folder, "--shape", shape, "--match", best[shape]])
        shutil.copy(Path(folder) / "results.csv", TABLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["general", "rows"], help="general.csv, or the contest shapes' rows")
    parser.add_argument("--operation", action="append", choices=DENSE + LAYERS, help="default: all")
    parser.add_argument("--layers", type=int, default=24, metavar="N", help="of the survey's")
    parser.add_argument("--trials", default="6", metavar="N", help="as for estimate.sh")
    given = parser.parse_args()
    with (TABLE / "results.csv").open(newline="") as file:
        if any(row["origin"] != "default" for row in csv.DictReader(file)):
            parser.error(f"{TABLE} holds measurements, which estimates may not replace")
    run(["make", "-s", "tuner", "TARGET=gfx950", f"BUILD={BUILD}"])
    if given.what == "general":
        choose_general(given.operation or DENSE + LAYERS, given.layers, given.trials)
    else:
        choose_rows(given.trials)
    run([TUNER, "emit", "configs/expert_models.lua", "--out", TABLE])


if __name__ == "__main__":
    main()
