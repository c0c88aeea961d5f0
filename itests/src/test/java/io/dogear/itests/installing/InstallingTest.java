package io.dogear.itests.installing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Does what docs/installing.md says, as a new user who is not root. It needs a packaged build. */
@Tag("cluster")
class InstallingTest {
  private static final Path ROOT = Path.of(System.getProperty("dogear.root"));
  private static final String VERSION = System.getProperty("dogear.version");
  private static final boolean PRIVILEGED = new UnixSystem().getUid() == 0;
  private static final String NOBODY = "65534";

  @TempDir Path home;

  @Test
  void theDemoRunsFromTheArchiveThroughALinkAndInAPathWithSpaces() throws IOException {
    prepare("cp \"$CHECKOUT/dist/target/dogear-$VERSION.tar.gz\" .");

    Result demo =
        asUser(
            """
            mkdir 'my tools' bin work
            tar -xzf dogear-*.tar.gz -C 'my tools'
            ln -s "$HOME/my tools"/dogear-*/bin/dogear bin/
            cd work
            ~/bin/dogear --version
            ~/bin/dogear demo
            while compgen -G ~/.cache/dogear/'lock-*' >/dev/null; do sleep 0.2; done
            """);

    assertThat(demo.out()).contains("dogear " + VERSION, "bit for bit");
    assertThat(home.resolve("work")).isEmptyDirectory();
  }

  @Test
  void aCloneRunsTheDemoAndInstallsWhatAnotherProjectTestsWith() throws IOException {
    // A repository of the files as they are now, committed or not.
    prepare(
        """
        mkdir origin
        tar -C "$CHECKOUT" --exclude=.git --exclude=target -cf - . | tar -C origin -xf -
        cp -R origin/itests/src/test/projects/consumer .
        """);

    Result demo =
        asUser(
            """
            git -C origin init -q
            git -C origin add -A
            git -C origin -c user.name=test -c user.email=test@localhost commit -qm 'As it is'
            git clone -q "file://$HOME/origin" 'the clone'
            DOGEAR_CACHE=off 'the clone/bin/dogear' demo
            """);
    assertThat(demo.out()).contains("bit for bit");

    Result tests =
        asUser(
            """
            mvn -q -B -f 'the clone/pom.xml' -pl testkit -am install -Dmaven.test.skip \\
              -Dmaven.javadoc.skip -Dmaven.source.skip -Dspotless.check.skip -Dchecks.main=-g
            rm -rf origin 'the clone'
            mkdir scratch
            mvn -B -f consumer/pom.xml test "-Ddogear.version=$VERSION" "-Djava.io.tmpdir=$HOME/scratch"
            """);
    assertThat(tests.out()).contains("Tests run: 2, Failures: 0, Errors: 0, Skipped: 0");
    assertThat(home.resolve("scratch")).isDirectoryNotContaining("glob:**/dogear-*");
  }

  @Test
  void theLibrariesHaveSourcesAndJavadoc() throws IOException {
    for (String module : List.of("datatype", "messaging", "mpj", "ckpt", "cli", "testkit")) {
      String base = ROOT.resolve(module + "/target/dogear-" + module + "-" + VERSION).toString();
      try (ZipFile sources = new ZipFile(base + "-sources.jar");
          ZipFile javadoc = new ZipFile(base + "-javadoc.jar")) {
        assertThat(sources.stream()).anyMatch(entry -> entry.getName().endsWith(".java"));
        assertThat(javadoc.getEntry("allclasses-index.html")).as(module).isNotNull();
      }
    }
  }

  private void prepare(String script) throws IOException {
    shell(List.of(), script + (PRIVILEGED ? "\nchown -R " + NOBODY + ":" + NOBODY + " ." : ""));
  }

  private Result asUser(String script) throws IOException {
    List<String> demotion =
        List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    return shell(PRIVILEGED ? demotion : List.of(), "[ \"$(id -u)\" != 0 ]\n" + script);
  }

  private Result shell(List<String> prefix, String script) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(List.of("bash", "-euo", "pipefail", "-c", script));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("(XDG|MAVEN|DOGEAR|GIT)_.*"));
    builder.environment().put("HOME", home.toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Duser.home=" + home);
    builder.environment().put("CHECKOUT", ROOT.toString());
    builder.environment().put("VERSION", VERSION);
    try (Job job = new Job(home, 0, List.of()).within(Duration.ofMinutes(15))) {
      return Harness.launch(job, builder).input("").awaitExit().expect(0);
    }
  }
}
