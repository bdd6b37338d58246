"""compiler.py RELEASE LIBRARY CLANG ARGUMENT...   stands in for a ROCm release's compiler.

AMD publishes each release's LLVM as a library, in the wheel rocm-llvm-python, but not its clang. So CLANG, an
upstream clang of the same major version, only parses a kernel; LIBRARY optimises it and generates its code.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TRIPLE = b"amdgcn-amd-amdhsa"
AGGRESSIVE, POSITION_INDEPENDENT, DEFAULT_CODE_MODEL, OBJECT_FILE = 3, 2, 0, 1
NEWER_ATTRIBUTES = re.compile(rb" nocreateundeforpoison|, target_mem\d: \w+")


class Llvm:
    """LLVM's C interface, where every result that we use is a pointer or a flag."""

    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)

    def __call__(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        function = self.library[f"LLVM{name}"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def must(self, name: str, *arguments: Any) -> None:
        message = ctypes.c_char_p()
        if self.library[f"LLVM{name}"](*arguments, ctypes.byref(message)):
            sys.exit(f"error: {name}: {(message.value or b'').decode()}")


def version(llvm: Llvm) -> str:
    parts = [ctypes.c_uint() for _ in range(3)]
    llvm("GetVersion", *map(ctypes.byref, parts))
    return ".".join(str(part.value) for part in parts)


def generate(llvm: Llvm, source: bytes, options: list[str], vectorize: bool, path: Path) -> None:
    for part in ("TargetInfos", "Targets", "TargetMCs", "AsmPrinters", "AsmParsers"):
        llvm(f"InitializeAll{part}")
    words = [word.encode() for word in ("llvm", "-pass-remarks-analysis=kernel-resource-usage", *options)]
    llvm("ParseCommandLineOptions", len(words), (ctypes.c_char_p * len(words))(*words), b"")

    module, target = ctypes.c_void_p(), ctypes.c_void_p()
    text = llvm("CreateMemoryBufferWithMemoryRangeCopy", source, ctypes.c_size_t(len(source)), b"kernel")
    llvm.must("ParseIRInContext", llvm("ContextCreate"), text, ctypes.byref(module))
    llvm.must("GetTargetFromTriple", TRIPLE, ctypes.byref(target))
    machine = llvm(
        "CreateTargetMachine",
        target,
        TRIPLE,
        b"gfx950",
        b"",
        AGGRESSIVE,
        POSITION_INDEPENDENT,
        DEFAULT_CODE_MODEL,
    )
    llvm("SetModuleDataLayout", module, llvm("CreateTargetDataLayout", machine))

    tuning = llvm("CreatePassBuilderOptions")
    llvm("PassBuilderOptionsSetSLPVectorization", tuning, vectorize)
    if llvm("RunPasses", module, b"default<O3>", machine, tuning):
        sys.exit("error: the optimiser failed")
    llvm.must("TargetMachineEmitToFile", machine, module, bytes(path), OBJECT_FILE)


def compile_kernel(clang: str, llvm: Llvm, arguments: list[str]) -> None:
    at = arguments.index("-o")
    output, arguments = arguments[at + 1], arguments[:at] + arguments[at + 2 :]
    unoptimized = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]
    parsed = subprocess.run([clang, *arguments, *unoptimized], stdout=subprocess.PIPE, check=False)
    if parsed.returncode:
        sys.exit(parsed.returncode)
    # Clang's driver passes this one for HIP.
    options = ["-amdgpu-internalize-symbols"]
    options += [arguments[i + 1] for i, word in enumerate(arguments) if word == "-mllvm"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.o")
        source = NEWER_ATTRIBUTES.sub(b"", parsed.stdout)
        generate(llvm, source, options, "-fno-slp-vectorize" not in arguments, path)
        linker = subprocess.check_output([clang, "-print-prog-name=ld.lld"], text=True).strip()
        subprocess.run([linker, "--no-undefined", "-shared", path, "-o", output], check=True)


def main(release: str, library: str, clang: str, *arguments: str) -> None:
    llvm = Llvm(library)
    name = f"{version(llvm)}git (roc-{release})"
    if "--version" in arguments:
        print(f"AMD clang version {name}")
    else:
        renaming = ["-Wno-builtin-macro-redefined", "-U__clang_version__", f'-D__clang_version__="{name}"']
        compile_kernel(clang, llvm, [*renaming, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
