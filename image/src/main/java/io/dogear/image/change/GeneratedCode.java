package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;
import static org.objectweb.asm.Opcodes.ASM9;

import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/**
 * The generated classes of a checkpoint. They come back from their saved files whatever the build,
 * so they go on using the names that the old build had.
 */
final class GeneratedCode {
  private final Set<ByteBuffer> files = new HashSet<>();
  private final Map<String, List<ClassNode>> byName = new TreeMap<>();

  void add(byte[] classFile) {
    if (files.add(ByteBuffer.wrap(classFile))) {
      ClassNode node = new ClassNode();
      new ClassReader(classFile).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      byName.computeIfAbsent(node.name, _ -> new ArrayList<>()).add(node);
    }
  }

  Set<String> names() {
    return byName.keySet();
  }

  Stream<ClassNode> all() {
    return byName.values().stream().flatMap(List::stream);
  }

  /** Several loaders may each have a class of one name. */
  List<ClassNode> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  /**
   * Reports each class of the old build whose change the generated classes can't follow, and why.
   *
   * @param edited the classes that differ in more than debug information
   */
  void check(BuildPair builds, Set<String> edited, BiConsumer<String, String> refusal) {
    if (edited.isEmpty()) {
      return;
    }
    Map<String, String> reasons = new TreeMap<>();
    for (String name : byName.keySet()) {
      if (edited.contains(name)) {
        reasons.put(
            name,
            binaryName(name)
                + " has changed, and a class loader of the program's own has a copy with the old code");
      }
      Remapper references = new References(builds, edited, binaryName(name), reasons);
      named(name).forEach(node -> node.accept(new ClassRemapper(new ClassNode(), references)));
    }
    reasons.forEach(refusal);
  }

  /** Hears of every name that one generated class uses, and renames nothing. */
  private static final class References extends Remapper {
    private final BuildPair builds;
    private final Set<String> edited;
    private final String user;
    private final Map<String, String> reasons;

    References(BuildPair builds, Set<String> edited, String user, Map<String, String> reasons) {
      super(ASM9);
      this.builds = builds;
      this.edited = edited;
      this.user = user;
      this.reasons = reasons;
    }

    @Override
    public String map(String name) {
      if (builds.old.node(name) != null
          && (!builds.renumbering.className(name).equals(name)
              || (edited.contains(name) && builds.now.node(name) == null))) {
        refuse(name, binaryName(name));
      }
      return name;
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
      for (String type : builds.old.withSupertypes(owner)) {
        if (edited.contains(type)
            && declares(builds.old, type, name, descriptor)
            && (!builds.renumbering.methodName(type, name).equals(name)
                || builds.now.withSupertypes(owner).stream()
                    .noneMatch(each -> declares(builds.now, each, name, descriptor)))) {
          refuse(type, "the method " + binaryName(type) + "." + name);
        }
      }
      return name;
    }

    private static boolean declares(
        BuildClasses build, String type, String method, String descriptor) {
      ClassNode node = build.node(type);
      return node != null && BuildClasses.method(node, method, descriptor) != null;
    }

    private void refuse(String owner, String what) {
      reasons.putIfAbsent(
          owner, what + " is gone or renumbered, and the generated class " + user + " uses it");
    }
  }
}
