package io.dogear.files.linking;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatelessLibrariesTest {
  @ParameterizedTest
  @CsvSource({
    "/usr/lib/libfftw3.so.3.6.10, fftw3",
    "fftw3, fftw3",
    "/tmp/liblz4-java-8812345.so, lz4-java",
    "/tmp/libnetlibblasjni.so8123456789.tmp, netlibblasjni",
    "/tmp/sqlite-3.47.1.0-5e1c-libsqlitejdbc.so, sqlitejdbc",
    "libgfortran-5.so, gfortran",
    "libmy.solver.so, my.solver",
    "calibrate.so, calibrate"
  })
  void aShortNameHasNoVersionAndNoRandomPart(String file, String name) {
    assertThat(StatelessLibraries.shortName(file)).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource({
    "libm.so.6, erf, true",
    "libm.so.6, fesetround, false",
    "libc.so.6, strlen, true",
    "libc.so.6, drand48, false",
    "libc.so.6, malloc, false",
    "libblas.so.3, dgemm_, true",
    "libopenblasp-r0.3.21.so, cblas_ddot, true",
    "libopenblas.so.0, openblas_set_num_threads, false",
    "liblapacke.so.3, LAPACKE_dsyev, true",
    "liblapack.so.3, dlacon_, false",
    "libmkl_rt.so.2, vslNewStream, false",
    "libmkl_rt.so.2, DftiCreateDescriptor, false",
    "libmkl_rt.so.2, pardiso, false",
    "libblis.so.4, dgemm_, true",
    "libsatlas.so.3, dgemm_, true",
    "libflamelet.so, step_, false",
    "libatlas_ocean.so, init, false",
    "libblister.so, seed, false",
    "libarpack.so.2, dsaupd_, false"
  })
  void onlyFunctionsWithoutStateAreKnown(String library, String function, boolean known) {
    assertThat(StatelessLibraries.isKnownFunction(library, function)).isEqualTo(known);
  }
}
