package io.dogear.recovery.launch.cluster;

import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps a job's signals from its launcher.
 *
 * <p>A scheduler, or systemd as it stops a control group, sends SIGTERM to every process of a job.
 * An {@code mpirun} or its daemon would then kill the ranks before their checkpoint is written.
 * Those programs install handlers even for a signal that was ignored, but leave a blocked signal
 * blocked. SIGHUP stays open at the launcher, so that {@link SiteCommand#end} can end it.
 *
 * <p>Nothing shields {@code srun}, which asks the kernel for its blocked signals.
 *
 * @param prefix the words that run a command with the signals blocked; none if that can't be done
 */
record SignalShield(List<String> prefix) {
  static final SignalShield NONE = new SignalShield(List.of());

  private static final String PERL =
      """
      use POSIX;
      sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGINT, SIGTERM, SIGUSR1, SIGUSR2));
      exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n";
      """;

  private static final List<String> ENV = List.of("env", "--block-signal=INT,TERM,USR1,USR2");

  /** Uses {@code env}, or before coreutils 8.31 a Perl script in the attempt's directory. */
  static SignalShield create(Path directory) throws IOException {
    SignalShield env = new SignalShield(ENV);
    if (env.works()) {
      return env;
    }
    SignalShield perl = inPerl(directory);
    return perl.works() ? perl : NONE;
  }

  static SignalShield inPerl(Path directory) throws IOException {
    Path script = directory.resolve("shield.pl");
    PrivateFiles.create(script);
    return new SignalShield(List.of("perl", Files.writeString(script, PERL).toString()));
  }

  private boolean works() {
    try {
      return SiteCommand.output(around(List.of("true"))) != null;
    } catch (IOException notInstalled) {
      return false;
    }
  }

  /** The command that runs another behind the shield. */
  List<String> around(List<String> command) {
    return Stream.concat(prefix.stream(), command.stream()).toList();
  }

  /**
   * Has Open MPI start its daemons behind the shield too, since a scheduler starts them with no
   * signal blocked. MPICH's daemons ignore these signals by themselves.
   */
  void coverDaemons(Map<String, String> environment) {
    // Open MPI splits the command at spaces, and may hand it to a shell.
    if (!prefix.isEmpty() && prefix.stream().allMatch(word -> word.matches("[\\w/.,=+@-]+"))) {
      String words = String.join(" ", prefix);
      environment.putIfAbsent("OMPI_MCA_orte_launch_agent", words + " orted");
      environment.putIfAbsent("PRTE_MCA_prte_launch_agent", words + " prted");
    }
  }
}
