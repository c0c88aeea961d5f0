package io.dogear.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** A file system in memory that knows what was forced, and can be interrupted at any operation. */
final class SimulatedDisk implements Disk {
  static final Path ROOT = Path.of("/");

  /** Runs around each operation that changes or forces something; it may throw to fail it. */
  interface Hook {
    void at(String operation, Path path) throws IOException;
  }

  Hook before = (_, _) -> {};
  Hook after = (_, _) -> {};

  /** Runs before each operation that only reads; it may throw to fail it. */
  Hook reading = (_, _) -> {};

  /** The planted bug: forces of paths that match this regular expression do nothing. */
  String unforced = "";

  private final Node root;

  private static final class Node {
    final boolean directory;
    final Map<String, Link> entries = new TreeMap<>();
    Map<String, Link> durableEntries = Map.of();
    byte[] bytes = {};
    int durableBytes;
    int renames;

    Node(boolean directory) {
      this.directory = directory;
    }
  }

  private record Link(Node node, int renames) {}

  private interface Change {
    void apply() throws IOException;
  }

  SimulatedDisk() {
    this(new Node(true));
  }

  private SimulatedDisk(Node root) {
    this.root = root;
  }

  /** The disk after a power cut, in which each unforced change survives if the coin says so. */
  SimulatedDisk crash(BooleanSupplier survives) {
    Map<Node, Map<String, Link>> survivors = new HashMap<>();
    Map<Node, Integer> latest = new HashMap<>();
    choose(root, survives, survivors, latest);
    return new SimulatedDisk(copy(root, survives, survivors, latest));
  }

  private static void choose(
      Node node,
      BooleanSupplier survives,
      Map<Node, Map<String, Link>> survivors,
      Map<Node, Integer> latest) {
    Map<String, Link> chosen = new TreeMap<>();
    if (survivors.putIfAbsent(node, chosen) != null) {
      return;
    }
    TreeSet<String> names = new TreeSet<>(node.entries.keySet());
    names.addAll(node.durableEntries.keySet());
    for (String name : names) {
      Link link = (survives.getAsBoolean() ? node.entries : node.durableEntries).get(name);
      if (link != null) {
        chosen.put(name, link);
        latest.merge(link.node, link.renames, Math::max);
        choose(link.node, survives, survivors, latest);
      }
    }
  }

  private static Node copy(
      Node node,
      BooleanSupplier survives,
      Map<Node, Map<String, Link>> survivors,
      Map<Node, Integer> latest) {
    Node copy = new Node(node.directory);
    copy.durableBytes = survives.getAsBoolean() ? node.bytes.length : node.durableBytes;
    copy.bytes = Arrays.copyOf(node.bytes, copy.durableBytes);
    survivors
        .get(node)
        .forEach(
            (name, link) -> {
              // A rename is atomic, so nothing is ever in both of its places.
              if (link.renames == latest.get(link.node)) {
                copy.entries.put(name, new Link(copy(link.node, survives, survivors, latest), 0));
              }
            });
    copy.durableEntries = Map.copyOf(copy.entries);
    return copy;
  }

  private void change(String operation, Path path, Change change) throws IOException {
    before.at(operation, path);
    change.apply();
    after.at(operation, path);
  }

  private Node find(Path path) {
    Node node = root;
    for (Path name : path) {
      Link link = node.entries.get(name.toString());
      if (link == null) {
        return null;
      }
      node = link.node;
    }
    return node;
  }

  private Node get(Path path) throws IOException {
    Node node = find(path);
    if (node == null) {
      throw new NoSuchFileException(path.toString());
    }
    return node;
  }

  private void add(Path path, Node node) throws IOException {
    Link link = new Link(node, node.renames);
    if (get(path.getParent()).entries.putIfAbsent(path.getFileName().toString(), link) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
  }

  private void unlink(Path path) throws IOException {
    get(path.getParent()).entries.remove(path.getFileName().toString());
  }

  @Override
  public void makeDirectory(Path directory) throws IOException {
    change("mkdir", directory, () -> add(directory, new Node(true)));
  }

  @Override
  public OpenFile create(Path file) throws IOException {
    Node node = new Node(false);
    change("create", file, () -> add(file, node));
    return new Handle(file, node);
  }

  @Override
  public OpenFile open(Path file) throws IOException {
    reading.at("open", file);
    return new Handle(file, get(file));
  }

  @Override
  public List<String> list(Path directory) {
    Node node = find(directory);
    return node == null ? List.of() : new ArrayList<>(node.entries.keySet());
  }

  @Override
  public boolean isDirectory(Path path) {
    Node node = find(path);
    return node != null && node.directory;
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    change(
        "rename",
        to,
        () -> {
          Node node = get(from);
          unlink(to);
          unlink(from);
          node.renames++;
          add(to, node);
        });
  }

  @Override
  public void link(Path existing, Path link) throws IOException {
    change("link", link, () -> add(link, get(existing)));
  }

  @Override
  public void delete(Path path) throws IOException {
    change(
        "delete",
        path,
        () -> {
          if (!list(path).isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
          }
          if (find(path) != null) {
            unlink(path);
          }
        });
  }

  @Override
  public void forceDirectory(Path directory) throws IOException {
    change("force", directory, () -> force(directory, get(directory)));
  }

  private void force(Path path, Node node) {
    if (!path.toString().matches(unforced)) {
      node.durableEntries = Map.copyOf(node.entries);
      node.durableBytes = node.bytes.length;
    }
  }

  @Override
  public void checkPrivate(Path path) throws IOException {
    reading.at("stat", path);
    get(path);
  }

  private final class Handle implements OpenFile {
    private final Path path;
    private final Node node;

    Handle(Path path, Node node) {
      this.path = path;
      this.node = node;
    }

    @Override
    public void append(ByteBuffer bytes) throws IOException {
      change(
          "append",
          path,
          () -> {
            int start = node.bytes.length;
            node.bytes = Arrays.copyOf(node.bytes, start + bytes.remaining());
            bytes.get(node.bytes, start, bytes.remaining());
          });
    }

    @Override
    public void read(ByteBuffer target, long offset) throws IOException {
      reading.at("read", path);
      if (offset < length()) {
        target.put(node.bytes, (int) offset, (int) Math.min(target.remaining(), length() - offset));
      }
    }

    @Override
    public long length() {
      return node.bytes.length;
    }

    @Override
    public void force() throws IOException {
      change("force", path, () -> SimulatedDisk.this.force(path, node));
    }

    @Override
    public void close() {}
  }
}
