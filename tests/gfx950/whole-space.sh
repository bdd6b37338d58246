#!/usr/bin/env bash
# whole-space.sh [SWEEP OPTION...]   runs every legal configuration on the simulator.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator mxfp4-tune
# With one compute unit, a persistent workgroup takes every tile of a case in turn.
MXFP4_SIM_CUS=1 "$tuner" sweep "$@"
