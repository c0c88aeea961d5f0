package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.RanksByHost;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A reduce in ceil(lg p) rounds of n bytes. Each operation of the fixed expression is carried out
 * by one of the ranks whose data is in it. Those ranks are chosen by Fitch's method of parsimony,
 * so that as few vectors as possible cross between hosts.
 */
final class TreeReduce {
  /** A part of the expression, and the rank that works out its value. */
  private record Operand(int from, int to, int worker) {}

  private final ScheduleBuilder plan;
  private final PowerOfTwoFold fold;
  private final RanksByHost hosts;
  private @Nullable BufferSlice room;

  private TreeReduce(ScheduleBuilder plan, @Nullable BufferSlice room) {
    this.plan = plan;
    this.room = room;
    fold = new PowerOfTwoFold(plan, 0);
    hosts = plan.hosts();
  }

  /** Appends the reduce. Only the root needs an {@code output}, and no other rank's is written. */
  static void append(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    TreeReduce steps = new TreeReduce(plan, plan.rank() == root ? output : null);
    BufferSlice result = steps.bring(steps.operand(0, plan.size(), root), root, input);
    if (plan.rank() == root) {
      plan.copy(result, output);
    }
  }

  /** Works out an operand that has this rank in it, and returns where its user then has it. */
  private BufferSlice bring(Operand whole, int user, BufferSlice input) {
    BufferSlice value = input;
    boolean works = whole.worker == plan.rank();
    if (whole.to - whole.from > 1) {
      int middle = fold.middle(whole.from, whole.to);
      Operand left = operand(whole.from, middle, whole.worker);
      Operand right = operand(middle, whole.to, whole.worker);
      value = bring(plan.rank() < middle ? left : right, whole.worker, input);
      if (works) {
        plan.combine((plan.rank() < middle ? right : left).worker, value, room(input));
        value = room(input);
      }
    }
    if (works && user != plan.rank()) {
      plan.send(user, value);
      plan.await();
    } else if (!works && user == plan.rank()) {
      value = room(input);
      plan.receive(whole.worker, value);
      plan.await();
    }
    return value;
  }

  private BufferSlice room(BufferSlice like) {
    if (room == null) {
      room = plan.scratch(like);
    }
    return room;
  }

  /** Chooses the worker for some ranks' operand, as near to its user as costs nothing more. */
  private Operand operand(int from, int to, int user) {
    int host = hosts.hostOf(user);
    if (hosts.count() > 1) {
      BitSet cheapest = cheapestHosts(from, to);
      host = cheapest.get(host) ? host : cheapest.nextSetBit(0);
    }
    int worker = from <= user && user < to && hosts.hostOf(user) == host ? user : from;
    while (hosts.hostOf(worker) != host) {
      worker++;
    }
    return new Operand(from, to, worker);
  }

  /** The hosts on which some ranks' operand can be had with the fewest crossings. */
  private BitSet cheapestHosts(int from, int to) {
    if (to - from == 1) {
      BitSet own = new BitSet();
      own.set(hosts.hostOf(from));
      return own;
    }
    int middle = fold.middle(from, to);
    BitSet left = cheapestHosts(from, middle);
    BitSet right = cheapestHosts(middle, to);
    if (left.intersects(right)) {
      left.and(right);
    } else {
      left.or(right);
    }
    return left;
  }
}
