# shellcheck shell=sh
# Runs one rank under a cluster launcher. RankScript copies this file into the attempt's directory,
# and writes the settings beside it.

# Launchers and schedulers signal a rank's whole process group: Hydra sends SIGUSR1 when a peer leaves
# without MPI_Finalize. An ignored signal, unlike a caught one, also spares the script's commands.
trap '' HUP INT TERM USR1 USR2
attempt_dir=${0%/*}
# shellcheck source=/dev/null
. "$attempt_dir/rank.settings"
: "${rank_variable:?}" # the environment variable in which the launcher gives the rank
: "${rank_count:?}"    # how many ranks there are
: "${first_mark:?}"    # the attempt's ProcessMark
: "${job_key:?}"       # a name for the job that is safe in a file name
: "${streams_dir?}"    # the directory for the rank's output, or nothing
: "${mpi_library?}"    # the native MPI's library, or nothing
: "${mpi_route:?}"     # how the rank reaches the others, as RankArguments takes it
: "${jvm_command:?}"   # the quoted words of the JVM's command, up to the RankArguments
: "${sizing?}"         # the JVM's share of a host, and as sizing_N that on a host with N ranks
rank=
eval "rank=\${$rank_variable:?the launcher gave this process no rank}"
rank_mark=$((first_mark + rank))

# Lists the living processes on this host that the rank has started, however indirectly.
marked() {
  printf '%s\n' /proc/[0-9]*/limits | xargs grep -ls "^Max file locks  *$rank_mark " |
    while IFS=/ read -r _ _ pid _; do
      ! grep -qs '^State:[^(]*([^z]' "/proc/$pid/status" || echo "$pid"
    done
}

end_marked() {
  tries=0
  while pids=$(marked) && [ -n "$pids" ] && [ $((tries += 1)) -le 100 ]; do
    # All stop first, or a shell could go on to its next command when its child is killed.
    # shellcheck disable=SC2086
    { kill -s STOP $pids; kill -s KILL $pids; } 2>/dev/null
    [ "$tries" = 1 ] || sleep 0.1
  done
}

# Whether the exit codes so far show that all ranks have succeeded, or that one has failed.
all_succeeded() { set -- "$attempt_dir"/exits/*.0 && [ -e "$1" ] && [ $# = "$rank_count" ]; }
any_failed() { set -- "$attempt_dir"/exits/*.[1-9]* && [ -e "$1" ]; }

# Takes the JVM's share of this host from the number of ranks that the launcher has put here.
# shellcheck disable=SC2086
choose_sizing() {
  case $rank_variable in
    OMPI_*) on_host=${OMPI_COMM_WORLD_LOCAL_SIZE:-} ;;
    SLURM_*) on_host=$(IFS=, && set -- ${SLURM_GTIDS:-} && echo $#) ;;
    PALS_*) on_host=${PALS_LOCAL_SIZE:-} ;;
    PMI_*) on_host=${MPI_LOCALNRANKS:-} ;;
    *) on_host= ;;
  esac
  case $on_host in
    '' | *[!0-9]*) ;;
    *) eval "sizing=\${sizing_$on_host-\$sizing}" ;;
  esac
  # A rank that the launcher has bound to cores gets no more collector threads than it has cores.
  threads=${sizing#*-XX:ParallelGCThreads=}
  if [ "$threads" != "$sizing" ] && cores=$(OMP_NUM_THREADS='' OMP_THREAD_LIMIT='' nproc 2>/dev/null) &&
    [ "$cores" -lt "${threads%% *}" ]; then
    sizing="$sizing -XX:ParallelGCThreads=$cores"
  fi
}

# As bin/dogear does, since a launcher need not pass the locale on and a host need not have it.
leave_c_locale() {
  case $(locale charmap 2>&1) in
    *ANSI_X3.4-1968* | *ASCII* | *LC_*) ;;
    *) return ;;
  esac
  for variable in LC_CTYPE LC_ALL; do
    if [ "$(env "$variable=C.UTF-8" locale charmap 2>&1)" = UTF-8 ]; then
      export "$variable=C.UTF-8" DOGEAR_C_LOCALE=1
      return
    fi
  done
}

close_guard() { [ -z "$guard" ] || eval "exec $guard>&-"; }

# The guard is a second run of this script. Its input ends without a line if the first is killed.
if [ "${1:-}" = guard ]; then
  read -r _ || end_marked
  exit
fi

[ "$rank" = 0 ] || exec </dev/null
[ -z "$streams_dir" ] || exec 2>>"$streams_dir/rank-$rank.err"
# A launcher may pass on a TMPDIR that only the supervisor's host has.
temporary=${TMPDIR:-}
{ [ -d "$temporary" ] && [ -w "$temporary" ]; } || temporary=/tmp
ours=$temporary/dogear-$job_key
attempt=$ours-${attempt_dir##*/}
# A launcher that killed an earlier attempt's scripts has left their directories.
for old in "$ours"-*; do
  # shellcheck disable=SC3067 # dash, bash and BusyBox all have -O.
  case $old in "$attempt"-*) ;; *) [ ! -O "$old" ] || rm -rf "$old" 2>/dev/null ;; esac
done
scratch=$(mktemp -d "$attempt-XXXXXXXXXX") || exit

# In a session of its own, the guard outlives a launcher that kills the script's process group.
# The launcher passes descriptors of its own to the MPI library, so the pipe takes a free one.
guard=
for fd in 3 4 5 6 7 8 9; do
  [ -L "/proc/$$/fd/$fd" ] || guard=$fd
done
if [ -n "$guard" ] && mkfifo "$scratch/guard" 2>/dev/null; then
  eval "exec $guard<>\"\$scratch/guard\""
  (close_guard && setsid -f /bin/sh "$0" guard) <"$scratch/guard" >/dev/null 2>&1
else
  guard=
fi

(
  # dash calls the limit on file locks -w.
  # shellcheck disable=SC3045
  { ulimit -S -x "$rank_mark" || ulimit -S -w "$rank_mark"; } 2>/dev/null
  close_guard
  # The script keeps its own output, since Open MPI ends the input of a process that has none.
  [ -z "$streams_dir" ] || exec >>"$streams_dir/rank-$rank.out"
  leave_c_locale
  choose_sizing
  export DOGEAR_MPI_LIBRARY="$mpi_library"
  # SIGUSR1 stays ignored: until the JVM has its handler, a request for a checkpoint would kill it.
  trap - HUP INT TERM USR2
  eval "exec $jvm_command" '"$attempt_dir" "$rank" "$mpi_route" "$scratch" $$'
)
code=$?
rm -rf "$scratch"
# The supervisor takes the exit code as the sign that the rank can touch no file any more.
[ "$code" = 0 ] || end_marked
touch "$attempt_dir/exits/$rank.$code" 2>/dev/null
if [ "$code" != 0 ]; then
  # Some launchers kill all scripts when one ends early, so let the others record their codes.
  sleep 1
elif [ -n "$(marked)" ]; then
  # What the rank has left running may stay only if the whole job finishes.
  until all_succeeded || any_failed || [ ! -e "$attempt_dir/rank-$rank" ]; do
    sleep 0.2
  done
  all_succeeded || end_marked
fi
[ -z "$guard" ] || echo >&"$guard"
exit 0
