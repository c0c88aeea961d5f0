package io.dogear.image.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names in class-path directories that a job has written, renamed or removed. They are the
 * job's files and no part of its build, so they are read in place and the file journal checks them.
 *
 * <p>Each process lists its names in a file of its own in a shared directory, before it makes the
 * change. So a rank that hears of another rank's write also finds the name there.
 */
public final class WrittenResources {
  private final Set<String> known = new HashSet<>();
  private final Set<String> own = new HashSet<>();
  private @Nullable File list;

  WrittenResources() {}

  /** Joins the lists of the job's other processes, which are beside this one. */
  public synchronized void shareThrough(File ownList) {
    list = ownList.getAbsoluteFile();
    refresh();
  }

  /** Notes a name that this process is about to change. */
  public synchronized void add(String name) throws IOException {
    if (covers(own, name)) {
      return;
    }
    if (list != null && !covers(known, name)) {
      Files.createDirectories(list.getParentFile().toPath());
      try (OutputStream out = new FileOutputStream(list, true)) {
        // A NUL on both sides keeps a name apart from one that a crash has torn.
        out.write(("\0" + name + "\0").getBytes(UTF_8));
      }
    }
    own.add(name);
    known.add(name);
  }

  /** Reads what the other processes have listed by now. */
  public synchronized void refresh() {
    File[] lists = list == null ? null : list.getParentFile().listFiles();
    for (File each : Objects.requireNonNullElse(lists, new File[0])) {
      try (InputStream in = new FileInputStream(each)) {
        String[] names = new String(in.readAllBytes(), UTF_8).split("\0", -1);
        for (int i = 0; i < names.length - 1; i++) {
          if (!names[i].isEmpty()) {
            known.add(names[i]);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Takes over the names that this rank had changed before it was saved. */
  synchronized void inherit(Collection<String> names) {
    own.addAll(names);
    known.addAll(names);
  }

  synchronized Set<String> own() {
    return Set.copyOf(own);
  }

  /** Whether the job has changed nothing on its class path. */
  public synchronized boolean isEmpty() {
    return known.isEmpty();
  }

  /** Whether the job had changed this name as of the last {@link #refresh}. */
  public synchronized boolean contains(String name) {
    return covers(known, name);
  }

  /** Whether the set has the name or one of its directories, which the job may have renamed. */
  public static boolean covers(Set<String> names, String name) {
    for (int end = name.length(); end > 0; end = name.lastIndexOf('/', end - 1)) {
      if (names.contains(name.substring(0, end))) {
        return true;
      }
    }
    return false;
  }
}
