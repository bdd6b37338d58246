"""Puts a shared build in the wheel for every target that this machine can compile.

MXFP4_TARGETS names the targets instead, and MXFP4_TABLE_gfx950 (and so on) a table of your own.
"""

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryBuild(BuildHookInterface):  # type: ignore[type-arg] # its parameters vary by release
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # ctypes ties the wheel to no Python version.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
        for target in self._targets():
            library = self._build(target)
            if version != "editable":  # which finds the checkout's own builds
                build_data["force_include"][library] = f"mxfp4_tuned/libraries/{target}/libmxfp4_tuned.so"

    def _targets(self) -> list[str]:
        targets = os.environ.get("MXFP4_TARGETS") or subprocess.check_output(
            ["scripts/detect-toolchain.sh", "--targets"], cwd=self.root, text=True
        )
        if not targets.split():
            raise RuntimeError("mxfp4-tuned needs a C compiler to build, and none was found")
        return targets.replace(",", " ").split()

    def _build(self, target: str) -> str:
        build = f"build/{target}"
        table = os.environ.get(f"MXFP4_TABLE_{target}", f"generated/{target}")
        # pip is not the place to install system packages: make lists those that are missing.
        command = ["make", "lib", f"TARGET={target}", f"BUILD={build}", f"TABLE={table}", "NO_INSTALL=1"]
        subprocess.run(command, cwd=self.root, check=True)
        return f"{self.root}/{build}/libmxfp4_tuned.so"
