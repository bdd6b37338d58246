#!/usr/bin/env bash
# slurm-tune.sh TUNER SHARDS OUT [CONFIG.lua] [TUNE OPTIONS...]
# Tunes as a Slurm job array of SHARDS tasks, each in OUT/shard-I, and merges what they finish into OUT.
# The same command resumes. The checkout and OUT must be on a file system that the nodes share.
# SBATCH_OPTIONS goes to the array: "--partition=gpu --gpus-per-node=8 --exclusive --time=8:00:00".
# Unless it asks for GPUs itself, each task of a GPU target gets one.
# MERGE_SBATCH_OPTIONS goes to the merge, which needs no GPU. WAIT=1 waits for it.
set -euo pipefail

if [[ $# -lt 3 || ! -x $1 || ! $2 =~ ^[1-9][0-9]*$ ]]; then
    sed -n '2,7s/^# //p' "$0" >&2
    exit 1
fi
tuner=$(realpath "$1") shards=$2
mkdir -p "$3"
out=$(realpath "$3")
shift 3
read -ra array_options <<<"${SBATCH_OPTIONS:-}"
if [[ $("$tuner" --version) != *" for cpu" && ! " ${array_options[*]}" =~ \ (--gpus|-G|--gres|--tres-per-task) &&
    -z ${SBATCH_GRES:-}${SBATCH_GPUS:-}${SBATCH_GPUS_PER_NODE:-}${SBATCH_GPUS_PER_TASK:-} ]]; then
    array_options+=(--gres=gpu:1)
fi
read -ra merge_options <<<"${MERGE_SBATCH_OPTIONS:-}"
[[ ${WAIT:-} != 1 ]] || merge_options+=(--wait)
logs=${out//%/%%} # sbatch expands % in the names of logs

# The jobs get their words as arguments, so that no shell reads them as code.
array=$(
    sbatch --parsable --job-name=mxfp4-tune --array="0-$((shards - 1))" --nodes=1 --requeue \
        --output="$logs/shard-%a.log" --open-mode=append "${array_options[@]}" \
        /dev/stdin "$tuner" "$shards" "$out" "$@" <<'END'
#!/usr/bin/env bash
exec "$1" tune "${@:4}" --shard "$SLURM_ARRAY_TASK_ID/$2" --out "$3/shard-$SLURM_ARRAY_TASK_ID"
END
)
array=${array%%;*}
echo "Job array $array tunes $shards shards; the table will be in $out, and merge.log there says when."

# One lost shard must not hold back the others' results, but it does fail the merge job.
sbatch --job-name=mxfp4-merge --dependency="afterany:$array" --output="$logs/merge.log" "${merge_options[@]}" \
    /dev/stdin "$tuner" "$shards" "$out" <<'END'
#!/usr/bin/env bash
status=0 finished=()
for ((i = 0; i < $2; i++)); do
    [[ ! -f $3/shard-$i/results.csv ]] || finished+=("$3/shard-$i")
    if [[ ! -f $3/shard-$i/results.csv || -f $3/shard-$i/finished.csv ]]; then
        echo "shard $i is incomplete: see shard-$i.log; the same command resumes it"
        status=1
    fi
done
"$1" merge "${finished[@]}" --out "$3" && exit $status
END
