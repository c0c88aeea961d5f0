package io.dogear.image.loader;

import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Remembers what the program's own bootstrap methods have given for each {@code invokedynamic} and
 * each dynamic constant. The JVM calls a bootstrap method only once for a site, and the program may
 * later change the call site's target. So a resumed JVM must link the site to the restored object.
 */
public final class LinkedSites {
  /** Bootstrap methods in these packages only make caches, which may start afresh. */
  private static final List<String> CACHING =
      List.of("java/", "jdk/", "org/codehaus/groovy/", "scala/runtime/");

  private static final String LOOKUP = "(Ljava/lang/invoke/MethodHandles$Lookup;";
  private static final int METHOD_HANDLE = 15;
  private static final Handle LINK =
      new Handle(
          H_INVOKESTATIC,
          Type.getInternalName(LinkedSites.class),
          "link",
          LOOKUP
              + "Ljava/lang/String;Ljava/lang/Object;Ljava/lang/String;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;",
          false);

  /** For each class, what its sites are linked to, by their names. A constant may be null. */
  private static final ClassValue<Map<String, Optional<Object>>> LINKED =
      new ClassValue<>() {
        @Override
        protected Map<String, Optional<Object>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private LinkedSites() {}

  /** Stands in for a bootstrap method. Only rewritten classes call this. */
  public static @Nullable Object link(
      MethodHandles.Lookup caller,
      String name,
      Object type,
      String site,
      MethodHandle bootstrap,
      Object... arguments)
      throws Throwable {
    Class<?> owner = caller.lookupClass();
    Optional<Object> known = LINKED.get(owner).get(site);
    if (known == null) {
      List<Object> operands = new ArrayList<>(List.of(caller, name, type));
      operands.addAll(Arrays.asList(arguments));
      Optional<Object> made = Optional.ofNullable(bootstrap.invokeWithArguments(operands));
      note(owner);
      known = Objects.requireNonNullElse(LINKED.get(owner).putIfAbsent(site, made), made);
    }
    return known.orElse(null);
  }

  private static void note(Class<?> owner) {
    if (owner.getClassLoader() instanceof ProgramLoader loader
        && GeneratedClasses.find(owner) == null) {
      loader.withLinkedSites().add(owner);
    }
  }

  /** Writes what the sites of a class are linked to. */
  public static void save(Class<?> owner, RecordWriter out) {
    Map<String, Optional<Object>> linked = new TreeMap<>(LINKED.get(owner));
    out.writeInt(linked.size());
    linked.forEach(
        (site, value) -> {
          out.writeString(site);
          out.writeReference(value.orElse(null), "a call site or constant of " + owner.getName());
        });
  }

  /** Has the sites of a class link to what {@link #save} wrote. */
  public static void load(Class<?> owner, RecordReader in) {
    for (int left = in.readCount(); left > 0; left--) {
      LINKED.get(owner).put(in.readString(), Optional.ofNullable(in.readReference()));
      note(owner);
    }
  }

  /** Points each of a class's sites at {@link #link}, if its bootstrap method is the program's. */
  static byte[] install(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    if (!mayHaveOwnBootstrap(reader)) {
      return classFile;
    }
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    for (MethodNode method : node.methods) {
      Map<String, Integer> namesakes = new HashMap<>();
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof LdcInsnNode load) {
          load.cst = redirected(load.cst);
        } else if (instruction instanceof InvokeDynamicInsnNode call) {
          String site =
              method.name
                  + method.desc
                  + " "
                  + call.name
                  + call.desc
                  + " "
                  + digest(call.bsm, call.bsmArgs);
          Arrays.setAll(call.bsmArgs, i -> redirected(call.bsmArgs[i]));
          if (isOwn(call.bsm.getOwner(), call.bsm.getDesc())) {
            call.bsmArgs =
                prefixed(
                    site + " " + namesakes.merge(site, 1, Integer::sum), call.bsm, call.bsmArgs);
            call.bsm = LINK;
          }
        }
      }
    }
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  private static Object redirected(Object value) {
    if (!(value instanceof ConstantDynamic constant)) {
      return value;
    }
    Handle bootstrap = constant.getBootstrapMethod();
    Object[] arguments = new Object[constant.getBootstrapMethodArgumentCount()];
    Arrays.setAll(arguments, constant::getBootstrapMethodArgument);
    String site =
        constant.getName() + constant.getDescriptor() + " " + digest(bootstrap, arguments);
    Arrays.setAll(arguments, i -> redirected(arguments[i]));
    return isOwn(bootstrap.getOwner(), bootstrap.getDesc())
        ? new ConstantDynamic(
            constant.getName(),
            constant.getDescriptor(),
            LINK,
            prefixed(site, bootstrap, arguments))
        : new ConstantDynamic(constant.getName(), constant.getDescriptor(), bootstrap, arguments);
  }

  /** Tells sites apart by their bootstrap methods and arguments, in a text of bounded length. */
  private static String digest(Handle bootstrap, Object[] arguments) {
    StringBuilder text = new StringBuilder(bootstrap.toString());
    for (Object argument : arguments) {
      text.append('\0')
          .append(argument instanceof Number ? argument.getClass().getName() : "")
          .append(argument);
    }
    return UUID.nameUUIDFromBytes(text.toString().getBytes(StandardCharsets.UTF_8)).toString();
  }

  private static Object[] prefixed(String site, Handle bootstrap, Object[] arguments) {
    List<Object> all = new ArrayList<>(List.of(site, bootstrap));
    all.addAll(List.of(arguments));
    return all.toArray();
  }

  private static boolean mayHaveOwnBootstrap(ClassReader pool) {
    char[] buffer = new char[pool.getMaxStringLength()];
    for (int i = 1; i < pool.getItemCount(); i++) {
      int at = pool.getItem(i);
      if (at != 0
          && pool.readByte(at - 1) == METHOD_HANDLE
          && pool.readConst(i, buffer) instanceof Handle handle
          && isOwn(handle.getOwner(), handle.getDesc())) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOwn(String owner, String descriptor) {
    for (String prefix : CACHING) {
      if (owner.startsWith(prefix)) {
        return false;
      }
    }
    return descriptor.startsWith(LOOKUP);
  }
}
