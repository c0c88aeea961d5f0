package io.dogear.messaging.transport.foreign;

import static io.dogear.messaging.transport.foreign.MpiFamily.MPICH;
import static io.dogear.messaging.transport.foreign.MpiFamily.OPEN_MPI;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibrarySearchTest {
  @TempDir Path home;

  private Path install(String file) throws IOException {
    Path path = home.resolve(file);
    Files.createDirectories(path.getParent());
    return Files.createFile(path).toRealPath();
  }

  @ParameterizedTest
  @CsvSource({
    "lib64/libmpi.so.40",
    "lib/libmpi.so.12",
    "lib/release/libmpi.so.12",
    "lib/libmpi.so.0",
    "lib/libmpi_abi.so.1"
  })
  void theMpiOnThePathIsFoundWhicheverFamilyIsLikely(String file) throws IOException {
    install("bin/mpirun");
    Path library = install(file);
    LibrarySearch search = new LibrarySearch(Map.of("PATH", home + "/bin"));

    assertThat(search.forTask(OPEN_MPI)).isEqualTo(library);
    assertThat(search.forTask(MPICH)).isEqualTo(library);
  }

  @ParameterizedTest
  @CsvSource({"CRAY_MPICH_DIR, lib-abi-mpich/libmpi.so.12", "I_MPI_ROOT, lib/libmpi.so.12"})
  void aModulesMpiComesBeforeTheSystems(String variable, String file) throws IOException {
    Path library = install(file);
    LibrarySearch search = new LibrarySearch(Map.of("PATH", "/usr/bin", variable, "" + home));

    assertThat(search.forTask(OPEN_MPI).toRealPath()).isEqualTo(library);
  }

  @Test
  void aDaemonsTaskGetsNoLibraryOfTheOtherFamily() throws IOException {
    install("other/bin/mpirun");
    install("other/lib/libmpi.so.40");
    Path own = install("own/lib/libmpi.so.12");
    LibrarySearch search = new LibrarySearch(Map.of("PATH", home + "/other/bin"));

    assertThat(search.candidates(List.of(own.getParent().getParent()), List.of(MPICH)))
        .startsWith(own.toString())
        .noneMatch(library -> library.endsWith(".40"));
  }
}
