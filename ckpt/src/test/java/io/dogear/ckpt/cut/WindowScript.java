package io.dogear.ckpt.cut;

import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.rma.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A random program on one window, with the results that a sequential model gives it.
 *
 * <p>The program is a series of phases, each under one kind of synchronisation. In a phase, each
 * segment of a rank's memory is only read, or only added to, or used by one origin alone. So the
 * order in which the model makes the accesses does not matter. Two cells are outside the model: one
 * hands out tickets by fetch-and-add, and one is counted up by a get and a put under a lock.
 */
@SuppressWarnings("ArrayRecordComponent") // Each array is made for its record and never changed.
final class WindowScript {
  static final int TICKET_CELL = 0;
  static final int COUNTER_CELL = 1;
  static final int FIRST_CELL = 2;
  private static final int SEGMENT_CELLS = 220;
  private static final int SEGMENTS = 3;
  static final int CELLS = FIRST_CELL + SEGMENTS * SEGMENT_CELLS;

  enum Act {
    CREATE,
    OPENING_FENCE,
    CLOSING_FENCE,
    POST,
    START,
    COMPLETE,
    WAIT,
    /** Calls test until it succeeds. */
    TEST,
    LOCK_SHARED,
    /** A shared lock, for which the rank insists. */
    LOCK_IMPATIENTLY,
    LOCK_EXCLUSIVE,
    LOCK_ALL,
    LOCK_ALL_UNCHECKED,
    UNLOCK,
    UNLOCK_ALL,
    FLUSH,
    FLUSH_LOCAL_ALL,
    ACCESS,
    AWAIT_REQUEST,
    CHECK_RESULT,
    CHECK_MEMORY,
    TAKE_TICKET,
    READ_COUNTER,
    WRITE_COUNTER,
    JOIN_BARRIER,
    AWAIT_BARRIER,
    FREE
  }

  /**
   * One access.
   *
   * @param values the origin's values, or for a compare-and-swap the new and the expected value
   * @param fetched what the model fetches, or null if the target must refuse the access
   */
  record Transfer(
      Verb verb,
      BuiltinOperator operator,
      int target,
      int cell,
      SimulatedLayout there,
      SimulatedLayout here,
      int[] values,
      int[] fetched,
      boolean hasRequest) {}

  /** What the numbers mean depends on the act: a rank, a group, an index or a rank's memory. */
  record Step(Act act, int... numbers) {}

  private enum Use {
    READ,
    SUMMED,
    OWNED
  }

  final boolean dynamic;
  final List<List<Step>> steps = new ArrayList<>();
  final List<Transfer> transfers = new ArrayList<>();

  /** For each ticket that is taken, the rank that hands it out. */
  final List<Integer> ticketSources = new ArrayList<>();

  /** By rank, how often its counter is raised. */
  final int[] counts;

  private final int ranks;
  private final SplittableRandom random;
  private final int[][] model;
  private final Use[][] uses;
  private final int[][] owners;
  private final List<List<Integer>> unchecked = new ArrayList<>();

  WindowScript(int ranks, SplittableRandom random) {
    this.ranks = ranks;
    this.random = random;
    dynamic = random.nextInt(4) == 0;
    counts = new int[ranks];
    model = new int[ranks][];
    uses = new Use[ranks][SEGMENTS];
    owners = new int[ranks][SEGMENTS];
    for (int rank = 0; rank < ranks; rank++) {
      model[rank] = initialMemory(rank);
      steps.add(new ArrayList<>());
      unchecked.add(new ArrayList<>());
    }
    addToAll(Act.CREATE);
    for (int phases = 1 + random.nextInt(3); phases > 0; phases--) {
      switch (random.nextInt(7)) {
        case 0, 1 -> addFencedEpochs();
        case 2, 3 -> addGroupEpochs();
        case 4, 5 -> addLockedEpochs();
        default -> addReadersThatMeet();
      }
      for (int rank = 0; rank < ranks; rank++) {
        checkResults(rank);
        add(rank, Act.CHECK_MEMORY, model[rank].clone());
      }
    }
    addToAll(Act.FREE);
  }

  static int[] initialMemory(int rank) {
    return IntStream.range(0, CELLS).map(i -> i < FIRST_CELL ? 0 : 7 * i + rank).toArray();
  }

  private void addFencedEpochs() {
    for (int epochs = 1 + random.nextInt(3); epochs > 0; epochs--) {
      addToAll(Act.OPENING_FENCE);
      IntStream.range(0, ranks).forEach(this::checkResults);
      dealSegments();
      for (int left = random.nextInt(8); left > 0; left--) {
        addAccess(someRank(), someRank());
      }
    }
    addToAll(Act.CLOSING_FENCE);
  }

  private void addGroupEpochs() {
    dealSegments();
    boolean[][] reaches = new boolean[ranks][ranks];
    for (int left = random.nextInt(6); left > 0; left--) {
      reaches[someRank()][someRank()] = true;
    }
    for (int rank = 0; rank < ranks; rank++) {
      int self = rank;
      int[] targets = IntStream.range(0, ranks).filter(to -> reaches[self][to]).toArray();
      add(rank, Act.POST, IntStream.range(0, ranks).filter(from -> reaches[from][self]).toArray());
      add(rank, Act.START, targets);
      for (int left = targets.length == 0 ? 0 : random.nextInt(4); left > 0; left--) {
        addAccess(rank, targets[random.nextInt(targets.length)]);
      }
      add(rank, Act.COMPLETE);
      checkResults(rank);
      add(rank, random.nextBoolean() ? Act.WAIT : Act.TEST);
    }
  }

  private void addLockedEpochs() {
    addToAll(Act.CLOSING_FENCE);
    dealSegments();
    boolean anyExclusive = random.nextInt(4) > 0;
    for (int left = 2 + random.nextInt(6); left > 0; left--) {
      int origin = someRank();
      int target = someRank();
      int kind = random.nextInt(4);
      if (kind == 0) {
        add(origin, anyExclusive ? Act.LOCK_ALL : Act.LOCK_ALL_UNCHECKED);
        addAccess(origin, someRank());
        addLockedAccesses(origin, target);
        add(origin, Act.UNLOCK_ALL);
      } else if (kind == 1 || !anyExclusive) {
        add(origin, random.nextBoolean() ? Act.LOCK_SHARED : Act.LOCK_IMPATIENTLY, target);
        addLockedAccesses(origin, target);
        add(origin, Act.UNLOCK, target);
      } else {
        // Two locks, in rank order.
        int[] targets = IntStream.of(target, someRank()).distinct().sorted().toArray();
        IntStream.of(targets).forEach(each -> add(origin, Act.LOCK_EXCLUSIVE, each));
        addCount(origin, target);
        addLockedAccesses(origin, target);
        IntStream.of(targets).forEach(each -> add(origin, Act.UNLOCK, each));
      }
      checkResults(origin);
    }
    addToAll(Act.CLOSING_FENCE);
  }

  private void addLockedAccesses(int origin, int target) {
    for (int left = random.nextInt(3); left > 0; left--) {
      addAccess(origin, target);
    }
    if (random.nextInt(3) == 0) {
      add(origin, Act.FLUSH_LOCAL_ALL);
      checkResults(origin);
    }
  }

  private void addCount(int origin, int target) {
    add(origin, Act.READ_COUNTER, target);
    add(origin, Act.FLUSH, target);
    add(origin, Act.WRITE_COUNTER, target);
    counts[target]++;
  }

  /** Readers hold their lock until all have it, while a writer's request may be between theirs. */
  private void addReadersThatMeet() {
    addToAll(Act.CLOSING_FENCE);
    int target = someRank();
    int writer = someRank();
    for (int rank = 0; rank < ranks; rank++) {
      if (rank == writer) {
        add(rank, Act.JOIN_BARRIER);
        add(rank, Act.LOCK_EXCLUSIVE, target);
        addCount(rank, target);
        add(rank, Act.UNLOCK, target);
        add(rank, Act.AWAIT_BARRIER);
      } else {
        add(rank, Act.LOCK_IMPATIENTLY, target);
        add(rank, Act.JOIN_BARRIER);
        add(rank, Act.AWAIT_BARRIER);
        add(rank, Act.UNLOCK, target);
      }
    }
    addToAll(Act.CLOSING_FENCE);
  }

  /** Mostly one of three ranks, so that accesses meet in large jobs too. */
  private int someRank() {
    return random.nextInt(random.nextInt(4) == 0 ? ranks : Math.min(3, ranks));
  }

  private void dealSegments() {
    for (int rank = 0; rank < ranks; rank++) {
      int shift = random.nextInt(SEGMENTS);
      for (int segment = 0; segment < SEGMENTS; segment++) {
        uses[rank][segment] = Use.values()[(segment + shift) % SEGMENTS];
        owners[rank][segment] = -1;
      }
    }
  }

  private void addAccess(int origin, int target) {
    int segment = random.nextInt(SEGMENTS);
    Use use = uses[target][segment];
    if (use == Use.OWNED && owners[target][segment] < 0) {
      owners[target][segment] = origin;
    }
    if (random.nextInt(6) == 0 || (use == Use.OWNED && owners[target][segment] != origin)) {
      add(origin, Act.TAKE_TICKET, ticketSources.size());
      ticketSources.add(target);
      return;
    }
    Transfer transfer = drawTransfer(target, FIRST_CELL + segment * SEGMENT_CELLS, use);
    add(origin, Act.ACCESS, transfers.size());
    if (transfer.hasRequest) {
      add(origin, Act.AWAIT_REQUEST, transfers.size());
      add(origin, Act.CHECK_RESULT, transfers.size());
    } else {
      unchecked.get(origin).add(transfers.size());
    }
    transfers.add(transfer);
  }

  private Transfer drawTransfer(int target, int firstCell, Use use) {
    Verb verb =
        switch (use) {
          case READ -> random.nextBoolean() ? Verb.GET : Verb.GET_ACCUMULATE;
          case SUMMED -> Verb.ACCUMULATE;
          case OWNED -> Verb.of(1 + random.nextInt(Verb.COMPARE_AND_SWAP.code()));
        };
    boolean single = verb == Verb.FETCH_AND_OP || verb == Verb.COMPARE_AND_SWAP;
    boolean isLong = !single && random.nextInt(5) == 0;
    int ints = single ? 1 : isLong ? SEGMENT_CELLS - 10 : 1 + random.nextInt(40);
    SimulatedLayout there =
        single || isLong ? SimulatedLayout.dense(ints) : SimulatedLayout.random(ints, random);
    SimulatedLayout here = single ? there : SimulatedLayout.random(ints, random);
    int cell = firstCell + random.nextInt(Math.min(8, SEGMENT_CELLS - there.span()));
    BuiltinOperator operator = drawOperator(verb, use);
    int[] values = random.ints(single ? 2 : ints, -999, 999).toArray();
    if (dynamic && verb == Verb.GET && random.nextInt(3) == 0) {
      return new Transfer(
          verb, operator, target, CELLS - ints + 1, there, here, values, null, true);
    } else if (verb == Verb.COMPARE_AND_SWAP && random.nextBoolean()) {
      values[1] = model[target][cell];
    }
    int[] fetched = new int[ints];
    for (int i = 0; i < ints; i++) {
      int at = cell + there.indexOf().applyAsInt(i);
      int old = model[target][at];
      fetched[i] = old;
      model[target][at] =
          switch (operator) {
            case SUM -> old + values[i];
            case MAX -> Math.max(old, values[i]);
            case REPLACE -> verb == Verb.COMPARE_AND_SWAP && old != values[1] ? old : values[i];
            default -> old;
          };
    }
    return new Transfer(
        verb, operator, target, cell, there, here, values, fetched, random.nextInt(5) == 0);
  }

  private BuiltinOperator drawOperator(Verb verb, Use use) {
    if (verb == Verb.GET || use == Use.READ) {
      return BuiltinOperator.NO_OP;
    } else if (verb == Verb.PUT || verb == Verb.COMPARE_AND_SWAP) {
      return BuiltinOperator.REPLACE;
    }
    return List.of(BuiltinOperator.SUM, BuiltinOperator.MAX, BuiltinOperator.REPLACE)
        .get(use == Use.SUMMED ? 0 : random.nextInt(3));
  }

  private void checkResults(int rank) {
    unchecked.get(rank).forEach(index -> add(rank, Act.CHECK_RESULT, index));
    unchecked.get(rank).clear();
  }

  private void addToAll(Act act) {
    for (int rank = 0; rank < ranks; rank++) {
      add(rank, act);
    }
  }

  private void add(int rank, Act act, int... numbers) {
    steps.get(rank).add(new Step(act, numbers));
  }
}
