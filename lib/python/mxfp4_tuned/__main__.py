"""Tunes the installed package for a model, or says what it finds on this machine."""

import argparse
import math
import signal
import sys
from typing import get_args

from ._info_command import info
from ._installation import TARGETS
from ._library import Error
from ._operand import Precision
from ._tune_command import DEFAULT_BUDGET, tune
from ._tuner import CommandError

_INTERRUPTED = 130


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def _counts(text: str) -> list[int]:
    return sorted(set(map(_count, text.split(","))))


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text!r}")
    return seconds


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m mxfp4_tuned", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "info", help="say which targets, tables and devices are found, and why any is missing"
    )
    summary = "find the fastest kernels for a model, and build the library that later processes use"
    add = commands.add_parser("tune", help=summary, description=summary).add_argument
    add(
        "sources",
        nargs="*",
        metavar="MODEL",
        help="a checkpoint's folder or hub name, or a miss report; with none, it renews your table",
    )
    add("--tp", type=_count, metavar="N", help="the tensor-parallel degree (default: 1)")
    add("--expert-parallel", action="store_true", help="the ranks share out whole experts, not parts of each")
    add("--quantize-a", choices=get_args(Precision), help="in place of the checkpoint's activations")
    add("--tokens", type=_counts, metavar="M,M,...", help="the numbers of tokens in a call to tune for")
    add(
        "--budget",
        type=_seconds,
        default=DEFAULT_BUDGET,
        metavar="SECONDS",
        help=f"for the search (default: {DEFAULT_BUDGET}); the same command resumes",
    )
    add("--trials", type=_count, metavar="N", help="at most this many candidates a shape")
    add("--retune", action="store_true", help="also search the shapes that are tuned already")
    add("--batch-invariant", action="store_true", help="for calls that set batch_invariant")
    add("--devices", metavar="I,J,...", help="which devices (default: all that are like the first)")
    add("--target", choices=TARGETS, help="default: that of the device which is present")
    return parser


def main() -> int | str:
    options = _parser().parse_args()
    try:
        if options.command == "info":
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as in `info | head`
            info()
        else:
            tune(options)
    except CommandError as error:
        return error.status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (Error, OSError, ValueError) as error:
        return f"error: {error}"
    return 0


if __name__ == "__main__":
    sys.exit(main())
