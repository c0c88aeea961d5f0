package io.dogear.messaging.transport.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadLevelTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Open MPI v4.1.4, package: Debian |         | true
          Open MPI v4.1.6rc2, package:     | ucx     | true
          Open MPI v5.0.3, package:        | ^ob1    | true
          Open MPI v3.1.6, package:        | ob1,ucx | true
          Open MPI v4.1.4, package:        | ob1     | false
          Open MPI v4.1.4, package:        | ^ucx    | false
          Open MPI v4.1.7a1, package:      |         | true
          Open MPI v4.1.7, package:        |         | false
          Open MPI v4.1.9a1, package:      |         | false
          Open MPI v5.0.11, package:       |         | false
          MPICH Version: 4.0.2             |         | false
          """)
  void onlyAnOldOpenMpiThatMayUseUcxIsAskedForThreadMultiple(
      String version, String pml, boolean expected) {
    assertThat(MpiLibrary.ignoresSerializedOnUcx(version, pml)).isEqualTo(expected);
  }
}
