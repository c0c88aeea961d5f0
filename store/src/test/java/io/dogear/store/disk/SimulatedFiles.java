package io.dogear.store.disk;

import io.dogear.base.jdk.NativeFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;

/**
 * File systems in memory, which a test can fail, kill or cut the power of at any operation. Inode
 * numbers are reused.
 *
 * <p>There are two models of a loss of power. After {@link #losePower}, each file holds some
 * version since its last fsync, and each file system has kept some prefix of its changes to names,
 * as a journalling file system does. {@link #crash} promises less: each name survives or not by
 * itself.
 */
public class SimulatedFiles implements FileLayer {
  /** Ends all processes of the job in the middle of an operation. */
  public static final class Killed extends Error {}

  /** Is asked before each operation, and may throw. */
  public interface FaultPlan {
    void beforeOperation() throws IOException;
  }

  /** Runs at an operation, and may throw to fail it. */
  public interface Hook {
    void at(String operation, Path path) throws IOException;
  }

  private interface Change {
    void apply() throws IOException;
  }

  /** A name's node, and how often that node had been renamed when it had this name. */
  private record Link(Node node, int renames) {}

  private static final class Node {
    FileType type;
    long device;
    long inode;
    int links;
    int mode;
    long modified;
    long born;
    boolean anotherUsers;
    byte[] bytes = new byte[0];
    String target = "";
    final Map<String, Node> children = new TreeMap<>();

    /** The children as of the last fsync of this very directory. */
    Map<String, Link> durableLinks = Map.of();

    int renames;

    /** The last fsynced version, and all since. */
    final List<Version> versions = new ArrayList<>();

    Map<String, Link> links() {
      Map<String, Link> links = new TreeMap<>();
      children.forEach((name, child) -> links.put(name, new Link(child, child.renames)));
      return links;
    }

    void remember() {
      versions.add(new Version(bytes, modified, mode));
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Versions are never compared.
  private record Version(byte[] bytes, long modified, int mode) {}

  private record NameChange(long device, List<Node> directories, Runnable undo) {}

  public static final Path ROOT = Path.of("/");

  private static final long TICK = 4_000_000;
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  public FaultPlan faults = () -> {};
  public long freeBytes = Long.MAX_VALUE;
  public long quotaBytes = Long.MAX_VALUE;
  public boolean keepsBirthTimes = true;

  /** Runs before each operation that changes or fsyncs something. */
  public Hook before = (_, _) -> {};

  /** Runs after each such operation has taken effect. */
  public Hook after = (_, _) -> {};

  /** Runs before each open for reading, each read and each stat that follows links. */
  public Hook reading = (_, _) -> {};

  /** A planted bug: an fsync of a path that matches this regular expression does nothing. */
  public String unsynced = "";

  private final Random random;
  private final Path otherDisk;
  private final List<NameChange> volatileChanges = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Node> descriptors = new ArrayList<>();
  private final Map<Path, FaultPlan> interludes = new HashMap<>();
  private Node root;
  private long clock = 1_000_000_000_000L;
  private int boots;

  public SimulatedFiles() {
    this(0, null);
  }

  /** All under one path, if not null, is a second file system. */
  public SimulatedFiles(long seed, Path otherDisk) {
    this.random = new Random(seed);
    this.otherDisk = otherDisk;
    root = make(FileType.DIRECTORY, Path.of("/"), 0755);
  }

  /** A copy with the same files and hard links, and no faults. */
  public SimulatedFiles copy() {
    SimulatedFiles copy = new SimulatedFiles(0, otherDisk);
    copy.nodes.clear();
    copy.root = copy.duplicate(root, new HashMap<>());
    copy.clock = clock;
    return copy;
  }

  /** As {@code cp -a}. */
  public void copyTree(Path from, Path to) throws IOException {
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
      copy.born = coarseTime();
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
  public Map<String, String> describe(Path directory) throws IOException {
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

  public void pass(long nanos) {
    clock += nanos;
  }

  /** Ends all processes. */
  public void closeAll() {
    descriptors.clear();
  }

  /** Makes everything durable. */
  public void sync() {
    volatileChanges.clear();
    nodes.forEach(SimulatedFiles::syncData);
  }

  public void losePower() {
    losePower(random::nextInt);
  }

  /** As {@link #losePower()}, but no file keeps any contents that were not fsynced. */
  public void losePowerAndUnsyncedBytes() {
    losePower(_ -> 0);
  }

  private void losePower(IntUnaryOperator chooseVersion) {
    boots++;
    for (long device = 0; device < 2; device++) {
      long own = device;
      List<NameChange> changes =
          volatileChanges.stream().filter(change -> change.device == own).toList();
      changes
          .subList(random.nextInt(changes.size() + 1), changes.size())
          .reversed()
          .forEach(change -> change.undo.run());
    }
    for (Node node : nodes) {
      Version version = node.versions.get(chooseVersion.applyAsInt(node.versions.size()));
      node.bytes = version.bytes;
      node.modified = version.modified;
      node.mode = version.mode;
    }
    sync();
  }

  /** A copy after a loss of power, in which each unsynced change survives if the coin says so. */
  public SimulatedFiles crash(BooleanSupplier survives) {
    Map<Node, Map<String, Link>> survivors = new HashMap<>();
    Map<Node, Integer> latest = new HashMap<>();
    chooseNames(root, survives, survivors, latest);
    SimulatedFiles crashed = new SimulatedFiles();
    crashed.root = crashed.copySurvivor(root, survives, survivors, latest);
    return crashed;
  }

  private static void chooseNames(
      Node node,
      BooleanSupplier survives,
      Map<Node, Map<String, Link>> survivors,
      Map<Node, Integer> latest) {
    Map<String, Link> chosen = new TreeMap<>();
    if (survivors.putIfAbsent(node, chosen) != null) {
      return;
    }
    Map<String, Link> present = node.links();
    Set<String> names = new TreeSet<>(present.keySet());
    names.addAll(node.durableLinks.keySet());
    for (String name : names) {
      Link link = (survives.getAsBoolean() ? present : node.durableLinks).get(name);
      if (link != null) {
        chosen.put(name, link);
        latest.merge(link.node, link.renames, Math::max);
        chooseNames(link.node, survives, survivors, latest);
      }
    }
  }

  private Node copySurvivor(
      Node node,
      BooleanSupplier survives,
      Map<Node, Map<String, Link>> survivors,
      Map<Node, Integer> latest) {
    Node copy = make(node.type, ROOT, node.mode);
    copy.bytes = survives.getAsBoolean() ? node.bytes : node.versions.getFirst().bytes;
    for (Map.Entry<String, Link> each : survivors.get(node).entrySet()) {
      Link link = each.getValue();
      // A rename is atomic, so nothing is ever in both of its places.
      if (link.renames == latest.get(link.node)) {
        copy.children.put(each.getKey(), copySurvivor(link.node, survives, survivors, latest));
      }
    }
    syncData(copy);
    return copy;
  }

  /** Opens a file for the program, and returns the path that leads to it as long as it is open. */
  public Path descriptor(Path file) throws IOException {
    openToWrite(file).close();
    descriptors.add(find(file, true));
    return DESCRIPTORS.resolve(Integer.toString(descriptors.size() - 1));
  }

  public void close(Path descriptor) {
    descriptors.set(Integer.parseInt(descriptor.getFileName().toString()), null);
  }

  private long freeInode() {
    BitSet taken = new BitSet();
    for (Node node : nodes) {
      if (node.links > 0 && node.inode > 0) {
        taken.set((int) node.inode);
      }
    }
    for (Node open : descriptors) {
      if (open != null) {
        taken.set((int) open.inode);
      }
    }
    return taken.nextClearBit(1);
  }

  private Node make(FileType type, Path path, int mode) {
    Node node = new Node();
    node.type = type;
    node.device = otherDisk != null && path.startsWith(otherDisk) ? 1 : 0;
    node.inode = freeInode();
    node.mode = mode;
    node.links = path.getParent() == null ? 1 : 0;
    node.born = coarseTime();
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
    volatileChanges.add(
        new NameChange(directory.device, List.of(directory, node), bind(directory, path, node)));
    return node;
  }

  private void operate() throws IOException {
    clock += 10_000 + random.nextInt(400_000);
    faults.beforeOperation();
  }

  private void change(String operation, Path path, Change change) throws IOException {
    operate();
    before.at(operation, path);
    change.apply();
    after.at(operation, path);
  }

  private Node existing(Path path, boolean follow) throws IOException {
    Node node = find(path, follow);
    if (node == null) {
      throw new NoSuchFileException(path.toString());
    }
    return node;
  }

  @Override
  public long now() {
    return clock += 100;
  }

  @Override
  public long monotonicNanos() {
    return clock;
  }

  @Override
  public void sleepUntil(long monotonicNanos) {
    clock = Math.max(clock, monotonicNanos);
  }

  @Override
  public long birthTime(Path path) throws IOException {
    operate();
    Node node = existing(path, false);
    return keepsBirthTimes ? node.born : node.modified;
  }

  @Override
  public boolean keepsBirthTimes(Path directory) {
    return keepsBirthTimes;
  }

  @Override
  public long quotaBytes(Path directory) {
    return quotaBytes;
  }

  @Override
  public String bootId() {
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
            node.links,
            NativeFiles.effectiveUserId() + (node.anotherUsers ? 1 : 0));
  }

  /** Makes a file belong to someone other than the user of this process. */
  public void giveAway(Path path) throws IOException {
    existing(path, false).anotherUsers = true;
  }

  @Override
  public FileStatus status(Path path) throws IOException {
    return stat(path, false);
  }

  @Override
  public FileStatus targetStatus(Path path) throws IOException {
    reading.at("stat", path);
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
  public ReadableFile openToRead(Path file) throws IOException {
    operate();
    reading.at("open", file);
    return new OpenNode(existing(file, true), file);
  }

  @Override
  public SequentialFile open(Path file, SequentialFile.Mode mode) throws IOException {
    if (mode == SequentialFile.Mode.OVERWRITE
        || (mode == SequentialFile.Mode.APPEND && find(file, true) != null)) {
      operate();
      OpenNode open = new OpenNode(existing(file, true), file);
      open.position = mode == SequentialFile.Mode.APPEND ? open.node.bytes.length : 0;
      return open;
    }
    Node node = make(FileType.FILE, file, 0600);
    change("create", file, () -> add(file, node));
    return new OpenNode(node, file);
  }

  @Override
  public FileHandle openToWrite(Path file) throws IOException {
    operate();
    Node node = find(file, true);
    return new OpenNode(node != null ? node : add(file, make(FileType.FILE, file, 0644)), file);
  }

  @Override
  public FileHandle openLog(Path file) throws IOException {
    return openToWrite(file);
  }

  private final class OpenNode implements FileHandle, SequentialFile {
    final Node node;
    final Path path;
    long position;

    OpenNode(Node node, Path path) {
      this.node = node;
      this.path = path;
    }

    @Override
    public void read(ByteBuffer target, long at) throws IOException {
      operate();
      reading.at("read", path);
      if (at < node.bytes.length) {
        target.put(
            node.bytes, (int) at, (int) Math.min(target.remaining(), node.bytes.length - at));
      }
    }

    @Override
    public void write(ByteBuffer source) throws IOException {
      byte[] bytes = new byte[source.remaining()];
      source.get(bytes);
      write(position, bytes, bytes.length);
      position += bytes.length;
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
      before.at("write", path);
      store(at, bytes, length);
      after.at("write", path);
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
      change("truncate", path, () -> set(Arrays.copyOf(node.bytes, (int) length)));
    }

    @Override
    public void truncate(long length) throws IOException {
      setLength(Math.min(length, node.bytes.length));
    }

    @Override
    public void fsync() throws IOException {
      change("fsync", path, () -> makeDurable(path, node));
    }

    @Override
    public void close() {}
  }

  private static void syncData(Node node) {
    node.versions.clear();
    node.remember();
    node.durableLinks = node.children.isEmpty() ? Map.of() : node.links();
  }

  @Override
  public void makeDirectory(Path directory, int mode) throws IOException {
    change(
        "mkdir", directory, () -> add(directory, make(FileType.DIRECTORY, directory, mode & 0755)));
  }

  @Override
  public void makeSymbolicLink(Path link, String target) throws IOException {
    operate();
    add(link, make(FileType.SYMBOLIC_LINK, link, 0777)).target = target;
  }

  @Override
  public void makeHardLink(Path link, Path existing) throws IOException {
    change("link", link, () -> link(link, existing));
  }

  private void link(Path link, Path existing) throws IOException {
    Node node = existing(existing, false);
    if (node.device != directoryOf(link).device) {
      throw new FileSystemException(
          link.toString(), existing.toString(), "Invalid cross-device link");
    }
    add(link, node);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    change("rename", to, () -> move(from, to));
  }

  private void move(Path from, Path to) throws IOException {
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
      node.renames++;
      Runnable arrival = bind(target, to, node);
      Runnable departure = bind(source, from, null);
      volatileChanges.add(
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
    change("delete", path, () -> unlink(path));
  }

  private void unlink(Path path) throws IOException {
    Node node = find(path, false);
    if (node != null && !node.children.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    } else if (node != null) {
      Node directory = directoryOf(path);
      volatileChanges.add(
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
  public void fsync(Path path) throws IOException {
    change("fsync", path, () -> makeDurable(path, existing(path, true)));
    FaultPlan interlude = interludes.remove(path);
    if (interlude != null) {
      interlude.beforeOperation();
    }
  }

  private void makeDurable(Path path, Node node) {
    if (!unsynced.isEmpty() && path.toString().matches(unsynced)) {
      return;
    }
    syncData(node);
    int last = node.type == FileType.DIRECTORY ? volatileChanges.size() - 1 : -1;
    while (last >= 0 && !volatileChanges.get(last).directories.contains(node)) {
      last--;
    }
    volatileChanges.subList(0, last + 1).removeIf(change -> change.device == node.device);
  }

  /** Runs something as the next fsync of a path ends, as another thread might. */
  public void afterNextFsync(Path path, FaultPlan interlude) {
    interludes.put(path, interlude);
  }

  public boolean isDurable(Path file) {
    Node directory = find(file.getParent(), true);
    return find(file, true).versions.size() == 1
        && volatileChanges.stream().noneMatch(change -> change.directories.contains(directory));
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
