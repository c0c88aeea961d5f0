# shellcheck shell=sh
# Runs one LinkProbe under a cluster launcher. The argument names the file, beside this script, that
# the probe makes if it meets its peer. HostProbe writes the settings.
# shellcheck source=/dev/null
. "${0%.sh}.settings"
export DOGEAR_MPI_LIBRARY="${mpi_library?}"
eval "exec ${jvm_command:?}" '"${0%/*}/$1"'
