#!/usr/bin/env python3
"""Chooses gfx950's general kernels and default rows by the simulator's clock, for want of an MI355X.

Only the choices are kept. The estimates reach `mxfp4-tune fit` through a journal that is then deleted.
"""

import argparse
import math
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from estimates import BUILD, CONTEST, PLAIN, ROOT, Choice, rank_ours, read_csv, run

TUNER = ROOT / BUILD / "mxfp4-tune"
GENERAL = ROOT / "kernels/gfx950/general.csv"
TABLE = ROOT / "generated/gfx950"
PRESETS = "configs/expert_models.lua"
BANNER = (
    "# Written by tests/gfx950/choose_kernels.py. Its costs are fitted to estimates: nothing was measured.\n"
)

# How many kernels an operation may have: every test run compiles each, and puts it through the simulator. And
# the tile for its largest shapes, of which the survey has too few for a fit to keep one.
GENERAL_SETS = {
    "w4a4_prequant": (16, "_m256_n256_"),
    "w4a4": (15, "_m256_n256_"),
    "w4a16": (12, "_m128_n256_"),
    "w4a8": (12, "_m256_n256_"),
    "w4a8_prequant": (10, "_m256_n256_"),
    "moe_w4a4": (12, "_m256_n256_w4_dn256_"),
    "moe_w4a8": (11, "_m256_n256_w4_dn256_"),
    "moe_w4a16": (9, "_m128_n256_w4_dn256_"),
}
ROOM_KIB = "400"  # of an operation's 512
FITS = 4
CLOSE_RATIO = 1.04  # the clock's median error, within which it cannot tell two kernels apart
PLAIN_LAYER = "*_nt0"
LAYERS = [operation for operation in GENERAL_SETS if operation.startswith("moe_")]

# configs/survey.lua keeps to products that are quick to time, so each dense layer gets three of these Ms too.
PREFILL_MS = [384, 512, 640, 768, 1024, 1152, 1536, 2048, 2880, 4096, 8192, 16384]
# It also keeps to layers of few experts, so each preset's layer gets a third of these tokens.
PRESET_TOKENS = [1, 2, 4, 8, 12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096]
MANY_TOKENS = 8192  # where experts are few enough for the MFMAs to be the bound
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


def mean_rows(layer: str) -> float:
    tokens, _, _, experts, top_k = map(int, layer.split(","))
    return tokens * top_k / experts


def survey_shapes(operation: str, layer_count: int) -> list[str]:
    layers = read_layers("configs/survey.lua", operation in LAYERS)
    if operation in LAYERS:
        presets = enumerate(read_layers(PRESETS, of_experts=True))
        layers = [(layer, PRESET_TOKENS[index % 3 :: 3]) for index, (layer, _) in presets] + layers
        for layer, ms in layers:
            if mean_rows(f"{MANY_TOKENS},{layer}") >= 1024:
                ms.append(MANY_TOKENS)
    else:
        layers = [(layer, ms + PREFILL_MS[index % 4 :: 4]) for index, (layer, ms) in enumerate(layers)]
    return [f"{m},{layer}" for layer, ms in layers[:layer_count] for m in sorted(set(ms))]


def rank(
    operation: str, kernels: Sequence[str], shapes: Sequence[str], trials: str
) -> dict[str, list[Choice]]:
    """Without `kernels`, only the general kernel that each shape gets now."""
    return rank_ours(operation, shapes, ["--trials", trials, *(f"--kernel={kernel}" for kernel in kernels)])


def journal_lines(operation: str, kernels: Sequence[str], shapes: Sequence[str], trials: str) -> list[str]:
    lines = []
    for shape, choices in rank(operation, kernels, shapes, trials).items():
        m, n, k, experts, top_k = f"{shape}x0x0".split("x")[:5]
        for time, kernel in choices:
            timing = f"screen,{kernel},ok,{time},,,,{0:016x},{0:016x},256"
            lines.append(f"{m},{n},{k},{operation},0,{timing},{experts},{top_k}")
    return lines


def fit(operation: str, journal: Sequence[str]) -> str:
    """Replaces the operation's general kernels, and returns what `mxfp4-tune fit` printed."""
    most, largest = GENERAL_SETS[operation]
    limits = ["--kernels", str(most), "--room", ROOM_KIB, "--largest", largest]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "journal.csv").write_text("\n".join([JOURNAL, *journal, ""]))
        if GENERAL.exists():
            shutil.copy(GENERAL, folder)
        printed = run([TUNER, "fit", "--out", folder, "--operation", operation, *limits])
        _, *rows = (folder / "general.csv").read_text().splitlines(keepends=True)
    GENERAL.write_text("".join([BANNER, *rows]))
    return printed


def choose_general(operation: str, layer_count: int, trials: str) -> None:
    """A fit may pick a kernel where it only guessed its time, so its picks are estimated for the next one."""
    shapes = survey_shapes(operation, layer_count)
    plain = PLAIN_LAYER if operation in LAYERS else f"{PLAIN}_f0"
    journal = journal_lines(operation, [plain], shapes, trials)
    if operation in LAYERS:  # the cost model seldom favours their largest tile
        busy = [shape for shape in shapes if mean_rows(shape) >= 64]
        journal += journal_lines(operation, [f"*{GENERAL_SETS[operation][1]}{plain}"], busy, trials)
    for _ in range(FITS):
        journal += journal_lines(operation, [], shapes, trials)
        printed = fit(operation, journal)
    print(printed, end="", flush=True)


def workgroups(kernel: str, shape: str) -> int:
    m, n, _ = map(int, shape.split("x"))
    tile_m, tile_n = map(int, re.findall(r"_m(\d+)_n(\d+)_", kernel)[0])
    return math.ceil(m / tile_m) * math.ceil(n / tile_n)


def contest_choices(trials: str) -> dict[str, str]:
    """Of the kernels that keep to the targets of counts.sh: one launch, of at least 128 workgroups."""
    plain = PLAIN.removeprefix("*")
    patterns = [f"*_{family}_*_s1{plain}_f*" for family in ("decode", "middle")]
    return {
        shape: next(kernel for _, kernel in choices if workgroups(kernel, shape) >= 128)
        for shape, choices in rank("w4a4", patterns, CONTEST, trials).items()
    }


def layer_choices(operation: str, shapes: Sequence[str], trials: str) -> dict[str, str]:
    """Each row's kernel is close to its best, and as few as can be are added to the general ones."""
    held = {row["kernel"] for row in read_csv(GENERAL) if row["operation"] == operation}
    close = {
        shape: [kernel for time, kernel in choices if time <= CLOSE_RATIO * choices[0].microseconds]
        for shape, choices in rank(operation, [PLAIN_LAYER, *sorted(held)], shapes, trials).items()
    }
    while wanted := Counter(kernel for own in close.values() if held.isdisjoint(own) for kernel in own):
        held.add(wanted.most_common(1)[0][0])
    return {shape: next(kernel for kernel in own if kernel in held) for shape, own in close.items()}


def preset_layers() -> dict[str, list[str]]:
    """The shapes of each operation."""
    layers = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        run([TUNER, "emit", PRESETS, "--out", folder])
        for row in read_csv(Path(folder) / "results.csv"):
            layers[row["operation"]].append("{m}x{n}x{k}x{experts}x{top_k}".format_map(row))
    return layers


def choose_rows(trials: str) -> None:
    choices = {"w4a4": contest_choices(trials)}
    for operation, shapes in preset_layers().items():
        choices[operation] = layer_choices(operation, shapes, trials)
    with tempfile.TemporaryDirectory() as folder:
        for operation, kernels in choices.items():
            for shape, kernel in kernels.items():
                print(f"{shape}: {kernel}")
                row = ["--operation", operation, "--shape", shape, "--match", kernel]
                run([TUNER, "emit", "--out", folder, *row])
        shutil.copy(Path(folder) / "results.csv", TABLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["general", "rows"], help="general.csv, or the table's rows")
    parser.add_argument("--operation", action="append", choices=GENERAL_SETS, help="default: all")
    parser.add_argument("--layers", type=int, default=24, metavar="N", help="to survey")
    parser.add_argument("--trials", default="6", metavar="N", help="as for estimate.sh")
    given = parser.parse_args()
    if any(row["origin"] != "default" for row in read_csv(TABLE / "results.csv")):
        parser.error(f"{TABLE} holds measurements, which estimates may not replace")
    run(["make", "-s", "tuner", "TARGET=gfx950", f"BUILD={BUILD}"])
    if given.what == "general":
        for operation in given.operation or GENERAL_SETS:
            choose_general(operation, given.layers, given.trials)
    else:
        choose_rows(given.trials)
    run([TUNER, "emit", "--out", TABLE])


if __name__ == "__main__":
    main()
