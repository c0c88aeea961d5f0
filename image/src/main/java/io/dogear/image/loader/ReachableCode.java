package io.dogear.image.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * The classes that a program's code names, directly or through other classes, and the texts in
 * them. This tells a change that the program could meet from a change beside it.
 */
public final class ReachableCode {
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD_REF = 10;
  private static final int UTF8 = 1;
  private static final Pattern TYPE = Pattern.compile("L([^;<>()\\[.]+)[;<]");

  /** Calls that load a class by a name which need not be in the code, as "class.method". */
  private static final List<String> LOADING_BY_NAME =
      List.of(
          "java/lang/Class.forName",
          "java/lang/ClassLoader.loadClass",
          "java/net/URLClassLoader.",
          "java/lang/invoke/MethodHandles$Lookup.findClass",
          "java/io/ObjectInputStream.read",
          "java/util/ServiceLoader.",
          "java/util/ResourceBundle.getBundle",
          "java/util/logging/LogManager.",
          "java/sql/DriverManager.",
          "java/beans/",
          "javax/");

  private final Set<String> classes = new HashSet<>();
  private final Set<String> texts = new HashSet<>();
  private final Deque<String> pending = new ArrayDeque<>();
  private final ProgramLoader loader;
  private boolean loadsByName;

  /** Whether code outside the libraries does. A library is a jar that holds none of the roots. */
  private boolean ownCodeLoadsByName;

  private boolean readsResources;

  /** Reads all class files that these classes lead to. Loads none. */
  public ReachableCode(ProgramLoader loader, Collection<String> roots) {
    this.loader = loader;
    Set<String> ownLocations = new HashSet<>();
    for (String root : roots) {
      reach(root);
      ClassFile file = loader.classFile(root);
      if (file != null) {
        ownLocations.add(file.location.toString());
      }
    }
    while (!pending.isEmpty()) {
      ClassFile file = loader.classFile(pending.removeFirst());
      try {
        if (file != null) {
          String location = file.location.toString();
          scan(
              new ClassReader(file.bytes()),
              location.endsWith("/") || ownLocations.contains(location));
        }
      } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
        // The JVM could not load it either, so it leads nowhere.
      }
    }
  }

  /** Whether the code names the class of this binary name. */
  public boolean namesClass(String className) {
    return classes.contains(className);
  }

  /** The binary names of the classes that the code names. */
  public Set<String> namedClasses() {
    return Collections.unmodifiableSet(classes);
  }

  /** Whether the program could load the class of this binary name. */
  public boolean mayLoad(String className) {
    return ownCodeLoadsByName
        || classes.contains(className)
        || (loadsByName && !belongsToAnotherProgram(className));
  }

  /**
   * Nearly every library loads classes by name, but those are plug-ins and not programs. Another
   * program is a class with a {@code main} method that this code never names, and its nested
   * classes.
   */
  private boolean belongsToAnotherProgram(String className) {
    String outermost = className.split("\\$", 2)[0];
    ClassFile file = loader.classFile(outermost);
    if (file == null
        || classes.contains(outermost)
        || texts.contains(outermost)
        || texts.contains(className)) {
      return false;
    }
    ClassNode node = new ClassNode();
    try {
      new ClassReader(file.bytes()).accept(node, ClassReader.SKIP_CODE);
    } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
      return false;
    }
    return node.methods.stream().anyMatch(method -> method.name.equals("main"));
  }

  /** Whether the code reads resources, and has a text that stands for this one. */
  public boolean namesResource(String name) {
    if (name.startsWith("META-INF/services/")) {
      return loadsByName;
    }
    String path = "/" + name;
    return readsResources
        && texts.stream()
            .filter(text -> text.chars().anyMatch(Character::isLetter))
            .anyMatch(text -> path.matches(pathPattern(text)));
  }

  /** A text may be the end of a path, a bundle's name, or a concatenation with U+0001 for holes. */
  private static String pathPattern(String text) {
    String literal = Pattern.quote(text.startsWith("/") ? text.substring(1) : text);
    String bundle = Pattern.quote(text.replace('.', '/')) + "(_\\w+)?\\.properties";
    return ".*/(" + literal.replace("\1", "\\E.*\\Q") + "|" + bundle + ")";
  }

  /** Whether the code has this variable's name as a text, or a prefix of it such as "SOLVER_". */
  public boolean namesVariable(String name) {
    for (int end = name.indexOf('_', 1); end > 0; end = name.indexOf('_', end + 1)) {
      String prefix = name.substring(0, end + 1);
      if (texts.contains(prefix) || texts.contains(prefix + "\1")) {
        return true;
      }
    }
    return texts.contains(name);
  }

  /** Whether the code has exactly this text. */
  public boolean hasText(String text) {
    return texts.contains(text);
  }

  private void reach(String className) {
    if (!className.startsWith("java.") && classes.add(className)) {
      pending.add(className);
    }
  }

  private void scan(ClassReader pool, boolean isOwn) {
    char[] buffer = new char[pool.getMaxStringLength()];
    for (int i = 1; i < pool.getItemCount(); i++) {
      int at = pool.getItem(i);
      switch (at == 0 ? 0 : pool.readByte(at - 1)) {
        case CLASS -> reach(pool.readUTF8(at, buffer).replace('/', '.'));
        case STRING -> texts.add(pool.readUTF8(at, buffer));
        case UTF8 -> reachTypesIn(pool.readBytes(at + 2, pool.readUnsignedShort(at)));
        case METHOD_REF -> {
          String method = pool.readUTF8(pool.getItem(pool.readUnsignedShort(at + 2)), buffer);
          String call = pool.readClass(at, buffer) + "." + method;
          boolean byName = LOADING_BY_NAME.stream().anyMatch(call::startsWith);
          loadsByName |= byName;
          ownCodeLoadsByName |= byName && isOwn;
          readsResources |= method.matches("get(System)?Resource.*|getBundle");
        }
        default -> {}
      }
    }
  }

  /** Descriptors and annotations name classes that have no entry of their own in the pool. */
  private void reachTypesIn(byte[] text) {
    Matcher type = TYPE.matcher(new String(text, UTF_8));
    while (type.find()) {
      reach(type.group(1).replace('/', '.'));
    }
  }
}
