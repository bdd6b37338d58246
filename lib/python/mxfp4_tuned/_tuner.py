"""Runs the package's C tuner, and builds a library from its table, with this machine's compilers."""

import functools
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from . import _installation
from ._library import Error

Word = str | Path


def _script(name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command: list[Word] = ["bash", _installation.sources() / "scripts" / name, *arguments]
    environment = os.environ | {"MXFP4_PYTHON": sys.executable}  # whose packages may include ROCm
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def present_target() -> tuple[str, str]:
    """The target of this machine's device, and a sentence that says why."""
    picked = _script("pick-target.sh")
    return picked.stdout.strip(), picked.stderr.strip()


class CommandError(Exception):
    """A command failed and has said why, or a signal, whose negative is then given, stopped it."""

    def __init__(self, status: int) -> None:
        self.status = status if status > 0 else 128 - status


class Tuner:
    def __init__(self, target: str) -> None:
        self.target = target
        self.folder = _installation.build_folder(target)
        self.program = self.folder / "portable/mxfp4-tune"
        self.shipped_results = self.folder / "portable/results.csv"
        if not self.program.exists():
            raise Error(f"this installation has no {target} build: {_installation.why_missing(target)}")
        self._environment = os.environ | {
            "MXFP4_ROOT": str(_installation.sources()),
            "MXFP4_CACHE": str(_installation.cache_folder()),
        }
        if target == "gfx950":
            self._environment["ROCM_PATH"] = _script("detect-toolchain.sh", "--rocm").stdout.strip()

    @functools.cached_property
    def compilers(self) -> dict[str, str]:
        """The variables through which the tuner learns of them."""
        found = _script("detect-toolchain.sh", "--environment", self.target)
        if found.returncode:
            raise Error(found.stderr.strip().removeprefix("error: "))
        return dict(line.split("=", 1) for line in found.stdout.splitlines())

    def ask(self, *arguments: Word) -> subprocess.CompletedProcess[str]:
        """For the commands that compile nothing."""
        command = [self.program, *arguments]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=False)

    def run(self, *arguments: Word) -> str:
        """Shows what the tuner prints, and returns the last line of its standard output."""
        return self._run(self.program, *arguments)

    def _run(self, *command: Word) -> str:
        """Passes a signal on and waits, so that the tuner can save what it has finished. It goes as SIGTERM,
        since a terminal's Ctrl-C reaches the tuner as well, and a second SIGINT would end it at once."""
        environment, line = self._environment | self.compilers, ""
        received: list[int] = []
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, errors="replace") as process:

            def stop(number: int, _: object) -> None:
                received.append(number)
                process.terminate()

            handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
            for line in process.stdout or ():
                print(line, end="", flush=True)
            status = process.wait()
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if received or status:
            raise CommandError(-received[0] if received else status)
        return line.strip()

    def build(self, table: Path, library: Path) -> None:
        """What `make lib` and `make check` do. The library is replaced only by one that passes the check, and
        by renaming, so processes that have loaded the old one go on with it."""
        sources, cc = _installation.sources(), self.compilers["MXFP4_HOST_CC"]
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as name:
            kernels, dispatch, probe, built = (
                Path(name, file) for file in ("kernels.o", "builtin.o", "mxfp4-probe", library.name)
            )
            self.run("embed", "--table", table, "--out", kernels)
            flags = ["-std=c11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fvisibility=hidden"]
            includes = [f"-I{folder}" for folder in (table, sources / "lib", sources / "kernels")]
            self._run(cc, *flags, *includes, "-c", sources / "lib/builtin.c", "-o", dispatch)

            core, system = self.folder / "libcore.a", ["-pthread", "-ldl", "-lm"]
            shared = ["-shared", f"-Wl,-Bsymbolic,-soname,{library.name}"]
            whole_core: list[Word] = ["-Wl,--whole-archive", core, "-Wl,--no-whole-archive"]
            self._run(cc, *shared, dispatch, kernels, *whole_core, *system, "-o", built)

            checks = [self.folder / file for file in ("portable/tools.o", "libprobe.a", "libharness.a")]
            self._run(cc, dispatch, kernels, *checks, core, *system, "-o", probe)
            self._run(probe, "check")
            built.replace(library)
