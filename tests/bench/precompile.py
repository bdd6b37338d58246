"""Fills the peers' caches of compiled kernels, by calling every variant once from many threads."""

import itertools
import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import torch
from contender import Column, Problem, Variant, describe


def _variants(name: str, column: Column, problem: Problem) -> list[tuple[str, Problem, Variant]]:
    try:
        return [(name, problem, variant) for variant in column(problem)]
    except Exception as error:
        print(f"{name} failed at {problem.name}: {describe(error)}", flush=True)
        return []


def _call(name: str, problem: Problem, variant: Variant) -> None:
    try:
        variant.call(*problem.arguments(variant.copies)[0])
    except Exception as error:
        print(f"{name} ({variant.name}) failed at {problem.name}: {describe(error)}", flush=True)


def precompile(tables: list[tuple[Iterable[Problem], dict[str, Column]]]) -> None:
    """In rounds of each column's first variants, then its second: a variant may set its peer's globals."""
    started = time.monotonic()
    cells = [
        _variants(name, column, problem)
        for problems, columns in tables
        for problem in problems
        for name, column in columns.items()
    ]
    torch.cuda.synchronize()  # the threads' stream is not ours
    torch.cuda.empty_cache()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for variants in itertools.zip_longest(*cells):
            calls = [pool.submit(_call, *variant) for variant in variants if variant]
            for call in calls:
                call.result()
            torch.cuda.synchronize()
            print(f"[{time.monotonic() - started:.0f} s] called {len(calls)} variants", flush=True)
