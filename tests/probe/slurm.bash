# shellcheck shell=bash
# A real Slurm of two nodes on this machine, for the current user. It has no authentication, so it
# must listen on loopback alone.

start_slurm() {
  local folder=$1 host address ports
  host=$(hostname -s)
  # Slurm listens on the address that the host's name has.
  address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
  [[ $address == 127.* ]] || fail \
    "the Slurm tests need $host to have a loopback address in /etc/hosts" || return
  read -ra ports < <(python3 -c '
import socket, sys
held = [socket.create_server((sys.argv[1], 0)) for _ in range(3)]
print(*(one.getsockname()[1] for one in held))' "$address")
  mkdir -p "$folder/state"
  export SLURM_CONF=$folder/slurm.conf PATH=$PATH:/usr/sbin
  cat >"$SLURM_CONF" <<END
ClusterName=kit
SlurmctldHost=$host($address)
SlurmctldPort=${ports[0]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
# No cgroups, and no check of the nodes' hardware.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MpiDefault=none
ReturnToService=2
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/%n.log
NodeName=n1 NodeHostname=$host NodeAddr=$address Port=${ports[1]} CPUs=4
NodeName=n2 NodeHostname=$host NodeAddr=$address Port=${ports[2]} CPUs=4
PartitionName=all Nodes=n1,n2 Default=YES State=UP
END
  # With a bare environment, as on a cluster, and without the descriptor on which Bats waits.
  local daemon=(env -i PATH="$PATH" SLURM_CONF="$SLURM_CONF")
  "${daemon[@]}" slurmctld 3>&-
  "${daemon[@]}" slurmd -N n1 3>&-
  "${daemon[@]}" slurmd -N n2 3>&-
  wait_for both_nodes_are_idle
}

both_nodes_are_idle() { [[ $(sinfo --noheader --format='%D %t') == '2 idle' ]]; }

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

stop_slurm() {
  local file pid
  [[ -f ${SLURM_CONF-} ]] || return 0
  scancel --user="$(id -un)" && wait_for queue_is_empty
  for file in "$1"/*.pid; do
    pid=$(cat "$file")
    kill "$pid" && wait_for is_gone "$pid"
  done
}
