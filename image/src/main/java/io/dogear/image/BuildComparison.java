package io.dogear.image;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.change.*;
import io.dogear.image.loader.*;
import io.dogear.store.part.PartSource;
import java.util.*;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the classes and resources that took a checkpoint with those of a program. None of the
 * program's code runs. Resources that the job has written since the checkpoint are left to {@link
 * JvmImage#checkRolledBack}.
 */
public final class BuildComparison {
  private final Program program;
  private final List<PartSource> ranks;
  private final CodeInUse use = new CodeInUse();
  private final Set<Change> resourceChanges = new LinkedHashSet<>();
  private final Set<String> changedLookups = new LinkedHashSet<>();

  /** The CRC-32 of each class of the old build, which both kinds of fingerprint end with. */
  private final Map<String, Integer> oldClasses = new HashMap<>();

  private final Set<String> differingClasses = new TreeSet<>();

  /**
   * The changes, and how the ranks get over them if all are accepted. A build that differs only in
   * debug information has no changes, and still has a migration.
   */
  public record Outcome(List<Change> changes, Migration migration) {
    /** For the very build that took the checkpoint. */
    public static final Outcome UNCHANGED = new Outcome(List.of(), Migration.NONE);
  }

  /**
   * Finds the files that differ.
   *
   * @throws RestartRefusedException for another main class or another JDK
   */
  public BuildComparison(Program program, List<PartSource> ranks) {
    this.program = program;
    this.ranks = ranks;
    Map<String, Long> loaded = new HashMap<>();
    for (PartSource parts : ranks) {
      ImageHeader header = ImageHeader.read(parts);
      header.requireSameJdkAndMain(program);
      loaded.putAll(header.fingerprints());
      use.add(header.fingerprints().keySet(), header.initialised(), header.sites(), header.heap());
    }
    loaded.forEach(
        (name, then) -> {
          oldClasses.put(name, then.intValue());
          ClassFile file = program.loader().classFile(name);
          if (file == null || file.fingerprint() != then) {
            differingClasses.add(name);
          }
        });
    WrittenResources written = program.loader().resources().written();
    Set<String> writtenBefore = SavedBuild.written(ranks);
    for (PartSource parts : ranks) {
      SavedBuild.differences(
              program,
              parts,
              name -> written.contains(name) || WrittenResources.covers(writtenBefore, name))
          .forEach(difference -> add(difference, loaded.keySet()));
    }
  }

  private void add(SavedBuild.Difference difference, Set<String> loaded) {
    String name = ClassPathResources.nameIn(difference.lookup());
    String className = SavedBuild.classNameOf(name);
    if (!difference.wasLookedUp() && className != null) {
      if (!loaded.contains(className)) {
        differingClasses.add(className);
      }
    } else if (difference.wasLookedUp() || program.reachableCode().namesResource(name)) {
      String contents = difference.then() + " " + difference.now();
      resourceChanges.add(Change.of(Change.Subject.CLASS_PATH, difference.summary(), contents));
      if (difference.wasLookedUp()) {
        changedLookups.add(difference.lookup());
      }
    }
  }

  /** Whether every file that the job has read or may still read is the same, byte for byte. */
  public boolean isIdentical() {
    return resourceChanges.isEmpty() && hasSameClasses();
  }

  /** As {@link #isIdentical}, for the classes alone. */
  public boolean hasSameClasses() {
    return differingClasses.stream()
        .noneMatch(name -> use.hasLoaded(name) || program.reachableCode().mayLoad(name));
  }

  /**
   * Works out what the differences mean.
   *
   * @param oldBuild the build that took the checkpoint, if that is still to be had
   */
  public Outcome evaluate(@Nullable Program oldBuild) {
    if (isIdentical()) {
      return Outcome.UNCHANGED;
    }
    Map<String, Long> index = SavedBuild.index(ranks.getFirst());
    index.forEach(
        (file, then) -> {
          String name = SavedBuild.classNameOf(file);
          if (name != null) {
            oldClasses.putIfAbsent(name, then.intValue());
          }
        });
    ranks.forEach(parts -> SavedLoaders.classFiles(parts).forEach(use::addGenerated));
    Map<String, byte[]> stored = SavedBuild.classes(ranks.getFirst());
    CodeComparison code =
        new CodeComparison(
            program,
            use,
            oldClasses.keySet(),
            differingClasses,
            name -> oldFile(name, stored, oldBuild));
    List<Change> changes = new ArrayList<>(code.changes());
    changes.addAll(resourceChanges);
    if (!changes.isEmpty() && !index.isEmpty()) {
      changes.addAll(newClasses());
    }
    return new Outcome(changes, code.migration().with(List.copyOf(changedLookups), Set.of()));
  }

  private byte @Nullable [] oldFile(
      String name, Map<String, byte[]> stored, @Nullable Program oldBuild) {
    Integer checksum = oldClasses.get(name);
    if (checksum == null || stored.containsKey(name)) {
      return stored.get(name);
    }
    Program source = differingClasses.contains(name) ? oldBuild : program;
    ClassFile file = source == null ? null : source.loader().classFile(name);
    return file != null && (int) file.fingerprint() == checksum ? file.bytes() : null;
  }

  /** New classes never stop a restart. They are listed for the sake of the code that uses them. */
  private List<Change> newClasses() {
    return program.loader().resources().index(program.mainClassName()).keySet().stream()
        .filter(file -> !file.matches(".*\\$\\d.*"))
        .flatMap(file -> Stream.ofNullable(SavedBuild.classNameOf(file)))
        .filter(name -> !oldClasses.containsKey(name) && program.reachableCode().namesClass(name))
        .map(name -> Change.of(Change.Subject.LOADED_CLASS, name + " is new", ""))
        .map(change -> change.withDetail("the class " + change.summary(), true))
        .toList();
  }
}
