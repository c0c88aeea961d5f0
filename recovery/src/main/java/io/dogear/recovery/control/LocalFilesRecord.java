package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * A job directory's record of which directories on the hosts' own disks are this job's. Nothing
 * else there is ever deleted.
 *
 * <p>A path can't identify a job, since a new job may take the path of one that was moved, and two
 * containers may each see their own job under one path. So the directories have a random name. The
 * record also holds the job directory's inode number, which a move keeps and a copy does not.
 */
public final class LocalFilesRecord {
  private static final int MAX_LABEL_CHARS = 40;

  private final JobFiles job;
  private final String name;

  /** By root, the hosts that are known to have it. */
  private final Map<Path, Set<String>> roots = new LinkedHashMap<>();

  private LocalFilesRecord(JobFiles job, String name) {
    this.job = job;
    this.name = name;
  }

  /**
   * Reads a job's record. A copy of a job directory begins with an empty record of its own.
   *
   * @param console is told of local files that are left to the original of a copy
   */
  public static LocalFilesRecord read(JobFiles job, Consumer<String> console) throws IOException {
    JsonObject json = job.localFiles().read();
    if (json == null) {
      return new LocalFilesRecord(job, newName(job));
    }
    LocalFilesRecord stored = new LocalFilesRecord(job, json.getString("name"));
    JsonObject roots = json.getObject("roots");
    for (String root : roots.keySet()) {
      stored.roots.put(Path.of(root), new TreeSet<>(Json.strings(roots, root)));
    }
    JobFiles original = new JobFiles(Path.of(json.getString("job")));
    if (isOriginal(job, original, json.getString("inode"))) {
      return stored;
    }
    for (Path root : stored.roots.keySet()) {
      console.accept(
          ("this job directory is a copy of %s, so it leaves that job's files in %s on the hosts."
                  + " If that job is gone, delete them after this run")
              .formatted(original.directory(), root));
    }
    LocalFilesRecord own = new LocalFilesRecord(job, newName(job));
    own.write();
    return own;
  }

  /** A snapshot of a file system keeps the inode numbers, but its original is still in place. */
  private static boolean isOriginal(JobFiles job, JobFiles recorded, String inode)
      throws IOException {
    if (!inodeOf(job).equals(inode)) {
      return false;
    }
    try {
      return job.isSameAs(recorded) || !inodeOf(recorded).equals(inode);
    } catch (IOException movedAway) {
      return true;
    }
  }

  /** The device number is left out, because hosts number a shared file system differently. */
  private static String inodeOf(JobFiles job) throws IOException {
    FileStatus status = RetryingFiles.INSTANCE.targetStatus(job.directory());
    if (status == null) {
      throw new NoSuchFileException(job.directory().toString());
    }
    return Long.toUnsignedString(status.inode());
  }

  /** The job directory's name tells the user whose files these are. */
  private static String newName(JobFiles job) {
    String label =
        String.valueOf(job.directory().normalize().getFileName()).replaceAll("[^\\w.-]", "_");
    return "dogear-"
        + label.substring(0, Math.min(label.length(), MAX_LABEL_CHARS))
        + "-"
        + PrivateFiles.randomName();
  }

  /** Records the job's root in the user's local directory, before any host makes that root. */
  public Path claimIn(Path localDirectory) throws IOException {
    Path root = localDirectory.resolve(name);
    roots.putIfAbsent(root, new TreeSet<>());
    write();
    return root;
  }

  /** Records that these hosts have a root too. */
  public void addHosts(Path root, Collection<String> hosts) throws IOException {
    if (roots.computeIfAbsent(root, _ -> new TreeSet<>()).addAll(hosts)) {
      write();
    }
  }

  /** The roots that have been claimed and not forgotten, each with the hosts that have it. */
  public Map<Path, Set<String>> roots() {
    return Collections.unmodifiableMap(roots);
  }

  /** Forgets all roots. The name stays, so a later command removes what a host has kept. */
  public void forgetRoots() throws IOException {
    roots.clear();
    write();
  }

  private void write() throws IOException {
    JsonObject all = new JsonObject();
    roots.forEach((root, hosts) -> all.put(root.toString(), List.copyOf(hosts)));
    job.localFiles()
        .create(
            JsonObject.builder()
                .value("name", name)
                .value("job", job.directory().toRealPath().toString())
                .value("inode", inodeOf(job))
                .value("roots", all)
                .done());
    PrivateFiles.fsync(job.localFiles().file(), job.directory());
  }
}
