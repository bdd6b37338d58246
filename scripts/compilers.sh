# shellcheck shell=bash
# Finds each target's kernel compiler and runtime headers. To be sourced.

rocm=${ROCM_PATH:-/opt/rocm}
cuda=${CUDA_PATH:-/usr/local/cuda}
host_cc=${CC:-cc}

gfx950_flags=(-x hip --offload-arch=gfx950 --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib
    -O3 -std=c++17 -Wall -Wextra -Rpass-analysis=kernel-resource-usage)
sm_90_flags=("-gencode=arch=compute_90a,code=sm_90a" -fatbin "-Xfatbin=-compress-all,-compress-mode=size"
    -O3 -std=c++17 -Xptxas=-v)
cpu_flags=(-std=c11 -O3 -fPIC -fvisibility=default -ffp-contract=off -Wall -Wextra -c)

# A version says little: Debian's hipcc is tied to a clang that refuses gfx950.
compiles_gfx950() {
    local folder status=0
    folder=$(mktemp -d)
    cat >"$folder/probe.hip" <<'SOURCE'
typedef int ints __attribute__((ext_vector_type(8)));
typedef float floats __attribute__((ext_vector_type(4)));
extern "C" __attribute__((global)) void probe(ints *a, floats *c, int scale) {
    *c = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a[0], a[1], *c, 4, 4, 0, scale, 0, scale);
}
SOURCE
    "$1" "${gfx950_flags[@]}" "$folder/probe.hip" -o "$folder/probe.co" &>/dev/null &&
        [[ -s $folder/probe.co ]] || status=1
    rm -rf "$folder"
    return $status
}

# kernel_compiler TARGET prints its path, or fails. KERNEL_CC overrides the search.
kernel_compiler() {
    local candidates name
    case $1 in
    gfx950) candidates=(hipcc "$rocm/bin/hipcc" amdclang++ "$rocm/bin/amdclang++" clang-22 clang-21 clang-20 clang) ;;
    sm_90) candidates=(nvcc "$cuda/bin/nvcc") ;;
    *) candidates=("$host_cc") ;;
    esac
    [[ -z ${KERNEL_CC:-} ]] || candidates=("$KERNEL_CC")
    for name in "${candidates[@]}"; do
        if command -v "$name" >/dev/null && { [[ $1 != gfx950 ]] || compiles_gfx950 "$name"; }; then
            command -v "$name"
            return
        fi
    done
    return 1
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

can_build() {
    kernel_compiler "$1" >/dev/null && runtime_cflags "$1" >/dev/null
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
