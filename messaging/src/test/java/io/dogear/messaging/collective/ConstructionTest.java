package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.messaging.MessageContext;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.DistGraphTopology;
import io.dogear.messaging.comm.GraphTopology;
import io.dogear.messaging.comm.GroupComparison;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.Engine;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConstructionTest {
  /** Joins the first {@code low} ranks, in reverse order, with the rest. */
  static Communicator[] intercomm(SimulatedJob job, int low) {
    job.use(
        job.construct(
            (e, c) ->
                Constructions.split(e, c, e.rank() < low ? 0 : 1, e.rank() < low ? -e.rank() : 0)));
    return job.construct(
        (e, c) ->
            Constructions.intercomm(
                e,
                c,
                c.size() - 1,
                Communicator.world(e.rank(), job.size),
                e.rank() < low ? job.size - 1 : 0,
                5));
  }

  private static int[] members(Communicator comm) {
    return comm.group().members();
  }

  @Test
  void splitOrdersByKeyThenRankAndEachColourHasItsOwnContext() {
    for (int size = 1; size <= 17; size++) {
      SimulatedJob job = new SimulatedJob(size, size, Tuning.BY_SIZE);
      int[] colours = job.random.ints(size, RankGroup.UNDEFINED, 3).toArray();
      int[] keys = job.random.ints(size, -2, 2).toArray();
      Communicator[] made =
          job.construct((e, c) -> Constructions.split(e, c, colours[e.rank()], keys[e.rank()]));
      for (int a = 0; a < size; a++) {
        assertThat(made[a] == null).isEqualTo(colours[a] == RankGroup.UNDEFINED);
        for (int b = 0; b < size && made[a] != null; b++) {
          boolean together = colours[a] == colours[b];
          assertThat(made[b] != null && made[a].context().equals(made[b].context()))
              .isEqualTo(together);
          assertThat(made[a].group().rankOf(b))
              .isEqualTo(together ? made[b].rank() : RankGroup.UNDEFINED);
          if (together && a < b) {
            assertThat(made[a].rank() < made[b].rank()).isEqualTo(keys[a] <= keys[b]);
          }
        }
      }
    }
  }

  @Test
  void everyConstructionGivesAFreshContextThatIsTheSameOnAllRanksAndInEveryRun() {
    RankGroup reversed = RankGroup.of(3, 2, 1, 0);
    int[] none = {};
    List<BiFunction<Engine, Communicator, Construction>> ways =
        List.of(
            Constructions::dup,
            (e, c) -> Constructions.split(e, c, 0, 0),
            (e, c) -> Constructions.create(e, c, reversed),
            (e, c) -> Constructions.createGroup(e, c, reversed, 1),
            (e, c) ->
                Constructions.cartesian(e, c, new CartesianTopology(new int[] {4}, new boolean[1])),
            (e, c) -> Constructions.graph(e, c, new GraphTopology(new int[4], none)),
            (e, c) -> Constructions.adjacentGraph(e, c, none, null, none, null),
            (e, c) -> Constructions.distributedGraph(e, c, none, none, none, null));
    Set<MessageContext> contexts =
        new HashSet<>(Set.of(ReservedContext.WORLD.context(), ReservedContext.SELF.context()));
    for (int run = 0; run < 5; run++) {
      SimulatedJob job = new SimulatedJob(4, run, Tuning.BY_SIZE);
      for (int i = 0; i < 2 * ways.size(); i++) {
        for (Communicator made : job.construct(ways.get(i / 2))) {
          contexts.add(made.context());
        }
      }
    }
    assertThat(contexts).hasSize(2 + 2 * ways.size()).noneMatch(MessageContext::isCollective);
  }

  @Test
  void onlyTheMembersTakePartInCreateGroup() {
    SimulatedJob job = new SimulatedJob(4, 1, Tuning.BY_SIZE);
    job.comms[0] = null;
    Communicator[] made =
        job.construct((e, c) -> Constructions.createGroup(e, c, RankGroup.of(3, 1), 0));
    assertThat(made[2]).isNull();
    assertThat(made[1].rank()).isEqualTo(1);
    assertThat(made[3].compare(made[1])).isEqualTo(GroupComparison.IDENTICAL);
  }

  @Test
  void theRanksOfAHostAreOrderedByKey() {
    int[] hosts = {RankGroup.UNDEFINED, 1, 2, 1};
    Communicator[] made =
        new SimulatedJob(4, 1, Tuning.BY_SIZE)
            .construct((e, c) -> Constructions.splitByHost(e, c, hosts[e.rank()], -e.rank()));
    assertThat(made[0]).isNull();
    assertThat(members(made[1])).containsExactly(3, 1);
    assertThat(members(made[2])).containsExactly(2);
  }

  @Test
  void anIntercommunicatorCanBeCopiedSplitNarrowedAndMerged() {
    for (int seed = 0; seed < 10; seed++) {
      SimulatedJob job = new SimulatedJob(5, seed, Tuning.BY_SIZE);
      job.use(intercomm(job, 2));
      assertThat(job.comms[4].peers().members()).containsExactly(1, 0);
      assertThat(job.construct(Constructions::dup)[0].compare(job.comms[0]))
          .isEqualTo(GroupComparison.CONGRUENT);
      assertThat(job.construct((e, c) -> Constructions.merge(e, c, e.rank() < 2)))
          .allSatisfy(merged -> assertThat(members(merged)).containsExactly(2, 3, 4, 1, 0));

      Communicator[] split =
          job.construct((e, c) -> Constructions.split(e, c, e.rank() % 3, -e.rank()));
      assertThat(split[2]).isNull();
      assertThat(split[0].peers().members()).containsExactly(3);
      assertThat(split[0].context()).isEqualTo(split[3].context()).isNotEqualTo(split[1].context());

      Communicator[] narrowed =
          job.construct(
              (e, c) ->
                  Constructions.create(e, c, e.rank() < 2 ? RankGroup.of(0) : RankGroup.of(4, 2)));
      assertThat(narrowed[1]).isNull();
      assertThat(narrowed[0].peers().members()).containsExactly(4, 2);
    }
  }

  @Test
  void intercommunicatorsBetweenSingleRanksEachHaveTheirOwnContext() {
    SimulatedJob job = new SimulatedJob(4, 1, Tuning.BY_SIZE);
    Communicator[] selves =
        IntStream.range(0, 4).mapToObj(Communicator::self).toArray(Communicator[]::new);
    Set<MessageContext> contexts = new HashSet<>();
    // Rank 0 is new when rank 1 has met one rank, and has met one when rank 3 is new.
    for (int[] pair : new int[][] {{1, 2}, {0, 1}, {0, 3}}) {
      Arrays.fill(job.comms, null);
      for (int rank : pair) {
        job.comms[rank] = selves[rank];
      }
      Communicator[] made =
          job.construct(
              (e, c) ->
                  Constructions.intercomm(
                      e, c, 0, Communicator.world(e.rank(), 4), pair[0] + pair[1] - e.rank(), 5));
      assertThat(made[pair[0]].context()).isEqualTo(made[pair[1]].context());
      contexts.add(made[pair[0]].context());
      for (int rank : pair) {
        selves[rank] = job.comms[rank];
      }
    }
    assertThat(contexts).hasSize(3);
  }

  @Test
  void aGridLeavesOutSpareRanksAndSplitsIntoSubgrids() {
    SimulatedJob job = new SimulatedJob(13, 1, Tuning.BY_SIZE);
    CartesianTopology grid =
        new CartesianTopology(new int[] {2, 3, 2}, new boolean[] {false, false, true});
    job.use(job.construct((e, c) -> Constructions.cartesian(e, c, grid)));
    assertThat(job.comms[12]).isNull();
    Communicator plane =
        job.construct((e, c) -> Constructions.subgrid(e, c, new boolean[] {true, false, true}))[9];
    assertThat(members(plane)).containsExactly(2, 3, 8, 9);
    assertThat(((CartesianTopology) plane.topology()).periods()).containsExactly(false, true);
    assertThat(members(job.construct((e, c) -> Constructions.subgrid(e, c, new boolean[3]))[5]))
        .containsExactly(5);
  }

  @Test
  void edgesNamedByAThirdRankReachBothEnds() {
    for (int seed = 0; seed < 10; seed++) {
      SimulatedJob job = new SimulatedJob(3, seed, Tuning.BY_SIZE);
      int[] none = {};
      job.use(
          job.construct(
              (e, c) ->
                  e.rank() == 2
                      ? Constructions.distributedGraph(
                          e,
                          c,
                          new int[] {0, 1},
                          new int[] {2, 1},
                          new int[] {1, 1, 1},
                          new int[] {5, 6, 7})
                      : Constructions.distributedGraph(e, c, none, none, none, none)));
      DistGraphTopology graph = (DistGraphTopology) job.comms[1].topology();
      assertThat(graph.sources(1)).containsExactly(0, 0, 1);
      assertThat(graph.sourceWeights()).containsExactly(5, 6, 7);
      assertThat(graph.destinationWeights()).containsExactly(7);
      int[] got = new int[3];
      job.collective(
          CollectiveKind.NEIGHBOR_ALLTOALL,
          rank -> 0,
          null,
          (rank, call) -> {
            call.send()
                .set(new int[] {10 * rank + 1, 10 * rank + 2}, 0, 1, BufferLayout.PLAIN.type);
            call.receive().set(rank == 1 ? got : null, 0, 1, BufferLayout.PLAIN.type);
          });
      assertThat(got).containsExactly(1, 2, 11);
    }
  }
}
