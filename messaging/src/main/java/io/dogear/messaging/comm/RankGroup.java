package io.dogear.messaging.comm;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, ordered set of world ranks. Evenly spaced members, which the world and the rows and
 * columns of a grid have, take constant memory.
 */
public final class RankGroup implements Stateful {
  /** The rank of a process that is not a member. */
  public static final int UNDEFINED = -1;

  /** The rank of no process: communication with it does nothing. */
  public static final int PROC_NULL = -3;

  /** What the root of a collective on an intercommunicator passes as the root. */
  public static final int ROOT = -4;

  private int size;
  private int first;
  private int stride = 1;
  private int @Nullable [] irregular;

  RankGroup() {}

  public static RankGroup empty() {
    return new RankGroup();
  }

  /** World ranks 0 to {@code size - 1}. */
  public static RankGroup range(int size) {
    RankGroup group = new RankGroup();
    group.size = size;
    return group;
  }

  /** These distinct world ranks, in this order. */
  public static RankGroup of(int... worldRanks) {
    RankGroup group = range(worldRanks.length);
    group.first = worldRanks.length > 0 ? worldRanks[0] : 0;
    group.stride = worldRanks.length > 1 ? worldRanks[1] - worldRanks[0] : 1;
    if (!Arrays.equals(group.members(), worldRanks)) {
      group.irregular = worldRanks.clone();
    }
    return group;
  }

  public int size() {
    return size;
  }

  public int worldRank(int rank) {
    checkRank(rank, size);
    return irregular == null ? first + rank * stride : irregular[rank];
  }

  /** A process's rank in this group, or {@link #UNDEFINED}. */
  public int rankOf(int worldRank) {
    if (irregular == null) {
      int rank = (worldRank - first) / stride;
      return rank >= 0 && rank < size && worldRank(rank) == worldRank ? rank : UNDEFINED;
    }
    for (int rank = 0; rank < size; rank++) {
      if (irregular[rank] == worldRank) {
        return rank;
      }
    }
    return UNDEFINED;
  }

  /** The members' world ranks, in a new array. */
  public int[] members() {
    int[] members = new int[size];
    for (int rank = 0; rank < size; rank++) {
      members[rank] = worldRank(rank);
    }
    return members;
  }

  /** The members with these ranks, in this order. */
  public RankGroup include(int[] ranks) {
    distinct(ranks);
    return of(Arrays.stream(ranks).map(this::worldRank).toArray());
  }

  public RankGroup exclude(int[] ranks) {
    BitSet kept = distinct(ranks);
    kept.flip(0, size);
    return include(kept.stream().toArray());
  }

  /** The members in these ranges, each a first rank, a last rank and a stride. */
  public RankGroup includeRanges(int[][] ranges) {
    return include(expand(ranges));
  }

  /** The members outside these ranges. */
  public RankGroup excludeRanges(int[][] ranges) {
    return exclude(expand(ranges));
  }

  /** These members, then those of the other group that are not among them. */
  public RankGroup union(RankGroup other) {
    int[] added = other.difference(this).members();
    return of(IntStream.concat(Arrays.stream(members()), Arrays.stream(added)).toArray());
  }

  public RankGroup intersection(RankGroup other) {
    return of(Arrays.stream(members()).filter(other.asSet()::get).toArray());
  }

  public RankGroup difference(RankGroup other) {
    BitSet dropped = other.asSet();
    return of(Arrays.stream(members()).filter(member -> !dropped.get(member)).toArray());
  }

  /** The ranks that these members have in another group. */
  public int[] translate(int[] ranks, RankGroup other) {
    Map<Integer, Integer> theirs = new HashMap<>();
    for (int rank = 0; rank < other.size; rank++) {
      theirs.put(other.worldRank(rank), rank);
    }
    return Arrays.stream(ranks)
        .map(rank -> rank == PROC_NULL ? rank : theirs.getOrDefault(worldRank(rank), UNDEFINED))
        .toArray();
  }

  /** How alike the groups are; never {@link GroupComparison#CONGRUENT}. */
  public GroupComparison compare(RankGroup other) {
    if (Arrays.equals(members(), other.members())) {
      return GroupComparison.IDENTICAL;
    }
    return asSet().equals(other.asSet()) ? GroupComparison.SIMILAR : GroupComparison.UNEQUAL;
  }

  /** Refuses a rank that a group of this size does not have. */
  public static void checkRank(int rank, int size) {
    if (rank < 0 || rank >= size) {
      throw new MpiErrorException(
          ErrorClass.RANK, "there is no rank " + rank + " in a group of " + size);
    }
  }

  private BitSet asSet() {
    BitSet set = new BitSet();
    Arrays.stream(members()).forEach(set::set);
    return set;
  }

  private BitSet distinct(int[] ranks) {
    BitSet seen = new BitSet();
    for (int rank : ranks) {
      checkRank(rank, size);
      if (seen.get(rank)) {
        throw new MpiErrorException(ErrorClass.RANK, "rank " + rank + " is listed twice");
      }
      seen.set(rank);
    }
    return seen;
  }

  private int[] expand(int[][] ranges) {
    IntStream.Builder ranks = IntStream.builder();
    for (int[] range : ranges) {
      if (range.length != 3 || range[2] == 0 || ((long) range[1] - range[0]) * range[2] < 0) {
        throw new MpiErrorException(
            ErrorClass.ARG,
            "a range must be a first rank, a last rank, and a stride that leads from the first towards the last, not "
                + Arrays.toString(range));
      }
      long steps = ((long) range[1] - range[0]) / range[2];
      for (int step = 0; step <= steps; step++) {
        int rank = range[0] + step * range[2];
        checkRank(rank, size);
        ranks.add(rank);
      }
    }
    return ranks.build().toArray();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(size);
    out.writeInt(first);
    out.writeInt(stride);
    out.writeInts(irregular == null ? new int[0] : irregular);
  }

  @Override
  public void loadRecord(RecordReader in) {
    size = in.readInt();
    first = in.readInt();
    stride = in.readInt();
    int[] listed = in.readInts();
    if (size < 0 || stride == 0 || (listed.length != 0 && listed.length != size)) {
      throw in.malformed("a group's size and members disagree");
    }
    irregular = listed.length == 0 ? null : listed;
  }
}
