package io.dogear.messaging.comm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.messaging.MpiErrorException;
import org.junit.jupiter.api.Test;

class TopologyTest {
  private static int[] filled(int nodes, int... dims) {
    Dimensions.fillEvenly(nodes, dims);
    return dims;
  }

  @Test
  void dimensionsAreAsEvenAsTheyCanBe() {
    assertThat(filled(6, 0, 0)).containsExactly(3, 2);
    assertThat(filled(7, 0, 0)).containsExactly(7, 1);
    assertThat(filled(6, 0, 3, 0)).containsExactly(2, 3, 1);
    assertThat(filled(72, 0, 0)).containsExactly(9, 8);
    assertThat(filled(1024, 0, 0, 0)).containsExactly(16, 8, 8);
    assertThat(filled(1, 0, 0)).containsExactly(1, 1);
    assertThat(filled(Integer.MAX_VALUE, 0, 0)).containsExactly(Integer.MAX_VALUE, 1);
  }

  @Test
  void greedyDimensionsGiveEachPrimeToTheShortestLength() {
    int[] plane = {0, 0};
    int[] slab = {0, 2, 0};
    Dimensions.fillGreedily(72, plane);
    Dimensions.fillGreedily(480, slab);

    assertThat(plane).containsExactly(12, 6);
    assertThat(slab).containsExactly(20, 2, 12);
  }

  @Test
  void dimensionsThatCannotBeMetAreRefused() {
    assertThatThrownBy(() -> filled(7, 0, 3, 0))
        .hasMessage("7 ranks cannot fill a grid of [0, 3, 0]");
    assertThatThrownBy(() -> filled(8, 2, 2)).isInstanceOf(MpiErrorException.class);
    assertThatThrownBy(() -> filled(0, 0)).isInstanceOf(MpiErrorException.class);
  }

  @Test
  void aGridIsRowMajorAndWrapsOnlyWherePeriodic() {
    CartesianTopology grid = new CartesianTopology(new int[] {2, 3}, new boolean[] {false, true});
    assertThat(grid.coordinates(5)).containsExactly(1, 2);
    assertThat(grid.rank(new int[] {1, -4})).isEqualTo(5);
    assertThat(grid.destinations(5)).containsExactly(2, RankGroup.PROC_NULL, 4, 3);
    assertThatThrownBy(() -> grid.rank(new int[] {2, 0})).hasMessageContaining("outside the grid");
    assertThatThrownBy(() -> grid.map(Communicator.world(0, 5)))
        .hasMessageContaining("needs 6 ranks");
  }

  @Test
  void aGraphListsEachNodesNeighbours() {
    GraphTopology graph = new GraphTopology(new int[] {2, 3, 4, 6}, new int[] {1, 3, 0, 3, 0, 2});
    assertThat(graph.destinations(0)).containsExactly(1, 3);
    assertThat(graph.sources(3)).containsExactly(0, 2);
    assertThatThrownBy(() -> new GraphTopology(new int[] {1}, new int[] {1}))
        .hasMessageContaining("no rank 1");
  }
}
