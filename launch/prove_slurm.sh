#!/bin/bash
# Runs a small grid on a real one-node Slurm, through a pre-emption and a time limit.
#
#   sudo apt-get install --no-install-recommends slurm-wlm iproute2
#   sudo launch/prove_slurm.sh .venv/bin/morph
#
# The cluster lives in a temporary folder and in namespaces of its own. Loopback is its only network
# interface, no other Slurm is touched, and its daemons end with this script.
set -euo pipefail

morph=$(realpath --no-symlinks "${1:-$(command -v morph)}")
if [ $$ != 1 ]; then
  exec unshare --net --pid --kill-child --mount-proc env --ignore-environment \
    PATH="$PATH:/usr/sbin" HOME="$HOME" bash "$0" "$morph"
fi
trap 'exit 130' INT TERM # the first process of a namespace ignores them otherwise
home=$(mktemp --directory)
cd "$home"
export SLURM_CONF=$home/slurm.conf

check() { # check CLAIM COMMAND…: waits up to five minutes for the command to succeed
  local claim=$1 end=$((SECONDS + 300))
  shift
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > end)); then echo "FAILED: $claim. The logs are in $home." && exit 1; fi
    sleep 0.2
  done
  echo "ok: $claim"
}

start_cluster() {
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # Slurm resolves no name while 127.0.0.1 is the only address
  mkdir state spool
  mungekey --create --keyfile="$home/munge.key"
  munged --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munge.pid" --log-file="$home/munge.log" --seed-file="$home/munge.seed"
  cat >slurm.conf <<END
ClusterName=proof
SlurmctldHost=$(hostname --short)(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$home/munge.socket,cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=5
NodeName=node NodeHostname=$(hostname --short) NodeAddr=127.0.0.1 CPUs=1
PartitionName=low Nodes=node PriorityTier=1 Default=YES
PartitionName=high Nodes=node PriorityTier=2 PreemptMode=OFF
END
  slurmctld
  slurmd -N node
}

write_grid() {
  for stem in {b,d,f,m,t}{a,e,i,o}{lk,mp,st}; do
    for suffix in ed ing s er; do printf '%s\t%s\n' "$stem$suffix" "$stem $suffix"; done
  done >words.tsv
  awk 'NR % 7 > 1' words.tsv >train.tsv
  awk 'NR % 7 == 1' words.tsv >dev.tsv
  awk 'NR % 7 == 0' words.tsv >test.tsv
  cat >grid.toml <<END
verb = "train"
flags = { model = "ced_lm", dev = "dev.tsv", ensemble = 1, epochs = 150, embedding = 8, hidden = 8 }
grid = { data = ["train.tsv", "missing.tsv"], beam = [2, 1] }
evaluate = { gold = "test.tsv" }
slurm = { partition = "low", time = 30, cpus = 1, setup = ["echo set up"] }
END
}

grid() { "$morph" grid --grid=grid.toml --workdir=runs "$@" 2>>grid.log; }
prints() { [ "$(eval "$2")" = "$1" ]; }
# Holds the training still, so that it cannot finish before Slurm acts.
freeze() {
  for pid in $(scontrol listpids | awk '$1 + 0 > 0 { print $1 }'); do
    if grep --quiet --null-data --line-regexp train "/proc/$pid/cmdline"; then kill -STOP "$pid"; fi
  done
}
resumes() { grep --count "resuming" "$cell/log.txt"; }
restarts() { scontrol show job 1_0 | grep --only-matching 'Restarts=[0-9]*'; }

start_cluster
check "$(sinfo --version) is up" prints idle "sinfo --noheader --partition=low --format=%T"
check "loopback is the only interface" prints lo "ip -brief link show up | cut -d' ' -f1"

write_grid
grid --executor=slurm --nowait
grid --executor=slurm --nowait
check "submitted twice, the grid is one array of two tasks" \
  prints "1_0 1_1" "squeue --noheader --array --format=%i | sort | xargs"
cell=$(dirname "$(grep --files-with-matches train.tsv runs/cells/beam2_*/flags.txt)")
check "it trains after morph grid has gone" compgen -G "$cell/run/checkpoints/network/*[0-9]"

freeze
sbatch --quiet --partition=high --wrap="sleep 2"
check "a job of higher priority pre-empts it" prints Restarts=1 restarts
check "it resumes from its checkpoint" prints 1 resumes

freeze
check "it had epochs left" prints 0 "grep --count 'from step 150' $cell/log.txt"
scontrol update JobId=1_0 TimeLimit=2
check "it requeues itself at its time limit" prints Restarts=2 restarts
scontrol update JobId=1_0 TimeLimit=30
check "it resumes again" prints 2 resumes

grid --executor=slurm --only=data=train.tsv >/dev/null
check "the queue empties" prints "" "squeue --noheader"
check "the cells with no data fail, and the others are done" \
  prints "done done failed failed" "grid --status | cut -f1 | xargs"
check "a failure is recorded with its cause" grep "failed,.*missing.tsv" runs/results.csv
check "the exit status is 1" prints 1 'grid --status >/dev/null; echo $?'
check "the set-up lines ran" grep "^set up" runs/slurm/1_0_0_log.out
check "the second cell reused the network" grep "network_from=$home/$cell/run" runs/cells/beam1_*/flags.txt

grid --workdir=local --only=data=train.tsv --only=beam=2 >/dev/null
check "an unbroken local run predicts the same" cmp "$cell"/predictions-* local/cells/*/predictions-*

scontrol shutdown
rm -r "$home"
echo "The Slurm path works ($SECONDS s)."
