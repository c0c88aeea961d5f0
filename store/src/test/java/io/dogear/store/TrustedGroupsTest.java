package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TrustedGroupsTest {
  private final TrustedGroups onCluster = new TrustedGroups(Set.of(100, 1000, 2000), "me", false);
  private final TrustedGroups inPod = new TrustedGroups(Set.of(100), "me", true);

  @Test
  void aVolumesGroupIsTheProcesssOwnAndHasNoNameOutsideAPod() {
    assertThat(onCluster.isVolumes(2000, "2000")).isTrue();
    assertThat(onCluster.isVolumes(3000, "3000")).isFalse();
    assertThat(onCluster.isVolumes(100, "users")).isFalse();
    assertThat(inPod.isVolumes(100, "users")).isTrue();
    assertThat(inPod.isVolumes(50, "staff")).isFalse();
  }

  @Test
  void aPrivateGroupHasTheUsersNameAndNobodyElse() {
    assertThat(onCluster.isPrivate(1000, "me", List.of("me:x:1000:", "us:x:9:me,you"))).isTrue();
    assertThat(onCluster.isPrivate(1000, "me", List.of("me:x:1000:you,me"))).isFalse();
    assertThat(onCluster.isPrivate(100, "users", List.of("users:x:100:"))).isFalse();
  }
}
