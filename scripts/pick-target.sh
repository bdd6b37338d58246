#!/usr/bin/env bash
# Prints the target for this machine, and says why on stderr.
set -euo pipefail

pick() {
    echo "Target $1: $2." >&2
    echo "$1"
    exit
}

if grep -qsx 'gfx_target_version 90500' /sys/class/kfd/kfd/topology/nodes/*/properties; then
    pick gfx950 "the kernel driver reports a gfx950 GPU"
fi
if grep -qx '9\.0' <<<"$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null)"; then
    pick sm_90 "there is no gfx950 GPU, and nvidia-smi reports a Hopper GPU"
fi
pick cpu "there is neither a gfx950 nor a Hopper GPU"
