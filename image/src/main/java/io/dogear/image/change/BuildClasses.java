package io.dogear.image.change;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.method.MethodBody;
import io.dogear.image.loader.PollInserter;
import java.util.*;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.*;

/**
 * The classes of one build by their internal names, parsed as they are asked for. They have their
 * polls, as they do when they run.
 */
final class BuildClasses {
  private final Function<String, byte @Nullable []> files;
  private final Map<String, Optional<byte[]>> read = new HashMap<>();
  private final Map<String, Optional<ClassNode>> nodes = new HashMap<>();
  private final Map<MethodNode, MethodBody> bodies = new HashMap<>();

  /** Reads class files from a function of their binary names. */
  BuildClasses(Function<String, byte @Nullable []> files) {
    this.files = files;
  }

  static String binaryName(String internalName) {
    return internalName.replace('/', '.');
  }

  static String internalName(String binaryName) {
    return binaryName.replace('.', '/');
  }

  /** The outermost class of a name. A compiler numbers lambdas and classes within such a family. */
  static String familyOf(String name) {
    int end = name.indexOf('$', name.lastIndexOf('/') + 2);
    return end < 0 ? name : name.substring(0, end);
  }

  /** A class file without debug information and with its constant pool in order, or no bytes. */
  byte[] canonical(String name) {
    byte[] file = file(name);
    if (file == null || node(name) == null) {
      return new byte[0];
    }
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(file).accept(writer, ClassReader.SKIP_DEBUG);
    return writer.toByteArray();
  }

  /** A class without its code and its debug information. */
  ClassNode declarations(String name) {
    ClassNode node = new ClassNode();
    new ClassReader(Objects.requireNonNull(file(name)))
        .accept(node, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    return node;
  }

  byte @Nullable [] file(String name) {
    return name.startsWith("java/") || name.startsWith("[")
        ? null
        : read.computeIfAbsent(name, _ -> Optional.ofNullable(files.apply(binaryName(name))))
            .orElse(null);
  }

  /** Whether a class's file has a text anywhere, which is far quicker to tell than its meaning. */
  boolean mentions(String name, String text) {
    byte[] file = file(name);
    // A class file spells other characters in its own variant of UTF-8.
    return file != null
        && (!US_ASCII.newEncoder().canEncode(text) || new String(file, ISO_8859_1).contains(text));
  }

  byte[] withPolls(String name) {
    return PollInserter.insert(Objects.requireNonNull(file(name)));
  }

  /** Null if the build has no such class, or if its file is not a class file. */
  @Nullable ClassNode node(String name) {
    return nodes.computeIfAbsent(name, this::parse).orElse(null);
  }

  private Optional<ClassNode> parse(String name) {
    if (file(name) == null) {
      return Optional.empty();
    }
    try {
      ClassNode node = new ClassNode();
      new ClassReader(withPolls(name)).accept(node, ClassReader.EXPAND_FRAMES);
      return Optional.of(node).filter(parsed -> parsed.name.equals(name));
    } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
      return Optional.empty();
    }
  }

  MethodBody body(ClassNode owner, MethodNode method) {
    return bodies.computeIfAbsent(method, _ -> new MethodBody(owner.name, method));
  }

  static @Nullable MethodNode method(ClassNode owner, String name, String descriptor) {
    return owner.methods.stream()
        .filter(method -> method.name.equals(name) && method.desc.equals(descriptor))
        .findAny()
        .orElse(null);
  }

  static @Nullable FieldNode field(ClassNode owner, String name) {
    return owner.fields.stream().filter(field -> field.name.equals(name)).findAny().orElse(null);
  }

  /** A class with all its superclasses and interfaces, as far as the build has them. */
  Set<String> withSupertypes(String name) {
    Set<String> all = new LinkedHashSet<>();
    for (Deque<String> pending = new ArrayDeque<>(List.of(name)); !pending.isEmpty(); ) {
      String next = pending.pop();
      byte[] file = all.add(next) ? file(next) : null;
      if (file != null) {
        try {
          ClassReader header = new ClassReader(file);
          Stream.ofNullable(header.getSuperName()).forEach(pending::add);
          pending.addAll(List.of(header.getInterfaces()));
        } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
          // The comparison of that class reports this.
        }
      }
    }
    return all;
  }

  /** Whether a method is the body of a lambda, as javac, kotlinc and scalac name those. */
  static boolean isLambdaBody(String method) {
    return method.contains("lambda$")
        || method.contains("$lambda-")
        || method.contains("$anonfun$");
  }

  /** Whether a class's name has a number from its compiler, or is nested in such a class. */
  boolean isNumbered(String name) {
    ClassNode node = name.contains("$") ? node(name) : null;
    if (node == null) {
      return false;
    }
    String outer = outerOf(node);
    return node.outerClass != null
        || isSwitchTable(name)
        || (outer != null && name.length() > outer.length() && isNumbered(outer));
  }

  /** The class that a member class, a local class or an anonymous class is declared in. */
  static @Nullable String outerOf(ClassNode node) {
    InnerClassNode own = entryOf(node);
    return own != null && own.outerName != null ? own.outerName : node.outerClass;
  }

  /** A nested class's name in the source, or null if it is anonymous. */
  static @Nullable String simpleNameOf(ClassNode node) {
    InnerClassNode own = entryOf(node);
    // Groovy and Scala give an anonymous class a simple name, which ends in its number.
    return own == null || own.innerName == null || own.innerName.matches("(.*_closure|.*\\$)?\\d+")
        ? null
        : own.innerName;
  }

  private static @Nullable InnerClassNode entryOf(ClassNode node) {
    return node.innerClasses.stream()
        .filter(inner -> inner.name.equals(node.name))
        .findAny()
        .orElse(null);
  }

  /**
   * Whether a class only holds the tables by which switches find their cases for enum constants.
   * Such a class can be initialised again at any time.
   */
  boolean isSwitchTable(String name) {
    ClassNode node = name.contains("$") ? node(name) : null;
    return node != null
        && (node.access & ACC_SYNTHETIC) != 0
        && node.methods.stream().allMatch(method -> method.name.equals("<clinit>"))
        && node.fields.stream().allMatch(field -> field.name.contains("SwitchMap"));
  }

  /** The constants that a switch table numbers, in the order of their numbers. */
  List<String> casesOf(String tableClass, String table) {
    List<String> cases = new ArrayList<>();
    List<String> allFields = new ArrayList<>();
    for (MethodNode initialiser : Objects.requireNonNull(node(tableClass)).methods) {
      for (AbstractInsnNode instruction : initialiser.instructions) {
        if (instruction instanceof FieldInsnNode field) {
          allFields.add(field.name);
          if (field.name.equals(table)
              && field.getOpcode() == GETSTATIC
              && field.getNext() instanceof FieldInsnNode constant) {
            cases.add(constant.name);
          }
        }
      }
    }
    return cases.isEmpty() ? allFields : cases;
  }
}
