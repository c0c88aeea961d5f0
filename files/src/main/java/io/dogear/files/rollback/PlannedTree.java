package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The file system as the rollback is to leave it. The tree starts out as the real one, which it
 * reads as paths are looked up, and changing the tree changes nothing on disk.
 */
final class PlannedTree {
  /** A name in a directory, with all that is under it. */
  static final class TreeNode {
    final FileType type;
    final PlannedFile file;

    /** Where the node is on disk now; null if it has yet to be made. */
    final @Nullable Path path;

    /** The directory that holds the node now; null for something in the job directory. */
    final @Nullable TreeNode diskParent;

    /** Where a symbolic link that has yet to be made points. */
    String target = "";

    /** Whether the node only stands for something that is gone and will not be made. */
    boolean missing;

    @Nullable TreeNode parent;
    String name = "";

    /** The names that have been looked up. An empty one is known to be absent. */
    private final Map<String, Optional<TreeNode>> children = new HashMap<>();

    TreeNode(FileType type, PlannedFile file, @Nullable Path path, @Nullable TreeNode diskParent) {
      this.type = type;
      this.file = file;
      this.path = path;
      this.diskParent = diskParent;
    }

    /** Where the rollback is to leave the node; null if nowhere. */
    @Nullable Path destination() {
      if (parent == null) {
        return path != null && path.getParent() == null ? path : null;
      }
      Path above = parent.destination();
      return above == null ? null : above.resolve(name);
    }

    /** Whether the node keeps its directory and its name. That directory itself may move. */
    boolean stays() {
      return path != null
          && (path.getParent() == null
              || (diskParent != null
                  && diskParent.equals(parent)
                  && name.equals(String.valueOf(path.getFileName()))));
    }
  }

  private record InodeKey(long device, long inode) {}

  private final FileLayer disk;
  private final TreeNode root;
  private final List<TreeNode> nodes = new ArrayList<>();
  private final Map<InodeKey, PlannedFile> files = new HashMap<>();

  private final Set<TreeNode> changedDirectories = new LinkedHashSet<>();

  PlannedTree(FileLayer disk) {
    this.disk = disk;
    this.root = new TreeNode(FileType.DIRECTORY, new PlannedFile(null, null), Path.of("/"), null);
  }

  /** All nodes that have been looked up or added, whether or not they are still in the tree. */
  List<TreeNode> nodes() {
    return List.copyOf(nodes);
  }

  /** The directories on disk in which a name has been added to the tree or taken from it. */
  List<Path> changedDirectories() {
    return changedDirectories.stream().map(node -> node.path).filter(Objects::nonNull).toList();
  }

  boolean isChanged(TreeNode directory) {
    return changedDirectories.contains(directory);
  }

  /** The node at an absolute path, which may be a missing one; null if there is none. */
  @Nullable TreeNode find(Path path) throws IOException {
    TreeNode node = root;
    for (Path name : path) {
      node = child(node, name.toString());
      if (node == null) {
        break;
      }
    }
    return node;
  }

  /** The node at an absolute path, unless that is a missing one. */
  @Nullable TreeNode existing(Path path) throws IOException {
    TreeNode node = find(path);
    return node == null || node.missing ? null : node;
  }

  @Nullable TreeNode child(TreeNode directory, String name) throws IOException {
    if (!directory.children.containsKey(name)) {
      Path path = directory.path == null ? null : directory.path.resolve(name);
      FileStatus status =
          path == null || directory.type != FileType.DIRECTORY ? null : disk.status(path);
      directory.children.put(name, Optional.empty());
      if (path != null && status != null) {
        attach(onDisk(path, status, directory), directory, name);
      }
    }
    return requireNonNull(directory.children.get(name)).orElse(null);
  }

  /** A node for something that is on disk: in this directory, or else in the job directory. */
  TreeNode onDisk(Path path, FileStatus status, @Nullable TreeNode directory) {
    PlannedFile file =
        files.computeIfAbsent(
            new InodeKey(status.device(), status.inode()), _ -> new PlannedFile(path, status));
    return add(new TreeNode(status.type(), file, path, directory));
  }

  /** A node for something that the rollback is to make. */
  TreeNode toMake(FileType type, int mode) {
    TreeNode node = add(new TreeNode(type, new PlannedFile(null, null), null, null));
    node.file.mode = mode;
    return node;
  }

  /** A node that stands for something that is gone. */
  TreeNode missing(FileType type) {
    TreeNode node = toMake(type, 0777);
    node.missing = true;
    return node;
  }

  private TreeNode add(TreeNode node) {
    nodes.add(node);
    return node;
  }

  /** Puts a node at a path that is free, under missing directories if need be. */
  void attach(TreeNode node, Path path) throws IOException {
    Path above = FileLayer.parent(path);
    TreeNode directory = find(above);
    if (directory == null) {
      directory = missing(FileType.DIRECTORY);
      attach(directory, above);
    }
    changedDirectories.add(directory);
    attach(node, directory, String.valueOf(path.getFileName()));
  }

  void attach(TreeNode node, TreeNode directory, String name) {
    directory.children.put(name, Optional.of(node));
    node.parent = directory;
    node.name = name;
  }

  void detach(TreeNode node) {
    changedDirectories.add(requireNonNull(node.parent));
    requireNonNull(node.parent).children.put(node.name, Optional.empty());
    node.parent = null;
  }

  /**
   * Gives the names of one file to a new file with the planned contents, and spares the old one.
   */
  void replaceByCopy(List<TreeNode> names) {
    PlannedFile old = names.getFirst().file;
    PlannedFile copy = new PlannedFile(null, null);
    copy.content = old.content;
    copy.mode = old.mode;
    copy.modified = old.modified;
    for (TreeNode node : names) {
      TreeNode directory = node.parent;
      if (directory != null) {
        detach(node);
        attach(add(new TreeNode(FileType.FILE, copy, null, null)), directory, node.name);
      }
    }
  }

  /** Whether anything that exists is to stay in a directory. */
  boolean holdsAnything(TreeNode directory) throws IOException {
    for (String name : directory.path == null ? List.<String>of() : disk.list(directory.path)) {
      if (!directory.children.containsKey(name)) {
        return true;
      }
    }
    for (Optional<TreeNode> child : directory.children.values()) {
      if (child.isPresent() && (!child.get().missing || holdsAnything(child.get()))) {
        return true;
      }
    }
    return false;
  }
}
