#!/usr/bin/env bash
# Runs scripts/slurm-tune.sh with the cpu target on a one-node Slurm of its own, which it starts and stops.
# It needs root, a host name that means 127.0.0.1, and Debian's slurm-wlm.
set -euo pipefail
cd "$(dirname "$0")/../.."
node=$(hostname -s)
if [[ $EUID != 0 || $(getent ahostsv4 "$node") != 127.* ]] || ! command -v slurmctld slurmd >/dev/null; then
    echo "skipped: it needs root, a host name on loopback, and slurm-wlm" && exit
fi
make -s tuner TARGET=cpu >/dev/null
tuner=$PWD/build/cpu/mxfp4-tune script=$PWD/scripts/slurm-tune.sh
work=$(mktemp -d) daemons=()
stop() {
    scancel --user=root 2>/dev/null || true
    kill "${daemons[@]}" && wait
    rm -rf "$work"
}
trap stop EXIT
chmod 755 "$work"
cd "$work"

export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$node NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=ALL Default=YES
END
mungekey --create --keyfile="$work/munge.key"
munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
    --seed-file="$work/munge.seed" &>munged.log &
daemons+=($!)
await() { timeout 120 bash -c "until $1; do sleep 0.1; done" || { echo "never: $1" && tail ./*.log && exit 1; }; }
await '[ -S munge.socket ]'
for daemon in slurmctld slurmd; do
    "$daemon" -D &>"$daemon.log" &
    daemons+=($!)
done
await 'sinfo -h 2>/dev/null | grep -q idle'

out="a 100% \$odd name"
for n in 256 512 768 1024 1280 1536; do
    printf '%s\n' "1,$n,1024" "16,$n,1024"
done >"my shapes.csv"
tune() { WAIT=1 "$script" "$tuner" 3 "$out" --shapes "my shapes.csv" --trials 4; }
rows() { grep -c ,measured, "$out/results.csv"; }

echo "A shard that is cancelled fails the merge, which keeps the other shards' rows."
tune &
submission=$!
await 'grep -qs screen a*/shard-1/journal.csv'
scancel "$(squeue -h --name=mxfp4-tune --states=running -o %i)"
if wait "$submission"; then exit 1; fi
grep 'shard 1 is incomplete' "$out/merge.log"
grep Interrupted "$out/shard-1.log"
(($(rows) >= 8 && $(rows) < 12))

echo "The same command finishes it, and measures nothing twice."
cp "$out/shard-0/journal.csv" before
tune
cmp before "$out/shard-0/journal.csv"
(($(rows) == 12 && $(grep -c ORIGIN_MEASURED "$out/dispatch_table.h") == 12))
"$tuner" embed --table "$out" --out kernels.o
echo "passed on $(sbatch --version)"
