package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.GroupComparison;
import io.dogear.messaging.comm.RankGroup;
import org.jspecify.annotations.Nullable;

/** An ordered set of ranks. */
public final class Group implements Freeable {
  private @Nullable RankGroup members;

  Group() {}

  Group(@Nullable RankGroup members) {
    this.members = members;
  }

  /** The number of members. */
  public int getSize() {
    return members(OpenMpi.getSize).size();
  }

  /** The number of members. */
  public int Size() {
    return members(MpiJava.Size).size();
  }

  /** This rank's number in the group, or {@link MPI#UNDEFINED}. */
  public int getRank() {
    return members(OpenMpi.getRank).rankOf(Session.worldRank());
  }

  /** This rank's number in the group, or {@link MPI#UNDEFINED}. */
  public int Rank() {
    return members(MpiJava.Rank).rankOf(Session.worldRank());
  }

  /** The numbers that these ranks of one group have in another, or {@link MPI#UNDEFINED}. */
  public static int[] translateRanks(Group from, int[] ranks, Group to) {
    return Errors.guard(
        OpenMpi.translateRanks, null, () -> membersOf(from).translate(ranks, membersOf(to)));
  }

  /** The numbers that these ranks of one group have in another, or {@link MPI#UNDEFINED}. */
  public static int[] Translate_ranks(Group from, int[] ranks, Group to) {
    return Errors.guard(
        MpiJava.Translate_ranks, null, () -> membersOf(from).translate(ranks, membersOf(to)));
  }

  /** How alike two groups are: {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int compare(Group first, Group second) {
    return code(first.members(OpenMpi.compare).compare(second.members(OpenMpi.compare)));
  }

  /** How alike two groups are: {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int Compare(Group first, Group second) {
    return code(first.members(MpiJava.Compare).compare(second.members(MpiJava.Compare)));
  }

  /** A group of the first group's members, followed by the rest of the second's. */
  public static Group union(Group first, Group second) {
    return new Group(first.members(OpenMpi.union).union(second.members(OpenMpi.union)));
  }

  /** A group of the first group's members, followed by the rest of the second's. */
  public static Group Union(Group first, Group second) {
    return new Group(first.members(MpiJava.Union).union(second.members(MpiJava.Union)));
  }

  /** A group of the first group's members that are also in the second. */
  public static Group intersection(Group first, Group second) {
    return new Group(
        first.members(OpenMpi.intersection).intersection(second.members(OpenMpi.intersection)));
  }

  /** A group of the first group's members that are also in the second. */
  public static Group Intersection(Group first, Group second) {
    return new Group(
        first.members(MpiJava.Intersection).intersection(second.members(MpiJava.Intersection)));
  }

  /** A group of the first group's members that are not in the second. */
  public static Group difference(Group first, Group second) {
    return new Group(
        first.members(OpenMpi.difference).difference(second.members(OpenMpi.difference)));
  }

  /** A group of the first group's members that are not in the second. */
  public static Group Difference(Group first, Group second) {
    return new Group(
        first.members(MpiJava.Difference).difference(second.members(MpiJava.Difference)));
  }

  /** A group of the members with these ranks, in this order. */
  public Group incl(int[] ranks) {
    return Errors.guard(OpenMpi.incl, null, () -> new Group(membersOf(this).include(ranks)));
  }

  /** A group of the members with these ranks, in this order. */
  public Group Incl(int[] ranks) {
    return Errors.guard(MpiJava.Incl, null, () -> new Group(membersOf(this).include(ranks)));
  }

  /** A group of all members but those with these ranks. */
  public Group excl(int[] ranks) {
    return Errors.guard(OpenMpi.excl, null, () -> new Group(membersOf(this).exclude(ranks)));
  }

  /** A group of all members but those with these ranks. */
  public Group Excl(int[] ranks) {
    return Errors.guard(MpiJava.Excl, null, () -> new Group(membersOf(this).exclude(ranks)));
  }

  /** A group of the members in these ranges, each a first rank, a last rank and a stride. */
  public Group rangeIncl(int[][] ranges) {
    return Errors.guard(
        OpenMpi.rangeIncl, null, () -> new Group(membersOf(this).includeRanges(ranges)));
  }

  /** A group of the members in these ranges, each a first rank, a last rank and a stride. */
  public Group Range_incl(int[][] ranges) {
    return Errors.guard(
        MpiJava.Range_incl, null, () -> new Group(membersOf(this).includeRanges(ranges)));
  }

  /** A group of the members outside these ranges, each a first rank, a last rank and a stride. */
  public Group rangeExcl(int[][] ranges) {
    return Errors.guard(
        OpenMpi.rangeExcl, null, () -> new Group(membersOf(this).excludeRanges(ranges)));
  }

  /** A group of the members outside these ranges, each a first rank, a last rank and a stride. */
  public Group Range_excl(int[][] ranges) {
    return Errors.guard(
        MpiJava.Range_excl, null, () -> new Group(membersOf(this).excludeRanges(ranges)));
  }

  /** Whether this is {@link MPI#GROUP_NULL} or was freed. */
  public boolean isNull() {
    return members == null;
  }

  /** Makes this the null group. {@link MPI#GROUP_EMPTY} is left as it is. */
  @Override
  public void free() {
    if (this != MPI.GROUP_EMPTY) {
      members = null;
    }
  }

  /** Does nothing. It is public because programs for mpiJava call it to free the handle. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  static RankGroup membersOf(@Nullable Group group) {
    if (group == null || group.members == null) {
      throw new MpiErrorException(ErrorClass.GROUP, "the group is null or was freed");
    }
    return group.members;
  }

  private RankGroup members(MpiMethod method) {
    return Errors.guard(method, null, () -> membersOf(this));
  }

  static int code(GroupComparison likeness) {
    return switch (likeness) {
      case IDENTICAL -> MPI.IDENT;
      case CONGRUENT -> MPI.CONGRUENT;
      case SIMILAR -> MPI.SIMILAR;
      case UNEQUAL -> MPI.UNEQUAL;
    };
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(members, "members");
  }

  void loadRecord(RecordReader in) {
    members = in.readNullable(RankGroup.class);
  }
}
