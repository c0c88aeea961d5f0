package io.dogear.files.rollback;

import io.dogear.files.disk.FileHandle;
import io.dogear.files.disk.FileLayer;
import io.dogear.files.disk.FileStatus;
import io.dogear.files.disk.FileType;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * File systems in memory, which a test can fail, kill or cut the power of at any operation.
 *
 * <p>After a loss of power each file holds some version since its last fsync, and each file system
 * has kept some prefix of its changes to names, as a journalling one does. Inode numbers are
 * reused.
 */
class SimulatedFiles implements FileLayer {
  /** Ends all processes of the job in the middle of an operation. */
  static final class Killed extends Error {}

  /** Is asked before each operation, and may throw. */
  interface FaultPlan {
    void beforeOperation() throws IOException;
  }

  static final class Node {
    FileType type;
    long device;
    long inode;
    int links;
    int mode;
    long modified;
    byte[] bytes = new byte[0];
    String target = "";
    final Map<String, Node> children = new TreeMap<>();

    /** The last forced version, and all since. */
    final List<Version> versions = new ArrayList<>();

    void remember() {
      versions.add(new Version(bytes, modified, mode));
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Versions are never compared.
  record Version(byte[] bytes, long modified, int mode) {}

  private record NameChange(long device, List<Node> directories, Runnable undo) {}

  private static final long TICK = 4_000_000;
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  FaultPlan faults = () -> {};
  long freeBytes = Long.MAX_VALUE;

  private final Random random;
  private final Path otherDisk;
  private final List<NameChange> unforced = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Node> descriptors = new ArrayList<>();
  private final Map<Path, FaultPlan> interludes = new HashMap<>();
  private Node root;
  private long clock = 1_000_000_000_000L;
  private int boots;

  /** All under one path, if not null, is a second file system. */
  SimulatedFiles(long seed, Path otherDisk) {
    this.random = new Random(seed);
    this.otherDisk = otherDisk;
    root = make(FileType.DIRECTORY, Path.of("/"), 0755);
  }

  /** A copy with the same files and hard links, and no faults. */
  SimulatedFiles copy() {
    SimulatedFiles copy = new SimulatedFiles(0, otherDisk);
    copy.nodes.clear();
    copy.root = copy.duplicate(root, new HashMap<>());
    copy.clock = clock;
    return copy;
  }

  /** As {@code cp -a}. */
  void copyTree(Path from, Path to) throws IOException {
    Map<Node, Node> copies = new HashMap<>();
    Node top = duplicate(find(from, false), copies);
    for (Node copy : copies.values()) {
      copy.inode = -1;
    }
    for (Node copy : nodes) {
      copy.inode = copy.inode < 0 ? freeInode() : copy.inode;
    }
    directoryOf(to).children.put(to.getFileName().toString(), top);
  }

  private Node duplicate(Node node, Map<Node, Node> copies) {
    Node copy = copies.get(node);
    if (copy == null) {
      copy = new Node();
      copies.put(node, copy);
      nodes.add(copy);
      copy.type = node.type;
      copy.device = node.device;
      copy.inode = node.inode;
      copy.mode = node.mode;
      copy.modified = node.modified;
      copy.bytes = node.bytes;
      copy.target = node.target;
      copy.remember();
      for (Map.Entry<String, Node> child : node.children.entrySet()) {
        copy.children.put(child.getKey(), duplicate(child.getValue(), copies));
      }
    }
    copy.links++;
    return copy;
  }

  /** What a user would see under a directory: names, contents, permissions and hard links. */
  Map<String, String> describe(Path directory) throws IOException {
    Map<String, String> seen = new TreeMap<>();
    describe(find(directory, false), "", seen, new HashMap<>());
    return seen;
  }

  private static void describe(
      Node node, String path, Map<String, String> seen, Map<Node, String> first) {
    String twin = first.putIfAbsent(node, path);
    seen.put(
        path,
        node.type
            + " "
            + Integer.toOctalString(node.mode)
            + " "
            + node.target
            + abridge(node.bytes)
            + (twin == null ? "" : " = " + twin));
    node.children.forEach(
        (name, child) -> {
          if (!name.equals("job")) {
            describe(child, path + "/" + name, seen, first);
          }
        });
  }

  /** Long runs of one byte become the byte and a count. */
  private static String abridge(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (int at = 0, end = 0; at < bytes.length; at = end) {
      while (end < bytes.length && bytes[end] == bytes[at]) {
        end++;
      }
      String one = bytes[at] == 0 ? "~" : String.valueOf((char) bytes[at]);
      text.append(end - at > 4 ? one + "{" + (end - at) + "}" : one.repeat(end - at));
    }
    return text.toString();
  }

  void pass(long nanos) {
    clock += nanos;
  }

  /** Ends all processes. */
  void closeAll() {
    descriptors.clear();
  }

  /** Makes everything durable. */
  void sync() {
    unforced.clear();
    nodes.forEach(SimulatedFiles::forceData);
  }

  void losePower() {
    boots++;
    for (long device = 0; device < 2; device++) {
      long own = device;
      List<NameChange> changes = unforced.stream().filter(change -> change.device == own).toList();
      changes
          .subList(random.nextInt(changes.size() + 1), changes.size())
          .reversed()
          .forEach(change -> change.undo.run());
    }
    for (Node node : nodes) {
      Version version = node.versions.get(random.nextInt(node.versions.size()));
      node.bytes = version.bytes;
      node.modified = version.modified;
      node.mode = version.mode;
    }
    sync();
  }

  /** Opens a file for the program, and returns the path that leads to it as long as it is open. */
  Path descriptor(Path file) throws IOException {
    openToWrite(file).close();
    descriptors.add(find(file, true));
    return DESCRIPTORS.resolve(Integer.toString(descriptors.size() - 1));
  }

  void close(Path descriptor) {
    descriptors.set(Integer.parseInt(descriptor.getFileName().toString()), null);
  }

  private long freeInode() {
    Set<Long> taken = new HashSet<>();
    for (Node node : nodes) {
      if (node.links > 0 || descriptors.contains(node)) {
        taken.add(node.inode);
      }
    }
    return LongStream.iterate(1, n -> n + 1)
        .filter(n -> !taken.contains(n))
        .findFirst()
        .orElseThrow();
  }

  private Node make(FileType type, Path path, int mode) {
    Node node = new Node();
    node.type = type;
    node.device = otherDisk != null && path.startsWith(otherDisk) ? 1 : 0;
    node.inode = freeInode();
    node.mode = mode;
    node.links = path.getParent() == null ? 1 : 0;
    node.modified = coarseTime();
    node.remember();
    nodes.add(node);
    return node;
  }

  private long coarseTime() {
    return clock - clock % TICK;
  }

  private Node find(Path path, boolean follow) {
    if (path.startsWith(DESCRIPTORS)) {
      return descriptors.get(Integer.parseInt(path.getFileName().toString()));
    }
    Node node = root;
    for (Path name : path) {
      node = node == null ? null : node.children.get(name.toString());
    }
    // The tests' links point nowhere.
    return follow && node != null && node.type == FileType.SYMBOLIC_LINK ? null : node;
  }

  private Node directoryOf(Path path) throws IOException {
    Node directory = find(path.getParent(), true);
    if (directory == null || directory.type != FileType.DIRECTORY) {
      throw new NoSuchFileException(path.toString());
    } else if ((directory.mode & 0200) == 0) {
      throw new AccessDeniedException(path.toString());
    }
    return directory;
  }

  /** Gives a name to a node, or to none, and returns how to undo that. */
  private static Runnable bind(Node directory, Path path, Node node) {
    String name = path.getFileName().toString();
    Node old = node == null ? directory.children.remove(name) : directory.children.put(name, node);
    if (old != null) {
      old.links--;
    }
    if (node != null) {
      node.links++;
    }
    return () -> bind(directory, path, old);
  }

  private Node add(Path path, Node node) throws IOException {
    Node directory = directoryOf(path);
    if (find(path, false) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    unforced.add(
        new NameChange(directory.device, List.of(directory, node), bind(directory, path, node)));
    return node;
  }

  private void operate() throws IOException {
    clock += 10_000 + random.nextInt(400_000);
    faults.beforeOperation();
  }

  @Override
  public long now() {
    return clock += 100;
  }

  @Override
  public String host() {
    return "boot " + boots;
  }

  private FileStatus stat(Path path, boolean follow) throws IOException {
    operate();
    Node node = find(path, follow);
    return node == null
        ? null
        : new FileStatus(
            node.type,
            node.bytes.length,
            node.modified,
            node.mode,
            node.device,
            node.inode,
            node.links);
  }

  @Override
  public FileStatus status(Path path) throws IOException {
    return stat(path, false);
  }

  @Override
  public FileStatus targetStatus(Path path) throws IOException {
    return stat(path, true);
  }

  @Override
  public Path realPath(Path path) {
    return path.normalize();
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    operate();
    Node node = find(directory, true);
    return node == null ? List.of() : List.copyOf(node.children.keySet());
  }

  @Override
  public String readLink(Path link) throws IOException {
    operate();
    Node node = find(link, false);
    if (!link.startsWith(DESCRIPTORS)) {
      return node.target;
    }
    String path = pathOf(node, root, "");
    return path == null ? "/gone (deleted)" : path;
  }

  private static String pathOf(Node wanted, Node node, String path) {
    String found = node.equals(wanted) ? path : null;
    for (Map.Entry<String, Node> child : node.children.entrySet()) {
      found =
          found != null || child.getKey().equals("job")
              ? found
              : pathOf(wanted, child.getValue(), path + "/" + child.getKey());
    }
    return found;
  }

  @Override
  public FileHandle openToRead(Path file) throws IOException {
    operate();
    Node node = find(file, true);
    if (node == null) {
      throw new NoSuchFileException(file.toString());
    }
    return handle(node, file);
  }

  @Override
  public FileHandle openToWrite(Path file) throws IOException {
    operate();
    Node node = find(file, true);
    return handle(node != null ? node : add(file, make(FileType.FILE, file, 0644)), file);
  }

  @Override
  public FileHandle openLog(Path file) throws IOException {
    return openToWrite(file);
  }

  /** Whether fsync of this file does its job. */
  boolean forces(Path file) {
    return true;
  }

  private FileHandle handle(Node node, Path path) {
    return new FileHandle() {
      @Override
      public void read(long at, byte[] target, int offset, int length) throws IOException {
        operate();
        if (at + length > node.bytes.length) {
          throw new EOFException(path.toString());
        }
        System.arraycopy(node.bytes, (int) at, target, offset, length);
      }

      @Override
      public void write(long at, byte[] bytes, int length) throws IOException {
        try {
          operate();
        } catch (Killed | IOException e) {
          // A few bytes go into one page at once. A longer write may be torn.
          if (length > 32 && random.nextBoolean()) {
            store(at, bytes, 1 + random.nextInt(length - 1));
          }
          throw e;
        }
        store(at, bytes, length);
      }

      private void store(long at, byte[] bytes, int length) {
        byte[] changed = Arrays.copyOf(node.bytes, Math.max(node.bytes.length, (int) at + length));
        System.arraycopy(bytes, 0, changed, (int) at, length);
        set(changed);
      }

      private void set(byte[] bytes) {
        node.bytes = bytes;
        node.modified = coarseTime();
        node.remember();
      }

      @Override
      public long length() throws IOException {
        operate();
        return node.bytes.length;
      }

      @Override
      public void setLength(long length) throws IOException {
        operate();
        set(Arrays.copyOf(node.bytes, (int) length));
      }

      @Override
      public void force() throws IOException {
        operate();
        if (forces(path)) {
          forceData(node);
        }
      }

      @Override
      public void close() {}
    };
  }

  private static void forceData(Node node) {
    node.versions.clear();
    node.remember();
  }

  @Override
  public void makeDirectory(Path directory, int mode) throws IOException {
    operate();
    add(directory, make(FileType.DIRECTORY, directory, mode & 0755));
  }

  @Override
  public void makeSymbolicLink(Path link, String target) throws IOException {
    operate();
    add(link, make(FileType.SYMBOLIC_LINK, link, 0777)).target = target;
  }

  @Override
  public void makeHardLink(Path link, Path existing) throws IOException {
    operate();
    Node node = find(existing, false);
    if (node.device != directoryOf(link).device) {
      throw new FileSystemException(
          link.toString(), existing.toString(), "Invalid cross-device link");
    }
    add(link, node);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    operate();
    Node node = find(from, false);
    Node source = directoryOf(from);
    Node target = directoryOf(to);
    Node replaced = find(to, false);
    if (node == null) {
      throw new NoSuchFileException(from.toString());
    } else if (source.device != target.device) {
      throw new AtomicMoveNotSupportedException(
          from.toString(), to.toString(), "Invalid cross-device link");
    } else if (replaced != null && !replaced.children.isEmpty()) {
      throw new DirectoryNotEmptyException(to.toString());
    } else if (!node.equals(replaced)) {
      Runnable arrival = bind(target, to, node);
      Runnable departure = bind(source, from, null);
      unforced.add(
          new NameChange(
              source.device,
              List.of(source, target),
              () -> {
                departure.run();
                arrival.run();
              }));
    }
  }

  @Override
  public void delete(Path path) throws IOException {
    operate();
    Node node = find(path, false);
    if (node != null && !node.children.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    } else if (node != null) {
      Node directory = directoryOf(path);
      unforced.add(
          new NameChange(directory.device, List.of(directory), bind(directory, path, null)));
    }
  }

  @Override
  public void setAttributes(Path path, int mode, long modified) throws IOException {
    operate();
    Node node = find(path, true);
    node.mode = mode;
    node.modified = modified;
    node.remember();
  }

  @Override
  public void force(Path path) throws IOException {
    operate();
    Node node = find(path, true);
    if (node != null && forces(path)) {
      forceData(node);
      int last = unforced.size() - 1;
      while (last >= 0
          && !(node.type == FileType.DIRECTORY && unforced.get(last).directories.contains(node))) {
        last--;
      }
      unforced.subList(0, last + 1).removeIf(change -> change.device == node.device);
    }
    FaultPlan interlude = interludes.remove(path);
    if (interlude != null) {
      interlude.beforeOperation();
    }
  }

  /** Runs something as the next fsync of a path ends, as another thread might. */
  void afterNextForce(Path path, FaultPlan interlude) {
    interludes.put(path, interlude);
  }

  boolean isDurable(Path file) {
    Node directory = find(file.getParent(), true);
    return find(file, true).versions.size() == 1
        && unforced.stream().noneMatch(change -> change.directories.contains(directory));
  }

  @Override
  public long freeBytes(Path path) {
    return freeBytes;
  }

  @Override
  public boolean isLocal(Path directory) {
    return true;
  }

  @Override
  public Map<Path, Long> otherWriters(Set<Path> files) {
    return Map.of();
  }
}
