package io.dogear.store.local;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a checkpoint's files lie on the hosts' own disks. A <em>disk</em> is one host's local
 * directory, or one that several hosts turn out to share. The disks are numbered from 0, and dealt
 * out in turn to the parity sets, so that neighbours in a chassis are in different sets.
 *
 * @param root the job's directory on each disk
 * @param name the checkpoint's directory in the root
 * @param setSize the most disks in a set, except that no set has one disk if there are others
 */
public record LocalLayout(Path root, String name, int setSize, List<Disk> disks) {
  /** The file that holds the layout, in a checkpoint's directory in the job directory. */
  public static final String FILE = "local";

  /**
   * One disk's portion of the checkpoint.
   *
   * @param hosts where the portion was last seen; none if the portion is lost
   * @param ranks the ranks that wrote to the disk
   */
  public record Disk(List<String> hosts, List<Integer> ranks) {}

  /** The same disks, for the checkpoint with this directory. */
  public LocalLayout named(String newName) {
    return new LocalLayout(root, newName, setSize, disks);
  }

  /** The same layout after a restart has found each disk's portion on these hosts. */
  public LocalLayout foundOn(IntFunction<List<String>> hosts) {
    List<Disk> found = new ArrayList<>();
    for (int disk = 0; disk < disks.size(); disk++) {
      found.add(new Disk(hosts.apply(disk), disks.get(disk).ranks));
    }
    return new LocalLayout(root, name, setSize, found);
  }

  /** The directory with a disk's portion, on whichever host has that portion. */
  public Path directoryOf(int disk) {
    return root.resolve(name).resolve("disk-" + disk);
  }

  /** The disk that a rank wrote to, or -1 if the checkpoint has no such rank. */
  public int diskOf(int rank) {
    for (int disk = 0; disk < disks.size(); disk++) {
      if (Collections.binarySearch(disks.get(disk).ranks, rank) >= 0) {
        return disk;
      }
    }
    return -1;
  }

  /** The hosts that have a portion. */
  public List<String> hosts() {
    return disks.stream().flatMap(disk -> disk.hosts.stream()).distinct().toList();
  }

  public int setCount() {
    return Math.max(1, Math.min(Math.ceilDiv(disks.size(), setSize), disks.size() / 2));
  }

  /** The disks that are in one set with this disk, including this disk, in order. */
  public List<Integer> setOf(int disk) {
    List<Integer> set = new ArrayList<>();
    for (int each = disk % setCount(); each < disks.size(); each += setCount()) {
      set.add(each);
    }
    return set;
  }

  /** Whether the checkpoint has parity, and no portion is known to be lost. */
  public boolean survivesHostLoss() {
    return disks.size() > 1 && disks.stream().noneMatch(disk -> disk.hosts.isEmpty());
  }

  /** Names a disk in a message. */
  public String describe(int disk) {
    List<String> hosts = disks.get(disk).hosts;
    return hosts.isEmpty() ? "a host lost at an earlier restart" : String.join("+", hosts);
  }

  public byte[] toBytes() {
    Encoder out = new Encoder().putString(root.toString()).putString(name).putInt(setSize);
    out.putList(
        disks, disk -> out.putList(disk.hosts, out::putString).putList(disk.ranks, out::putInt));
    return Framing.WHOLE_FILE.wrap(out.toBytes());
  }

  /** The layout in a checkpoint's directory, or null if there is none. */
  public static @Nullable LocalLayout read(FileLayer files, Path directory) throws IOException {
    Path file = directory.resolve(FILE);
    byte[] bytes = files.readAll(file);
    if (bytes == null) {
      return null;
    }
    byte[] body = Framing.WHOLE_FILE.unwrap(ByteBuffer.wrap(bytes), file.toString());
    Decoder in = new Decoder(body == null ? new byte[0] : body, file.toString());
    LocalLayout layout =
        new LocalLayout(
            Path.of(in.getString()),
            in.getString(),
            in.getInt(),
            in.getList(() -> new Disk(in.getList(in::getString), in.getList(in::getInt))));
    in.end();
    in.require(layout.setSize >= 2 && !layout.disks.isEmpty(), "it has no disks");
    return layout;
  }
}
