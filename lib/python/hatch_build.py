"""Puts a shared build and its tuner in the wheel, for every target that this machine can compile.

MXFP4_TARGETS names the targets instead, and MXFP4_TABLE_gfx950 (and so on) a table of your own.

pip shows a build's output only if it fails. So a target whose device or ROCm is on this machine must build,
and any other that is left out leaves the reason in the wheel, for the package to give when it is asked for.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ALL_TARGETS = ("gfx950", "sm_90", "cpu")

# From build/TARGET: the library, the tuner, and what a tuned library and its check are linked from.
BUILT = (
    "libmxfp4_tuned.so",
    "portable/mxfp4-tune",
    "portable/results.csv",
    "portable/general.csv",
    "portable/tools.o",
    "libcore.a",
    "libharness.a",
    "libprobe.a",
)

# What the tuner reads, besides kernels/TARGET.
SOURCES = (
    "configs/*.lua",
    "kernels/*.*",
    "lib/*.h",
    "lib/builtin.c",
    "scripts/compilers.sh",
    "scripts/detect-toolchain.sh",
    "scripts/pick-target.sh",
    "tests/vectors/*/*",
    "tuner/store/kernels-*.tar.gz",
)


class LibraryBuild(BuildHookInterface):  # type: ignore[type-arg] # its parameters vary by release
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # ctypes ties the wheel to no Python version.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
        os.environ["MXFP4_PYTHON"] = sys.executable  # whose packages may include ROCm
        left_out = self._left_out()
        root = Path(self.root)
        files: dict[Path, Path] = {}
        for target in ALL_TARGETS:
            made = [self._note(target, left_out[target])] if target in left_out else self._build(target)
            files |= {file: "libraries" / file.relative_to(root / "build") for file in made}
        kernels = [f"kernels/{target}/**/[!.]*.*" for target in ALL_TARGETS if target not in left_out]
        for pattern in (*SOURCES, *kernels):
            files |= {file: "sources" / file.relative_to(root) for file in root.glob(pattern)}
        files[self._lua_licence()] = Path("libraries/LICENSE.lua.txt")
        if version != "editable":  # which finds the checkout's own files
            build_data["force_include"] |= {str(file): f"mxfp4_tuned/{to}" for file, to in files.items()}

    def _detect(self, *arguments: str) -> str:
        return subprocess.check_output(["scripts/detect-toolchain.sh", *arguments], cwd=self.root, text=True)

    def _left_out(self) -> dict[str, str]:
        """The reason for each target that the wheel will lack."""
        if named := os.environ.get("MXFP4_TARGETS", "").replace(",", " ").split():
            if unknown := sorted(set(named) - set(ALL_TARGETS)):
                raise RuntimeError(f"MXFP4_TARGETS names {unknown[0]}: choose from {', '.join(ALL_TARGETS)}")
            return {target: "MXFP4_TARGETS did not name it." for target in ALL_TARGETS if target not in named}
        reasons = {
            target: why for target in ALL_TARGETS if (why := self._detect("--obstacles", target).strip())
        }
        if "cpu" in reasons:
            raise RuntimeError(reasons["cpu"])
        for target in self._detect("--expected").split():
            if target in reasons:
                others = " ".join(other for other in ALL_TARGETS if other not in reasons)
                raise RuntimeError(
                    f"This machine is set up for {target}, but cannot build it.\n{reasons[target]}\n"
                    f'To install without it, set MXFP4_TARGETS="{others}".'
                )
        return reasons

    def _note(self, target: str, reason: str) -> Path:
        print(f"warning: the wheel leaves out {target}. {reason}", file=sys.stderr)
        note = Path(self.root, "build", target, "left-out.txt")
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(reason, encoding="utf-8")
        return note

    def _build(self, target: str) -> list[Path]:
        build = f"build/{target}"
        table = os.environ.get(f"MXFP4_TABLE_{target}", f"generated/{target}")
        # pip is not the place to install system packages: make lists those that are missing.
        command = ["make", "lib", f"TARGET={target}", f"BUILD={build}", f"TABLE={table}", "NO_INSTALL=1"]
        subprocess.run(command, cwd=self.root, check=True)
        return [file for name in BUILT if (file := Path(self.root, build, name)).exists()]

    def _lua_licence(self) -> Path:
        """The tuner holds a copy of Lua, whose notice must go with it. It is the last comment of lua.h."""
        header = Path(self._detect("--lua-header").strip()).read_text(encoding="utf-8")
        licence = Path(self.root, "build/LICENSE.lua.txt")
        licence.write_text(header[header.rindex("/*") : header.rindex("*/") + 2] + "\n", encoding="utf-8")
        return licence
