package io.dogear.image.loader;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassReader;

/**
 * Finds the files of a class-path directory that belong to the program's build. The directory may
 * be a whole home directory, so the search is bounded, and begins with the main class's packages.
 */
final class BuildFiles {
  private static final int MAX_OTHER_FILES = 5_000;
  private static final long MAX_RESOURCE_BYTES = 16 << 20;
  private static final long MAX_BYTES_OF_RESOURCES = 64 << 20;
  private static final String CLASS = ".class";

  private final List<String> names = new ArrayList<>();
  private final Deque<String> folders = new ArrayDeque<>(List.of(""));
  private final File root;
  private final String mainPackage;
  private final boolean withResources;
  private int otherFiles;
  private long resourceBytes;

  private BuildFiles(File root, String mainClass, boolean withResources) {
    this.root = root;
    this.mainPackage = mainClass.split("\\.", 2)[0].concat("/");
    this.withResources = withResources;
  }

  /** The names of the class files, and if asked of the small resources, relative to the root. */
  static List<String> in(File root, String mainClass, boolean withResources) throws IOException {
    BuildFiles search = new BuildFiles(root, mainClass, withResources);
    while (!search.folders.isEmpty()) {
      search.visit(search.folders.removeFirst());
    }
    return search.names;
  }

  private void visit(String folder) throws IOException {
    boolean main = folder.isEmpty() || folder.startsWith(mainPackage);
    if (!main && otherFiles >= MAX_OTHER_FILES) {
      return;
    }
    String[] children = Objects.requireNonNullElse(new File(root, folder).list(), new String[0]);
    Arrays.sort(children);
    if (!withResources && !folder.isEmpty() && belongsToAnotherRoot(folder, children)) {
      return;
    }
    for (String child : children) {
      String name = folder.concat(child);
      File file = new File(root, name);
      if (child.endsWith(CLASS) && file.isFile()) {
        add(name, file);
      } else if (name.concat("/").equals(mainPackage) && file.isDirectory()) {
        folders.addFirst(mainPackage);
      } else if (mayMatter(child) && otherFiles++ < MAX_OTHER_FILES) {
        visitOther(name, file);
      }
    }
  }

  /** A package's name has no dot, which rules out job directories and most outputs unseen. */
  private boolean mayMatter(String child) {
    return withResources ? !child.startsWith(".") : !child.contains(".");
  }

  private void visitOther(String name, File file) {
    if (file.isDirectory()) {
      if (name.startsWith(mainPackage)) {
        folders.addFirst(name.concat("/"));
      } else {
        folders.addLast(name.concat("/"));
      }
    } else if (withResources && file.isFile()) {
      long size = file.length();
      if (size <= MAX_RESOURCE_BYTES && resourceBytes + size <= MAX_BYTES_OF_RESOURCES) {
        resourceBytes += size;
        add(name, file);
      }
    }
  }

  private void add(String name, File file) {
    if (file.canRead()) {
      names.add(name);
    }
  }

  /** Whether a folder's classes can't be loaded from this root, as those in ./target/classes. */
  private boolean belongsToAnotherRoot(String folder, String[] children) throws IOException {
    for (String child : children) {
      File file = new File(root, folder.concat(child));
      if (child.endsWith(CLASS) && file.isFile() && file.canRead()) {
        try (InputStream in = new FileInputStream(file)) {
          return !new ClassReader(in).getClassName().startsWith(folder);
        } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
          return false;
        }
      }
    }
    return false;
  }
}
