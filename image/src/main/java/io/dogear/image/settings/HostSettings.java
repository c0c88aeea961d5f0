package io.dogear.image.settings;

import java.util.List;

/**
 * The settings that say where a job runs, and not what it computes. They are meant to differ after
 * a restart. A name that ends in {@code *} stands for all names that start so.
 */
final class HostSettings {
  /** Set by a batch system, an MPI launcher, a login or a terminal. */
  private static final List<String> VARIABLES =
      words(
          """
          SLURM_* SLURMD_* SRUN_* SBATCH_* SALLOC_* PBS_* LSB_* LSF_* LS_JOBPID SGE_* OAR_*
          FLUX_JOB_* FLUX_TASK_* FLUX_KVS_* FLUX_URI COBALT_JOB* COBALT_NODEFILE _CONDOR_* JOB_ID
          NSLOTS NHOSTS PE_HOSTFILE CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
          OMPI_* OPAL_* ORTE_* PRTE_* PMI_* PMIX_* HYDRA_* HYDI_* MPIR_* MPI_LOCAL* I_MPI_* DOGEAR_*
          HOSTNAME TMPDIR TMP SSH_* XDG_SESSION_* XDG_RUNTIME_DIR DBUS_* DISPLAY WAYLAND_DISPLAY
          KRB5CCNAME TERM TERM_PROGRAM* TERM_SESSION_ID COLORTERM LS_COLORS TMUX TMUX_PANE STY SHLVL
          OLDPWD _ JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
          """);

  /** Names that many libraries contain, so that finding one in the code shows nothing. */
  private static final List<String> COMMONPLACE =
      words(
          """
          PATH LD_LIBRARY_PATH CLASSPATH JAVA_HOME HOME HOST USER LOGNAME SHELL PWD MAIL XDG_* LANG
          LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES TZ COLUMNS
          """);

  private static final List<String> PROPERTIES =
      words(
          """
          java.io.tmpdir java.library.path java.util.concurrent.ForkJoinPool.common.parallelism
          jdk.virtualThreadScheduler.* com.sun.management.* http.proxy* https.proxy*
          http.nonProxyHosts dogear.*
          """);

  private HostSettings() {}

  static boolean isVariable(String name) {
    return matches(VARIABLES, name);
  }

  static boolean isCommonplaceVariable(String name) {
    return matches(COMMONPLACE, name);
  }

  static boolean isProperty(String name) {
    return matches(PROPERTIES, name);
  }

  private static boolean matches(List<String> patterns, String name) {
    for (String pattern : patterns) {
      if (pattern.endsWith("*")
          ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
          : name.equals(pattern)) {
        return true;
      }
    }
    return false;
  }

  private static List<String> words(String text) {
    return List.of(text.strip().replace('\n', ' ').split(" "));
  }
}
