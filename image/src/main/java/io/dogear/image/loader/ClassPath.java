package io.dogear.image.loader;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Directories and jars, in the order in which they are searched.
 *
 * @param text the value of {@code java.class.path}
 * @param entries with the entries that a jar's manifest names after that jar
 */
public record ClassPath(String text, List<ClassPathEntry> entries) {
  /** The class path with absolute entries, and with the jars in place of each wildcard. */
  public static String withWildcardsExpanded(String text) {
    return String.join(File.pathSeparator, paths(text).stream().map(Path::toString).toList());
  }

  /** Reads a class path as {@code java -cp} does. The jars of a wildcard come in name order. */
  static ClassPath parse(String text) {
    return of(paths(text));
  }

  private static List<Path> paths(String text) {
    List<Path> paths = new ArrayList<>();
    for (String entry : text.split(File.pathSeparator, -1)) {
      if (entry.equals("*") || entry.endsWith("/*")) {
        addJars(Path.of(entry.substring(0, entry.length() - 1)).toAbsolutePath(), paths);
      } else {
        paths.add(Path.of(entry).toAbsolutePath());
      }
    }
    return paths;
  }

  static ClassPath of(List<Path> paths) {
    StringJoiner text = new StringJoiner(File.pathSeparator);
    List<ClassPathEntry> entries = new ArrayList<>();
    Set<File> seen = new HashSet<>();
    for (Path path : paths) {
      text.add(path.toString());
      add(path.toFile(), entries, seen);
    }
    return new ClassPath(text.toString(), entries);
  }

  private static void addJars(Path directory, List<Path> paths) {
    if (!Files.isDirectory(directory)) {
      return;
    }
    try (var jars = Files.newDirectoryStream(directory, "*.{jar,JAR}")) {
      int first = paths.size();
      jars.forEach(paths::add);
      paths.subList(first, paths.size()).sort(null);
    } catch (IOException e) {
      throw new ProgramLoadException("can't list the jars in " + directory, e);
    }
  }

  /** Links are followed, since a manifest's Class-Path is relative to the real jar. */
  private static void add(File named, List<ClassPathEntry> entries, Set<File> seen) {
    try {
      File real = named.getCanonicalFile();
      if (real.exists() && seen.add(real)) {
        ClassPathEntry entry = ClassPathEntry.at(real);
        entries.add(entry);
        for (File next : entry.manifestClassPath()) {
          add(next, entries, seen);
        }
      }
    } catch (IOException e) {
      throw new ProgramLoadException("can't use " + named + " on the class path", e);
    }
  }

  @Override
  public String toString() {
    return text;
  }
}
