# shellcheck shell=sh
# Runs a short command on one host under a cluster launcher. HostTasks writes the settings.
# shellcheck source=/dev/null
. "${0%.sh}.settings"
export DOGEAR_MPI_LIBRARY="${mpi_library?}"
eval "exec ${task_command:?}"
