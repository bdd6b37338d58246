"""The sm_90 library beside its peers, in one run: random data, cold weights, every result checked.

A time is the median over replays of a CUDA graph of back-to-back calls, and counts every launch, quantising
and sorting too. Each call of an expert layer has its own routing, and its gate is SiLU. The floor only reads
the MXFP4 weights that the call needs. "overlapped" is with overlap_previous.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import columns
import torch
import triton
from contender import Column, Entry, Problem, describe, enter, fastest
from dense_problem import CONTEST, SHAPES, DenseProblem, name_of
from expert_problem import LAYERS, ROUTINGS, TOKENS, ExpertProblem, Layer, LayerSize
from graphs import median_microseconds
from launch_profile import print_launches
from mx_values import FP4_ADDENDS
from other_build import OtherBuild
from precompile import precompile
from tables import Cell, ResultsFile, Row, print_tables

import mxfp4_tuned


def enter_column(name: str, column: Column, problem: Problem) -> tuple[list[Entry], list[str]]:
    """Its correct variants, and what went wrong with the others. A fault of the library's ends the run."""
    entries, errors = [], []

    def report(where: str, error: Exception) -> None:
        message = where + describe(error)
        if name in columns.OURS:
            raise SystemExit(f"{name} failed at {problem.name}: {message}") from error
        errors.append(message)

    try:
        for variant in column(problem):
            try:
                entries.append(enter(variant, problem))
            except Exception as error:
                report(f"{variant.name}: ", error)
    except Exception as error:
        report("", error)
    return entries, errors


def measure(problem: Problem, chosen: dict[str, Column], options: argparse.Namespace) -> Row:
    best, errors = {}, {}
    for name, column in chosen.items():
        entries, errors[name] = enter_column(name, column, problem)
        if entries:
            best[name] = fastest(entries)
    times = median_microseconds({name: entry.graph for name, entry in best.items()}, options.replays)
    if options.profile:
        for name, entry in best.items():
            print_launches(f"{problem.name}: {name}", entry.graph)
    row = {name: Cell(None, "", False, "; ".join(errors[name])) for name in chosen}
    for name, (variant, _) in best.items():
        row[name] = Cell(times[name], variant.name, variant.overlaps, row[name].errors)
    return row


def dense_problems(options: argparse.Namespace) -> Iterator[Problem]:
    return (
        DenseProblem(shape, options.scale_rule, options.scale_offset, not options.compile)
        for shape in options.shapes
    )


def expert_problems(options: argparse.Namespace) -> Iterator[Problem]:
    for name, size in options.layers:
        layer = Layer(name, size, not options.compile)
        yield from (ExpertProblem(layer, tokens, options.routing) for tokens in options.tokens)


def run_table(
    table: str,
    problems: Iterator[Problem],
    chosen: dict[str, Column],
    inputs: str,
    options: argparse.Namespace,
) -> dict[str, Row]:
    path = (options.out or options.build) / f"bench-{table}.csv"
    results, rows, started = ResultsFile(path, torch.cuda.get_device_name(), inputs), {}, time.monotonic()
    print(f"\n{table}: {inputs}; into {path}")
    for problem in problems:
        row = rows[problem.name] = measure(problem, chosen, options)
        results.add(problem.name, row)
        torch.cuda.empty_cache()  # of the graphs' pools, which a later capture could not free
        times = ", ".join(
            f"{name} {cell.microseconds:.2f}" for name, cell in row.items() if cell.microseconds
        )
        print(f"[{time.monotonic() - started:.0f} s] {problem.name}: {times}", flush=True)
        for name, cell in row.items():
            if options.verbose or cell.errors:
                print(f"    {name}: {cell.variant}{f' FAILED: {cell.errors}' if cell.errors else ''}")
    return rows


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def shape(text: str) -> tuple[int, ...]:
    m, n, k = map(positive, text.split(","))
    return m, n, k


def layer(text: str) -> tuple[str, LayerSize]:
    return text, LAYERS.get(text) or LayerSize(*map(positive, text.split(",")))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="the folder of libmxfp4_tuned.so")
    add("--tables", nargs="+", choices=["experts", "dense"], default=["experts", "dense"])
    add("--columns", nargs="+", choices=columns.NAMES, default=columns.NAMES)
    add("--replays", type=positive, default=11)
    add("--out", type=Path, help="the folder for bench-dense.csv and bench-experts.csv; default: the build's")
    add("--profile", action="store_true", help="print each launch's time and the gap before it")
    add("--verbose", action="store_true", help="print our kernels, and each peer's fastest variant")
    add(
        "--compile",
        action="store_true",
        help="time nothing: compile the peers in parallel, into their caches",
    )
    add = parser.add_argument_group("the expert layer").add_argument
    layers_help = f"{', '.join(LAYERS)}, or EXPERTS,TOP_K,HIDDEN,INTERMEDIATE"
    add("--layers", nargs="+", type=layer, default=list(LAYERS.items()), help=layers_help)
    add("--tokens", nargs="+", type=positive, default=TOKENS)
    add("--routing", choices=ROUTINGS, default="uniform", help="skewed: popularity falls as 1 / rank^1.01")
    add = parser.add_argument_group("the dense product").add_argument
    add("--shapes", nargs="+", type=shape, default=SHAPES, metavar="M,N,K")
    add("--scale-rule", choices=FP4_ADDENDS, default="even")
    add("--scale-offset", type=int, choices=range(17), default=0, metavar="N", help="added to weight scales")
    add("--beside", type=Path, metavar="FOLDER", help="time our columns with this build too")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    mxfp4_tuned.use_library(options.build)
    card = torch.cuda.get_device_name()
    print(f"{card}, CUDA {torch.version.cuda}, PyTorch {torch.__version__}, Triton {triton.__version__}")
    names = columns.installed(options.columns)
    if options.compile:
        tables = {"experts": (expert_problems, columns.experts), "dense": (dense_problems, columns.dense)}
        peers = [name for name in names if name in columns.COMPILED]
        precompile([(tables[table][0](options), tables[table][1](peers)) for table in options.tables])
        return
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    beside = options.beside and OtherBuild(options.beside)
    if "experts" in options.tables and (chosen := columns.experts(names)):
        rows = run_table("experts", expert_problems(options), chosen, f"{options.routing} routing", options)
        print_tables("Layer, tokens", rows, {})
    if "dense" in options.tables and (chosen := columns.dense(names, beside)):
        inputs = f"{options.scale_rule} rule, weight scales +{options.scale_offset}"
        rows = run_table("dense", dense_problems(options), chosen, inputs, options)
        print_tables("M,N,K", rows, {"the first six": [name_of(shape) for shape in CONTEST]})


if __name__ == "__main__":
    with torch.cuda.stream(torch.cuda.Stream()):
        main()
