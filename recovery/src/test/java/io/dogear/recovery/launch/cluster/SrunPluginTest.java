package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SrunPluginTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # library                 | links         | I_MPI_PMI_LIBRARY | MpiDefault  | asked for
          /o/libmpi.so.40           | ''            | ''                | none        | pmix
          /o/libmpi.so.40           | ''            | ''                | pmi2        | pmix
          /o/libmpi.so.40           | ''            | ''                | pmix_v3     |
          /o/libmpi_abi.so.1        | libopen-pal   | ''                | none        | pmix
          /m/libmpi.so.12           | ''            | ''                | pmix        | pmi2
          /m/libmpi.so.12           | ''            | ''                | pmi2        |
          /m/libmpi.so.12           | libpmix.so.2  | ''                | pmi2        | pmix
          /m/libmpi.so.12           | libpmi.so.0   | ''                | none        |
          /i/libmpi.so.12           | ''            | /lib/libpmi2.so   | none        | pmi2
          /i/libmpi.so.12           | ''            | /lib/libpmi.so    | none        |
          /i/libmpi.so.12           | ''            | /lib/libpmix.so   | pmix_v4     |
          /opt/cray/libmpi.so.12    | libpmi.so.0   | ''                | cray_shasta |
          /opt/cray/libmpi.so.12    | libpmi.so.0   | ''                | none        | cray_shasta
          ''                        | ''            | ''                | pmi2        |
          ''                        | ''            | ''                | none        | pmix
          """)
  void theSitesDefaultStaysIfTheLibraryCanUseIt(
      String library, String links, String client, String siteDefault, String expected) {
    Map<String, String> environment = Map.of("I_MPI_PMI_LIBRARY", client);

    assertThat(SrunPlugin.choose(Path.of(library), links, environment, siteDefault))
        .isEqualTo(expected);
  }

  @Test
  void anOpenMpiThatWasBuiltForPmi2KeepsIt(@TempDir Path lib) throws IOException {
    Files.createFile(Files.createDirectory(lib.resolve("openmpi")).resolve("mca_pmix_s2.so"));

    assertThat(SrunPlugin.choose(lib.resolve("libmpi.so.40"), "", Map.of(), "pmi2")).isNull();
  }
}
