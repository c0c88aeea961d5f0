package io.dogear.files.rollback;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.Relocation;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One seeded life of a job's files: ranks change them and cut at different moments, someone else
 * uses the same directory, and the job is killed and rolled back again and again.
 *
 * <p>The model of each checkpoint is a copy of the files that gets only the changes from before
 * each rank's cut, and the outsider's. It knows nothing of the journal.
 */
final class JournalSimulation {
  enum FaultKind {
    KILL,
    POWER_LOSS,
    DISK_ERROR
  }

  enum PlantedBug {
    NONE,
    /** The journal's fsync does nothing. */
    UNSYNCED_JOURNAL,
    /** A rank takes all others to have cut as soon as it has. */
    NO_EARLY_PHASE,
    /** An interrupted rollback is not finished. */
    FORGOTTEN_PLAN,
    /** Another job's rows are journalled as this job's. */
    CLAIMED_ROWS,
    /** Ranks on several hosts order their changes by their own clocks. */
    TRUSTED_CLOCKS,
    /** No rank looks whether it has taken its turn on a file after a rank that had cut. */
    UNCHECKED_CLAIMS
  }

  private enum Clocks {
    RIGHT,
    /** The hosts' clocks are wrong by up to ten minutes, and the disk has a clock of its own. */
    SKEWED,
    /** They are wrong by up to half a minute, and the disk does not show that. */
    HIDDEN_SKEW
  }

  private record SavedState(List<PartSource> parts, SimulatedFiles model) {}

  private static final Pattern WRITTEN_BY_JOB = Pattern.compile("<([3-9]|\\d\\d+)>");
  private static final int STEPS = 45;
  private static final long SECOND = 1_000_000_000;

  /** How often each rare thing has happened. */
  final Map<String, Integer> tally;

  private final Random random;
  private final PlantedBug bug;
  private final int ranks;
  private final Clocks clocks;
  private final SimulatedFiles disk;
  private final RandomOperations operations;
  private final List<SavedState> checkpoints = new ArrayList<>();
  private final List<String> trace = new ArrayList<>();
  private final List<FileJournal> journals = new ArrayList<>();
  private final List<FileProgram> programs = new ArrayList<>();
  private final List<FileProgram.Handle> logs = new ArrayList<>();
  private final Map<Integer, PartSource> cuts = new TreeMap<>();
  private JobLocation location;
  private FileRollback rollback;
  private SimulatedFiles pending;
  private long number;
  private long operationsSoFar;
  private long faultAt = -1;
  private FaultKind fault;
  private boolean onlyFault;
  private boolean armed;

  /** Whether something has happened that may rightly refuse a restart. */
  private boolean mayRefuse;

  private boolean tornAppendPossible;

  /** Whether a rank has taken the lock while others had cut and it had not. */
  private boolean lockedLate;

  JournalSimulation(long seed, PlantedBug bug, Map<String, Integer> tally) {
    this.random = new Random(seed);
    this.bug = bug;
    this.tally = tally;
    this.ranks = 1 + random.nextInt(3);
    this.clocks = Clocks.values()[random.nextInt(Clocks.values().length)];
    boolean twoDisks = random.nextInt(4) == 0;
    this.location =
        new JobLocation(Path.of("/project"), Path.of(twoDisks ? "/disk" : "/project", "job/files"));
    this.disk = new SimulatedFiles(seed, twoDisks ? Path.of("/disk") : null);
    disk.unsynced = bug == PlantedBug.UNSYNCED_JOURNAL ? ".*[.]entries" : "";
    this.operations = new RandomOperations(random, !twoDisks);
    disk.faults = this::beforeOperation;
    trace.add("seed " + seed + ", " + ranks + " ranks, clocks " + clocks + ", " + location);
  }

  /** Has one fault strike at this disk operation, and no other fault at all. */
  JournalSimulation failingAt(long operation, FaultKind kind) {
    faultAt = operation;
    fault = kind;
    onlyFault = true;
    return this;
  }

  /** The disk operations at which a fault could have struck. */
  long operationCount() {
    return operationsSoFar;
  }

  private void beforeOperation() throws IOException {
    if (armed && operationsSoFar++ == faultAt) {
      trace.add("! " + fault);
      count(fault.toString());
      mayRefuse |= fault != FaultKind.KILL;
      if (fault == FaultKind.DISK_ERROR) {
        throw new IOException("Input/output error");
      }
      throw new SimulatedFiles.Killed();
    }
  }

  private void count(String event) {
    tally.merge(event, 1, Integer::sum);
  }

  private interface Phase {
    void run() throws IOException;
  }

  /** Runs something that faults can strike, and says whether the job has outlived that. */
  private boolean exposed(Phase phase) throws IOException {
    if (!onlyFault && faultAt < operationsSoFar) {
      faultAt = operationsSoFar + random.nextInt(900);
      fault = FaultKind.values()[random.nextInt(FaultKind.values().length)];
    }
    armed = true;
    try {
      phase.run();
      return true;
    } catch (SimulatedFiles.Killed e) {
      if (fault == FaultKind.POWER_LOSS) {
        disk.losePower();
      }
      return false;
    } finally {
      armed = false;
    }
  }

  /**
   * Runs a number of steps, and throws an {@link AssertionError} with the whole story if it must.
   */
  void run(int steps) {
    try {
      start();
      boolean alive = true;
      for (int step = 0; step < steps && alive; step++) {
        alive = step();
      }
      if (alive) {
        restart(true);
      }
    } catch (AssertionError | IOException | RuntimeException e) {
      throw new AssertionError(String.join("\n", trace) + "\n" + e, e);
    }
  }

  void run() {
    run(STEPS);
  }

  /** The disk as a newly chosen host sees it. */
  private FileLayer anyHost() {
    return anyHost(false);
  }

  private FileLayer anyHost(boolean oneOfSeveral) {
    long most = clocks == Clocks.RIGHT ? 0 : clocks == Clocks.SKEWED ? 600 * SECOND : 30 * SECOND;
    long skew = random.nextLong(-most, most + 1) >> (4 * random.nextInt(5));
    // One host that dates its own disk can be wrong only by more than a probe can miss.
    skew = oneOfSeveral || clocks != Clocks.SKEWED || Math.abs(skew) > SECOND / 10 ? skew : 0;
    return SkewedHost.of(disk, skew, clocks == Clocks.HIDDEN_SKEW);
  }

  private Path home() {
    return location.workingDirectory();
  }

  private void start() throws IOException {
    disk.makeDirectoriesDurably(home().resolve("d"), 0755);
    FileProgram user = new FileProgram(disk, home(), null);
    user.append("input", "given " + operations.text());
    user.append("d/b", "old " + operations.text());
    if (random.nextBoolean()) {
      user.append(RandomOperations.RESULTS, "heading;");
      user.append("grid", "_".repeat(40));
    }
    disk.makeDirectoriesDurably(location.journal(), 0700);
    disk.sync();
    disk.pass(SECOND);
    rollback = new FileRollback(anyHost(), location, _ -> false, () -> {});
    rollback.startAfresh();
    checkpoints.add(new SavedState(List.of(), disk.copy()));
    launch(checkpoints.getFirst());
  }

  private void launch(SavedState from) throws IOException {
    journals.clear();
    programs.clear();
    logs.clear();
    cuts.clear();
    pending = null;
    boolean severalHosts = clocks != Clocks.RIGHT && ranks > 1 && random.nextInt(4) > 0;
    trace.add(severalHosts ? "on several hosts" : "on one host");
    count(trace.getLast());
    FileLayer host = anyHost();
    for (int rank = 0; rank < ranks; rank++) {
      FileJournal journal =
          new FileJournal(
              severalHosts ? anyHost(true) : host,
              location,
              rank,
              bug == PlantedBug.NO_EARLY_PHASE ? 1 : ranks,
              severalHosts && bug != PlantedBug.TRUSTED_CLOCKS);
      journals.add(journal);
      programs.add(new FileProgram(disk, home(), journal));
      logs.add(null);
      if (!from.parts.isEmpty()) {
        FileInventory inventory = FileInventory.read(from.parts.get(rank));
        Relocation relocation = new Relocation(disk, inventory.location(), location, false);
        for (FileStamp stamp : inventory.stamps()) {
          journal.inherit(stamp, relocation.of(stamp));
          if (stamp.use() == FileUse.WRITING) {
            logs.set(rank, programs.get(rank).reopen("log" + rank, false));
          }
        }
      }
    }
  }

  /** Returns false once the story has come to an end. */
  private boolean step() throws IOException {
    int dice = random.nextInt(100);
    int rank = random.nextInt(ranks);
    disk.pass(random.nextInt(4) == 0 ? SECOND / 10 : 0);
    if (dice < 5) {
      return restart(true);
    } else if (dice < 10) {
      actAsOutsider();
    } else if (dice < 12 && checkpoints.size() > 1) {
      branch(checkpoints.get(1 + random.nextInt(checkpoints.size() - 1)));
    } else if (dice < (pending == null ? 22 : 32)) {
      return cut(rank) || restart(false);
    } else {
      return operate(rank, dice > 90) || restart(false);
    }
    return true;
  }

  private boolean operate(int rank, boolean onOwnLog) throws IOException {
    boolean late = pending != null && !cuts.containsKey(rank);
    String line = onOwnLog ? operations.text() : "";
    RandomOperations.Drawn drawn =
        onOwnLog
            ? new RandomOperations.Drawn(
                "log " + line.length(), model -> model.append("log" + rank, line))
            : operations.draw(disk, home(), late);
    if (drawn == null) {
      return true;
    }
    trace.add(rank + (late ? " late: " : ": ") + drawn.description());
    if (late) {
      count("late operation");
      lockedLate |= drawn.description().equals(RandomOperations.TURN);
      drawn.operation().run(new FileProgram(pending, home(), null));
    }
    FileProgram program = programs.get(rank);
    try {
      boolean survived =
          exposed(
              () -> {
                if (!onOwnLog) {
                  drawn.operation().run(program);
                  return;
                }
                if (logs.get(rank) == null) {
                  logs.set(rank, program.open("log" + rank, OpenMode.REPLACE));
                }
                program.write(logs.get(rank), -1, line);
              });
      tornAppendPossible |= !survived;
      return survived;
    } catch (UncheckedIOException e) {
      // Not even the gap could be noted, so the program got an exception in place of its change.
      return false;
    }
  }

  private boolean cut(int rank) throws IOException {
    if (pending == null) {
      number++;
      pending = disk.copy();
      operations.beginCut();
      lockedLate = false;
    } else if (cuts.containsKey(rank)) {
      return true;
    }
    trace.add(rank + " cuts " + number);
    MemoryParts parts = new MemoryParts();
    Map<Path, FileUse> open =
        logs.get(rank) == null ? Map.of() : Map.of(home().resolve("log" + rank), FileUse.WRITING);
    cuts.put(rank, parts);
    try {
      return exposed(
          () -> {
            journals.get(rank).cut(number, open, Set.of(), List.of(), parts);
            if (cuts.size() == ranks) {
              for (FileJournal journal : journals) {
                journal.settle(number);
                if (bug != PlantedBug.UNCHECKED_CLAIMS) {
                  journal.claims().check(number);
                }
                journal.fsync();
              }
              checkpoints.add(new SavedState(List.copyOf(cuts.values()), pending));
              endCheckpoint();
            }
          });
    } catch (IOException | CheckpointDeclinedException e) {
      trace.add("declined: " + e.getMessage());
      if (e instanceof CheckpointDeclinedException) {
        count("decline");
        assertThat(lockedLate).as("a cause for the decline").isTrue();
      }
      for (FileJournal journal : journals) {
        journal.settle(number);
      }
      endCheckpoint();
      return true;
    }
  }

  private void endCheckpoint() {
    pending = null;
    cuts.clear();
  }

  /** Another job appends a row to the shared results, or someone makes a file of their own. */
  private void actAsOutsider() throws IOException {
    String text = "[" + operations.text().replace('<', '(') + "]";
    String name = random.nextInt(3) > 0 ? RandomOperations.RESULTS : "notes" + random.nextInt(2);
    trace.add("outsider appends to " + name + " " + text.length());
    boolean claimed = bug == PlantedBug.CLAIMED_ROWS && !programs.isEmpty();
    new FileProgram(disk, home(), claimed ? journals.getFirst() : null).append(name, text);
    disk.fsyncIfPresent(home().resolve(name));
    disk.fsyncIfPresent(home());
    for (SimulatedFiles model :
        Stream.concat(checkpoints.stream().map(SavedState::model), Stream.ofNullable(pending))
            .toList()) {
      new FileProgram(model, home(), null).append(name, text);
    }
  }

  /**
   * Ends the attempt, and rolls back to one of the last checkpoints.
   *
   * @param supervised whether the supervisor outlives the ranks
   */
  private boolean restart(boolean supervised) throws IOException {
    disk.closeAll();
    programs.clear();
    if (supervised || (fault == FaultKind.KILL && random.nextBoolean())) {
      rollback.attemptEnded();
    }
    disk.pass(3 * SECOND);
    int chosen = Math.max(0, checkpoints.size() - 1 - (random.nextInt(4) == 0 ? 1 : 0));
    SavedState target = checkpoints.get(chosen);
    checkpoints.subList(chosen + 1, checkpoints.size()).clear();
    pending = null;
    trace.add(
        "restart from " + (chosen == 0 ? 0 : FileInventory.read(target.parts.getFirst()).number()));
    int dice = random.nextInt(12);
    if (dice == 0 && !mayRefuse && clocks != Clocks.HIDDEN_SKEW) {
      return tamper(target);
    } else if (dice == 1
        && location.journal().startsWith(home())
        && home().getFileName().toString().equals("project")) {
      return resumeCopy(target);
    } else if (dice < 5) {
      actAsOutsider();
    }
    Map<String, String> before = disk.describe(home());
    if (!rollBack(target)) {
      return false;
    }
    boolean atOnce = trace.getLast().startsWith("rolled back at once");
    launch(target);
    if (random.nextInt(8) == 0 && atOnce) {
      return refuseAfterwards(target, before);
    }
    return true;
  }

  private List<String> rollBackOnce(SavedState target) {
    rollback = new FileRollback(anyHost(), location, _ -> false, () -> {});
    return target.parts.isEmpty() ? rollback.toStart() : rollback.toCheckpoint(target.parts, null);
  }

  private boolean rollBack(SavedState target) throws IOException {
    for (int tries = 0; ; tries++) {
      Map<String, String> before = disk.describe(home());
      boolean unfinished = RollbackPlan.isUnfinished(disk, location.journal());
      try {
        if (exposed(() -> rollBackOnce(target))) {
          assertThat(disk.describe(home())).isEqualTo(target.model.describe(home()));
          trace.add(tries == 0 ? "rolled back at once" : "rolled back");
          count("rollback");
          tornAppendPossible = false;
          return true;
        }
      } catch (UncheckedIOException e) {
        assertThat(trace.getLast()).as("%s", e).isEqualTo("! DISK_ERROR");
      } catch (RestartRefusedException e) {
        trace.add(e.getMessage());
        count("refusal");
        if (e.getMessage().contains("was making files")) {
          count("lost burst");
        }
        assertThat(
                mayRefuse
                    || (tornAppendPossible
                        && e.getMessage().contains("can't tell whether this job")))
            .as("a cause for the refusal")
            .isTrue();
        assertThat(disk.describe(home()))
            .isIn(before, unfinished ? target.model.describe(home()) : before);
        return false;
      }
      if (RollbackPlan.isUnfinished(disk, location.journal())) {
        count("interrupted rollback");
        if (bug == PlantedBug.FORGOTTEN_PLAN) {
          disk.deleteTree(RollbackPlan.workArea(location.journal()));
        }
      }
      disk.pass(3 * SECOND);
      if (random.nextBoolean()) {
        actAsOutsider();
        mayRefuse = true;
      }
    }
  }

  /** A rank refuses the restart after it has changed some files. */
  private boolean refuseAfterwards(SavedState target, Map<String, String> before)
      throws IOException {
    for (int i = random.nextInt(4); i > 0; i--) {
      RandomOperations.Drawn drawn = operations.draw(disk, home(), false);
      if (drawn != null) {
        trace.add("set-up: " + drawn.description());
        drawn.operation().run(programs.getFirst());
      }
    }
    disk.closeAll();
    rollback.attemptEnded();
    trace.add("revert");
    assertThat(rollback.revert()).isTrue();
    assertThat(disk.describe(home())).isEqualTo(before);
    count("revert");
    boolean resumed = rollBack(target);
    launch(target);
    return resumed;
  }

  /** Someone changes one of the job's files. The job must not destroy that change, nor miss it. */
  private boolean tamper(SavedState target) throws IOException {
    List<String> files =
        disk.describe(home()).entrySet().stream()
            .filter(each -> each.getValue().startsWith("FILE"))
            .map(each -> each.getKey().substring(1))
            .filter(name -> !name.equals(RandomOperations.RESULTS))
            .toList();
    if (files.isEmpty()) {
      return false;
    }
    String name = files.get(random.nextInt(files.size()));
    long size = disk.status(home().resolve(name)).size();
    long at = random.nextBoolean() ? size : random.nextLong(size + 1);
    trace.add("tampering with " + name + " at " + at);
    new FileProgram(disk, home(), null).write(name, OpenMode.UPDATE, at, "#");
    Map<String, String> before = disk.describe(home());
    try {
      rollBackOnce(target);
    } catch (RestartRefusedException e) {
      count("tampering refused");
      assertThat(disk.describe(home())).isEqualTo(before);
      return false;
    }
    Map<String, String> after = disk.describe(home());
    assertThat(after.values()).as("the change is still there").anyMatch(file -> file.contains("#"));
    Map<String, String> expected = target.model.describe(home());
    for (PartSource parts : target.parts) {
      for (FileStamp stamp : FileInventory.read(parts).stamps()) {
        String key = "/" + stamp.name().relative();
        if (expected.containsKey(key) && after.get(key).contains("#")) {
          assertThat(after.get(key).replace("#", ""))
              .as("only appending to %s is allowed", key)
              .isEqualTo(expected.get(key));
        }
      }
    }
    expected.forEach(
        (path, file) ->
            assertThat(after.get(path))
                .as(path)
                .matches(now -> now.equals(file) || now.contains("#")));
    return false;
  }

  /** The job goes on in a copy of the whole project. */
  private boolean resumeCopy(SavedState target) throws IOException {
    trace.add("copying the project");
    Path original = home();
    Path copy = Path.of("/copy");
    Map<String, String> before = disk.describe(original);
    disk.copyTree(original, copy);
    disk.sync();
    for (SavedState checkpoint : checkpoints) {
      checkpoint.model.rename(original, copy);
    }
    location = new JobLocation(copy, copy.resolve("job/files"));
    boolean resumed = rollBack(target);
    assertThat(disk.describe(original)).isEqualTo(before);
    count("copy");
    launch(target);
    return resumed;
  }

  private static boolean isLinked(Map<String, String> files, String path) {
    return files.values().stream().anyMatch(file -> file.endsWith(" = " + path));
  }

  /** Another job starts from a checkpoint in an empty directory, while this one runs on. */
  private void branch(SavedState from) throws IOException {
    if (!rollback.queries().gaps().isEmpty()) {
      return;
    }
    Path other = Path.of("/branch");
    trace.add("branching from " + FileInventory.read(from.parts.getFirst()).number());
    Map<String, String> before = disk.describe(home());
    disk.makeDirectoriesDurably(other.resolve("job"), 0755);
    try {
      new FileRollback(
              anyHost(), new JobLocation(other, other.resolve("job/files")), _ -> true, () -> {})
          .toCheckpoint(from.parts, location.journal());
      Map<String, String> expected = from.model.describe(home());
      Map<String, String> copied = disk.describe(other);
      // A link to an unused file is not copied as one, and an outsider's later rows are not copied.
      copied.forEach(
          (path, file) ->
              assertThat(expected.get(path))
                  .as(path)
                  .isNotNull()
                  .matches(
                      model ->
                          path.endsWith(RandomOperations.RESULTS)
                              ? model.startsWith(file)
                              : file.split(" = ", -1)[0].equals(model.split(" = ", -1)[0])));
      // Every text that the job wrote after the user's two has a number above 2.
      expected.forEach(
          (path, file) -> {
            if (WRITTEN_BY_JOB.matcher(file).find()
                && !file.contains(" = ")
                && !isLinked(expected, path)) {
              assertThat(copied).containsKey(path);
            }
          });
      count("branch");
    } catch (RestartRefusedException e) {
      trace.add(e.getMessage());
      assertThat(mayRefuse).as("a cause for the refusal").isTrue();
      assertThat(disk.describe(other)).hasSize(1);
    }
    assertThat(disk.describe(home())).isEqualTo(before);
    disk.deleteTree(other);
    disk.fsyncIfPresent(other.getParent());
  }
}
