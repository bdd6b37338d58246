"""python -m mxfp4_tuned tune: from a checkpoint or a miss report to the library that later processes load."""

import argparse
import contextlib
import csv
import fcntl
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import _installation
from ._library import LIBRARY_VARIABLE, Error, named_library
from ._tuner import CommandError, Tuner, Word, present_target

DEFAULT_BUDGET = 600

# A row serves from half to twice its M. Decoding gets every power of two, and prefill every second one.
_GPU_TOKENS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 1024, 4096, 16384)
_CPU_TOKENS = (1, 4, 16, 64, 256)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _is_shape_file(source: str) -> bool:
    path = Path(source)
    if path.suffix in (".csv", ".lua", ".log", ".txt"):
        return True
    return path.exists() and not path.is_dir() and path.suffix != ".safetensors"


def _write_model_shapes(model: str, options: argparse.Namespace, tuner: Tuner, file: Path) -> None:
    try:
        from .checkpoint import Checkpoint, local_folder  # noqa: PLC0415 (a miss report needs no PyTorch)

        problems = Checkpoint(local_folder(model)).problems(
            options.tp or 1, expert_parallel=options.expert_parallel, quantize_a=options.quantize_a
        )
    except ModuleNotFoundError as error:
        raise Error(f"reading a checkpoint needs the package {error.name}") from error
    except KeyError as error:  # a tensor is missing
        raise Error(error.args[0]) from error
    operations = tuner.ask("operations").stdout.split()
    for operation in sorted({problem.operation for problem in problems}.difference(operations)):
        _say(f"warning: {tuner.target} has no kernels for {operation}, so those layers are left out")
    problems = [problem for problem in problems if problem.operation in operations]
    if not problems:
        raise Error(f"{model} has no MXFP4 layer to tune")
    tokens = options.tokens or (_CPU_TOKENS if tuner.target == "cpu" else _GPU_TOKENS)
    _say(f"{model}: {len(problems)} kinds of layer, each at {', '.join(map(str, tokens))} tokens")
    with file.open("w", newline="") as output:
        rows = csv.writer(output)
        rows.writerow(("operation", "M", "N", "K", "experts", "top_k"))
        rows.writerows((p.operation, m, p.n, p.k, p.experts, p.top_k) for p in problems for m in tokens)


def _shape_arguments(options: argparse.Namespace, tuner: Tuner, scratch: Path) -> list[Word]:
    arguments: list[Word] = []
    for index, source in enumerate(options.sources):
        file = Path(source) if _is_shape_file(source) else scratch / f"model-{index}.csv"
        if file.parent == scratch:
            _write_model_shapes(source, options, tuner, file)
        arguments += ["--shapes", file]
    return arguments or ["--stale"]


def _search_arguments(options: argparse.Namespace) -> list[str]:
    values = {"budget": options.budget, "trials": options.trials, "devices": options.devices}
    switches = {"retune": options.retune, "batch-invariant": options.batch_invariant}
    arguments = [f"--{name}={value}" for name, value in values.items() if value is not None]
    return arguments + [f"--{name}" for name, given in switches.items() if given]


@contextlib.contextmanager
def _alone_in(table: Path) -> Iterator[None]:
    """The tuner's own lock covers one of its commands, and the table must not change between them."""
    table.mkdir(parents=True, exist_ok=True)
    with (table / "build.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"another tune is using {table}") from None
        yield


def _prepare_table(tuner: Tuner, table: Path) -> None:
    """Marks the rows that an upgrade has outdated, and adds those that this installation came with."""
    general_kernels = tuner.shipped_results.with_name("general.csv")
    if general_kernels.exists() and not (table / general_kernels.name).exists():
        shutil.copyfile(general_kernels, table / general_kernels.name)
    tuner.run("emit", "--demote-stale", "--out", table)
    if tuner.shipped_results.exists() and not _installation.tuned_library(tuner.target).exists():
        with tempfile.TemporaryDirectory() as shipped:
            shutil.copyfile(tuner.shipped_results, Path(shipped, "results.csv"))
            tuner.run("emit", "--demote-stale", "--out", shipped)  # this machine's compiler may spoil some
            tuner.run("merge", shipped, "--out", table)


def tune(options: argparse.Namespace) -> None:
    for name in ("tp", "expert_parallel", "quantize_a", "tokens"):
        if getattr(options, name) and all(map(_is_shape_file, options.sources)):
            raise Error(f"--{name.replace('_', '-')} applies to a model; a file of shapes is tuned as it is")
    target, why = (options.target, "") if options.target else present_target()
    if why:
        _say(why)
    tuner, table = Tuner(target), _installation.table_folder(target)
    if not options.sources and not (table / "results.csv").exists():
        raise Error(f"name a model or a miss report: nothing has been tuned in {table} yet")
    if (devices := tuner.ask("devices")).returncode:
        raise Error(f"there is no {target} device to tune on:\n{devices.stdout}{devices.stderr}".rstrip())

    with tempfile.TemporaryDirectory() as scratch:
        arguments = [*_shape_arguments(options, tuner, Path(scratch)), *_search_arguments(options)]
        compiler = tuner.compilers["MXFP4_KERNEL_CC_VERSION"]
        _say(f"Compiling kernels with {compiler}, into {_installation.cache_folder()}")
        with _alone_in(table):
            _prepare_table(tuner, table)
            outcome = tuner.run("tune", *arguments, "--out", table)
            tuner.run("report", table)
            _say("Building and checking the library")
            library = _installation.tuned_library(target)
            try:
                tuner.build(table, library)
            except CommandError:
                _say(f"The new library is not in use. The results are kept in {table}")
                raise

    if named := named_library(target):
        print(f"Built {library}, but {LIBRARY_VARIABLE} comes first, and names {named.path}")
    else:
        print(f"Processes that start from now on use {library}")
    print(f"Tuned for {target}: {outcome}")
