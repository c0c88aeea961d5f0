package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hosts with different processors share the start-up cache in a user's home directory. */
@Tag("slow")
class PortableCacheTest {
  private static final String STORED_CODE = "AOT code entries";

  @TempDir Path home;

  @Test
  void aCacheThatIsMadeWithTheCommandsOptionsHoldsNoMachineCode() throws Exception {
    assertThat(makeCache()).contains("AOTCache creation is complete").doesNotContain(STORED_CODE);
    assertThat(makeCache("-XX:+AOTAdapterCaching")).contains(STORED_CODE);
  }

  private String makeCache(String... more) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.add(
        "@"
            + System.getProperty("dogear.root")
            + "/cli/src/main/resources/io/dogear/cli/process/command.options");
    command.addAll(List.of(more));
    command.add("-XX:AOTCacheOutput=" + home.resolve("command.aot"));
    command.addAll(List.of("-Xlog:aot+codecache*=info", "-version"));
    Process java = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = String.join("\n", java.inputReader().lines().toList());
    assertThat(java.waitFor()).as(said).isZero();
    return said;
  }
}
