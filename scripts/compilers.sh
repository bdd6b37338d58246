# shellcheck shell=bash
# Finds each target's kernel compiler and runtime headers. To be sourced.

# AMD's wheels put ROCm in a package, _rocm_sdk_core. pip hides the site folders from sys.path while it builds.
rocm_from_pip() {
    local python
    for python in ${MXFP4_PYTHON:+"$MXFP4_PYTHON"} ${VIRTUAL_ENV:+"$VIRTUAL_ENV/bin/python"} python3; do
        "$python" 2>/dev/null - <<'SOURCE' && return
import pathlib, site, sys
folders = sys.path + site.getsitepackages() + [site.getusersitepackages()]
print(next(lib.resolve().parent for folder in folders for lib in pathlib.Path(folder).glob("_rocm_sdk_core*/lib")))
SOURCE
    done
    return 1
}

rocm=${ROCM_PATH:-$(rocm_from_pip || echo /opt/rocm)}
cuda=${CUDA_PATH:-/usr/local/cuda}
host_cc=${CC:-cc}

gfx950_flags=(-x hip --offload-arch=gfx950 --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib
    -O3 -std=c++17 -Wall -Wextra -Rpass-analysis=kernel-resource-usage)
sm_90_flags=("-gencode=arch=compute_90a,code=sm_90a" -fatbin "-Xfatbin=-compress-all,-compress-mode=size"
    -O3 -std=c++17 -Xptxas=-v)
cpu_flags=(-std=c11 -O3 -fPIC -fvisibility=default -ffp-contract=off -Wall -Wextra -c)

# compile_probe COMPILER FOLDER   makes FOLDER/probe.co. A version says little: Debian's hipcc is tied to a clang
# that refuses gfx950.
compile_probe() {
    cat >"$2/probe.hip" <<'SOURCE'
typedef int ints __attribute__((ext_vector_type(8)));
typedef float floats __attribute__((ext_vector_type(4)));
extern "C" __attribute__((global)) void probe(ints *a, floats *c, int scale) {
    *c = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a[0], a[1], *c, 4, 4, 0, scale, 0, scale);
}
SOURCE
    "$1" "${gfx950_flags[@]/-Rpass*/-w}" "$2/probe.hip" -o "$2/probe.co" && [[ -s $2/probe.co ]]
}

compiles_gfx950() {
    local folder status=0
    folder=$(mktemp -d)
    compile_probe "$1" "$folder" || status=1
    rm -rf "$folder"
    return $status
}

# installed_compilers TARGET prints those that may serve it, one a line and the best first. KERNEL_CC overrides the search.
installed_compilers() {
    local candidates name
    case $1 in
    gfx950)
        candidates=("$rocm"/{bin,lib/llvm/bin,llvm/bin}/amdclang++ "$rocm"/{lib/llvm/bin/clang++,bin/hipcc}
            amdclang++ hipcc clang-22 clang-23 clang-21 clang-20 clang)
        ;;
    sm_90) candidates=(nvcc "$cuda/bin/nvcc") ;;
    *) candidates=("$host_cc") ;;
    esac
    [[ -z ${KERNEL_CC:-} ]] || candidates=("$KERNEL_CC")
    for name in "${candidates[@]}"; do command -v "$name" || true; done
}

# kernel_compiler TARGET prints its path, or fails.
kernel_compiler() {
    local compilers compiler
    mapfile -t compilers < <(installed_compilers "$1")
    for compiler in "${compilers[@]}"; do
        if [[ $1 != gfx950 ]] || compiles_gfx950 "$compiler" &>/dev/null; then
            echo "$compiler"
            return
        fi
    done
    return 1
}

# gfx950_disassembler COMPILER prints the path of an llvm-objdump that can read its code, for the hazard scan, or fails.
# KERNEL_OBJDUMP overrides the search.
gfx950_disassembler() {
    local folder name found='' candidates=("${KERNEL_OBJDUMP:-}")
    [[ -n ${KERNEL_OBJDUMP:-} ]] || candidates=("$("$1" -print-prog-name=llvm-objdump 2>/dev/null || true)"
        "$rocm"/{lib/llvm,llvm}/bin/llvm-objdump llvm-objdump-{23,22,21,20} llvm-objdump)
    folder=$(mktemp -d)
    compile_probe "$1" "$folder" &>/dev/null || candidates=()
    for name in "${candidates[@]}"; do
        if [[ $("$name" -d --mcpu=gfx950 "$folder/probe.co" 2>/dev/null) == *v_mfma_scale_f32* ]]; then
            found=$(command -v "$name")
            break
        fi
    done
    rm -rf "$folder"
    [[ -n $found ]] && echo "$found"
}

# kernel_flags TARGET prints them, one a line.
kernel_flags() {
    case $1 in
    gfx950) printf '%s\n' "${gfx950_flags[@]}" ;;
    sm_90) printf '%s\n' "${sm_90_flags[@]}" ;;
    *) printf '%s\n' "${cpu_flags[@]}" ;;
    esac
}

# runtime_cflags TARGET prints the flags that reach its runtime's header, or fails.
runtime_cflags() {
    local header folders folder defines=
    case $1 in
    gfx950)
        header=hip/hip_runtime_api.h defines=-D__HIP_PLATFORM_AMD__
        folders=("$rocm/include" /usr/include)
        [[ -z ${HIP_INCLUDE:-} ]] || folders=("$HIP_INCLUDE")
        ;;
    sm_90)
        header=cuda.h
        folders=("$(dirname "$(readlink -f "$(kernel_compiler sm_90)")")/../include" "$cuda/include" /usr/include)
        ;;
    *) return 0 ;;
    esac
    for folder in "${folders[@]}"; do
        [[ -f $folder/$header ]] || continue
        # Naming the system's own folder again would upset the order of its headers.
        if [[ $folder == /usr/include ]]; then echo "$defines"; else echo "$defines -isystem $folder"; fi
        return
    done
    return 1
}

# obstacles TARGET prints why this machine cannot build it, in the compilers' own words; nothing if it can.
obstacles() {
    local compiler compilers
    if ! compiler=$(kernel_compiler "$1"); then
        mapfile -t compilers < <(installed_compilers "$1")
        for compiler in "${compilers[@]}"; do
            echo "$compiler cannot compile a test kernel for $1:"
            compiles_gfx950 "$compiler" 2>&1 || true
        done
        [[ -z ${KERNEL_CC:-} || ${#compilers[@]} != 0 ]] || echo "KERNEL_CC names $KERNEL_CC, which does not exist."
        case $1 in
        gfx950) echo "gfx950 needs ROCm 7 or later (looked for in $rocm; set ROCM_PATH), or clang 20 or later with lld." ;;
        sm_90) echo "sm_90 needs NVIDIA's CUDA toolkit, 12.8 or later: put nvcc on PATH or set CUDA_PATH." ;;
        *) echo "$1 needs a C compiler: install one, or set CC." ;;
        esac
    elif [[ $1 == gfx950 ]] && ! gfx950_disassembler "$compiler" >/dev/null; then
        echo "The hazard scan needs an llvm-objdump that reads the code of $compiler: install LLVM's, or set KERNEL_OBJDUMP."
    elif ! runtime_cflags "$1" >/dev/null; then
        case $1 in
        gfx950) echo "hip/hip_runtime_api.h is not in ${HIP_INCLUDE:-$rocm/include or /usr/include}: set ROCM_PATH or HIP_INCLUDE." ;;
        *) echo "cuda.h is not beside $compiler, or in $cuda/include: set CUDA_PATH." ;;
        esac
    fi
}

can_build() {
    [[ -z $(obstacles "$1") ]]
}

# The name under which pkg-config knows Lua 5.4.
lua_package() {
    local name
    for name in lua5.4 lua-5.4 lua54 lua; do
        if pkg-config --exists "$name >= 5.4" "$name < 5.5" 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}
