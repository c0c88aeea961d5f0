#!/bin/bash
# Runs a job under Slurm until it is done, through preemption, requeues and time limits:
#
#   sbatch --nodes=4 --ntasks=64 --time=12:00:00 dogear.sbatch --dir heat.job -jar heat.jar
#
# In a job array, each {task} in the arguments becomes the task's index:
#
#   sbatch --array=0-9 --ntasks=4 dogear.sbatch --dir heat-{task}.job -jar heat.jar {task}
#
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --open-mode=append

# The plain id of an array's last task also stands for the whole array.
job=$SLURM_JOB_ID
if [ -n "${SLURM_ARRAY_JOB_ID:-}" ]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  set -- "${@//\{task\}/$SLURM_ARRAY_TASK_ID}"
fi

# Dogear inherits this, so that a request for a checkpoint can't kill it as it starts.
trap '' USR1

# A shell handles signals only while it waits for a background command, and each one ends the wait.
dogear run "$@" <&0 &
supervisor=$!
trap 'signalled=true; kill -USR1 "$supervisor" 2>/dev/null' USR1
trap 'signalled=true; kill -TERM "$supervisor" 2>/dev/null' TERM HUP INT
trap 'signalled=true' USR2
signalled=true
while "$signalled"; do
  signalled=false
  wait "$supervisor"
  code=$?
done

# 75 means that the job has stopped at a checkpoint. The job is left alone if Slurm is already
# cancelling or requeuing it, in which case its state is no longer RUNNING.
if [ "$code" -eq 75 ] && scontrol show job "$job" | grep -q ' JobState=RUNNING '; then
  scontrol requeue "$job"
fi
exit "$code"
