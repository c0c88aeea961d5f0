package io.dogear.files.rollback;

import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Draws what a correct program does to files next.
 *
 * <p>While only some ranks have cut, those that have can send nothing to those that have not. So a
 * late rank keeps away from what an early one has touched, but for appending to the shared log and
 * writing other cells of the shared grid.
 */
final class RandomOperations {
  /** Something that one rank does, on any copy of the files. */
  interface FileOperation {
    void run(FileProgram program) throws IOException;
  }

  record Drawn(String description, FileOperation operation) {}

  /** Other jobs append to this file too. */
  static final String RESULTS = "results";

  /** Ranks take turns on one file under the lock of another, whether they have cut or not. */
  static final String TURN = "turn under the lock";

  private static final List<String> DIRECTORIES = List.of("d", "e");
  private static final List<String> FILES = List.of("a", "b", "c", "d/a", "d/b", "e/a", "input");
  private static final int CELL_BYTES = 8;
  private static final int FAR_CELL = 9000;

  private final Random random;
  private final Set<String> touchedEarly = new HashSet<>();
  private final Set<Long> inodesTouchedEarly = new HashSet<>();
  private final boolean makesHardLinks;
  private int count;

  /** A job directory on another disk can't keep hard links, so such a job makes none. */
  RandomOperations(Random random, boolean makesHardLinks) {
    this.random = random;
    this.makesHardLinks = makesHardLinks;
  }

  /** Begins the time in which some ranks have cut and others have not. */
  void beginCut() {
    touchedEarly.clear();
    inodesTouchedEarly.clear();
  }

  /** Text that no other call returns. */
  String text() {
    return "<"
        + ++count
        + ">"
        + (random.nextInt(6) == 0
            ? "x".repeat(random.nextInt(random.nextInt(4) == 0 ? 140_000 : 90))
            : "");
  }

  /** An operation that is possible on these files, or null. */
  Drawn draw(SimulatedFiles files, Path home, boolean late) throws IOException {
    String name = FILES.get(random.nextInt(FILES.size()));
    String other = FILES.get(random.nextInt(FILES.size()));
    String directory = DIRECTORIES.get(random.nextInt(2));
    String sibling = DIRECTORIES.get(0).equals(directory) ? DIRECTORIES.get(1) : DIRECTORIES.get(0);
    FileStatus status = files.status(home.resolve(name));
    FileStatus otherStatus = files.status(home.resolve(other));
    boolean isFile = status != null && status.isFile();
    boolean placeable = files.status(home.resolve(name).getParent()) != null;
    boolean writable = isFile || (status == null && placeable);
    boolean hasDirectory = files.status(home.resolve(directory)) != null;
    String text = text();
    int at = random.nextInt(random.nextInt(4) == 0 ? 140_000 : 20);
    int cell = random.nextInt(8) + (random.nextInt(6) == 0 ? FAR_CELL : 0);
    String label = " " + name + " <" + count + "> +" + text.length();
    List<String> one = List.of(name);
    return switch (random.nextInt(23)) {
      case 0, 1 ->
          claim(
              files,
              home,
              late,
              writable,
              one,
              "rewrite" + label,
              p -> p.write(name, OpenMode.REPLACE, 0, text));
      case 2 ->
          claim(files, home, late, writable, one, "append" + label, p -> p.append(name, text));
      case 3, 4 ->
          claim(
              files,
              home,
              late,
              writable,
              one,
              "overwrite at " + at + label,
              p -> p.write(name, OpenMode.UPDATE, at, text));
      case 5 ->
          claim(files, home, late, isFile, one, "resize to " + at + label, p -> p.resize(name, at));
      case 6 ->
          claim(files, home, late, status != null, one, "delete " + name, p -> p.delete(name));
      case 7 ->
          claim(
              files,
              home,
              late,
              otherStatus != null && placeable,
              List.of(name, other),
              "rename " + other + " to " + name,
              p -> p.rename(other, name));
      case 8 ->
          claim(
              files,
              home,
              late,
              true,
              List.of(directory),
              "make or remove " + directory,
              hasDirectory ? p -> p.delete(directory) : p -> p.makeDirectory(directory));
      case 9 ->
          claim(
              files,
              home,
              late,
              hasDirectory,
              DIRECTORIES,
              "rename " + directory,
              p -> p.rename(directory, sibling));
      case 10 ->
          claim(
              files,
              home,
              late,
              makesHardLinks
                  && status == null
                  && placeable
                  && otherStatus != null
                  && otherStatus.isFile(),
              List.of(name, other),
              "link " + name + " to " + other,
              p -> p.makeHardLink(name, other));
      case 11 ->
          status == null
              ? claim(
                  files,
                  home,
                  late,
                  placeable,
                  one,
                  "symlink " + name,
                  p -> p.makeSymbolicLink(name, "nowhere" + at))
              : claim(
                  files,
                  home,
                  late,
                  isFile,
                  one,
                  "chmod " + name,
                  p -> p.setMode(name, 0600 + at % 8));
      case 12 -> claim(files, home, late, isFile, one, "read " + name, p -> p.read(name));
      case 13 ->
          claim(
              files,
              home,
              late,
              isFile,
              one,
              "write after deleting" + label,
              p -> {
                FileProgram.Handle handle = p.open(name, OpenMode.UPDATE);
                p.delete(name);
                p.write(handle, 0, text);
                p.close(handle);
              });
      case 14, 15 -> new Drawn("append result <" + count + ">", p -> p.append(RESULTS, text));
      case 18, 19 -> new Drawn(TURN, p -> p.countUnderLock("lock", "turns"));
      case 20 -> {
        // The names recur, as a program's scratch files do.
        String prefix = (hasDirectory && at % 8 == 0 ? directory + "/" : "") + "part-";
        List<String> made = new ArrayList<>();
        for (int i = 0; i <= 20; i++) {
          if (files.status(home.resolve(prefix + i)) != null) {
            made.add(prefix + i);
          }
        }
        yield claim(
            files,
            home,
            late,
            at % 4 < 2 && !late,
            List.of(prefix),
            (made.isEmpty() ? "burst " : "clear ") + prefix,
            made.isEmpty() ? p -> burst(p, prefix) : p -> clear(p, made));
      }
      case 16, 17 -> {
        List<Integer> cells =
            List.of(cell, random.nextInt(12), random.nextInt(12), random.nextInt(2) * FAR_CELL + 9);
        yield claim(
            files,
            home,
            late,
            true,
            cells.stream().map(each -> "cell " + each + ".").toList(),
            "cells " + cells + " <" + count + ">",
            p ->
                p.writePieces(
                    "grid",
                    cells.stream().map(each -> (long) each * CELL_BYTES).toList(),
                    (text + "........").substring(0, CELL_BYTES)));
      }
      default ->
          claim(
              files,
              home,
              late,
              true,
              List.of("cell " + cell + "."),
              "cell " + cell + " <" + count + ">",
              p ->
                  p.write(
                      "grid",
                      OpenMode.UPDATE,
                      (long) cell * CELL_BYTES,
                      (text + "........").substring(0, CELL_BYTES)));
    };
  }

  private static void burst(FileProgram program, String prefix) throws IOException {
    for (int i = 0; i < 20; i++) {
      program.write(prefix + i, OpenMode.REPLACE, 0, "");
    }
    program.rename(prefix + 19, prefix + 20);
  }

  private static void clear(FileProgram program, List<String> names) throws IOException {
    for (String name : names) {
      program.delete(name);
    }
  }

  private Drawn claim(
      SimulatedFiles files,
      Path home,
      boolean late,
      boolean possible,
      List<String> names,
      String description,
      FileOperation operation)
      throws IOException {
    Set<Long> inodes = new HashSet<>();
    for (String name : names) {
      for (String below :
          Stream.concat(Stream.of(name), FILES.stream().filter(file -> file.startsWith(name + "/")))
              .toList()) {
        FileStatus status = files.status(home.resolve(below));
        inodes.add(status == null ? 0 : status.inode());
      }
    }
    inodes.remove(0L);
    boolean races =
        !Collections.disjoint(inodes, inodesTouchedEarly)
            || names.stream()
                .anyMatch(
                    name ->
                        touchedEarly.stream()
                            .anyMatch(
                                early ->
                                    name.equals(early)
                                        || name.startsWith(early + "/")
                                        || early.startsWith(name + "/")));
    if (!possible || (late && races)) {
      return null;
    }
    if (!late) {
      touchedEarly.addAll(names);
      inodesTouchedEarly.addAll(inodes);
    }
    return new Drawn(description, operation);
  }
}
