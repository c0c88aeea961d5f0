package io.dogear.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.BuildMapping;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The identity hashes of classes and of the JDK's enum constants, which a program may have stored
 * in its own objects and tables.
 *
 * <p>A hash can only be given to an object that has none, and a JVM hashes many classes as it links
 * its first lambdas. So the hashes of the JDK's classes are {@linkplain #adopt adopted} before a
 * rank does anything else.
 */
public final class ClassHashes {
  /** The part with the hashes of the JDK's classes and constants. */
  public static final String JDK_PART = "hashes.jdk";

  private static final String PROGRAM_PART = "hashes.program";

  private final ProgramLoader loader;
  private final Set<String> searched = new HashSet<>();

  /** By name, since a table keyed by classes would hash them all. */
  private final Map<String, Class<?>> jdkClasses = new TreeMap<>();

  ClassHashes(ProgramLoader loader) {
    this.loader = loader;
  }

  /**
   * Gives this JVM the hashes in a {@link #JDK_PART}. It links no lambda, and so hashes nothing.
   */
  public static void adopt(byte[] part) {
    adopt(part, ClassHashes.class.getClassLoader());
  }

  private static List<Class<?>> adopt(byte[] part, ClassLoader source) {
    List<Class<?>> types = new ArrayList<>();
    Decoder in = new Decoder(part, "the hashes of classes");
    while (in.hasMore() && IdentityHashes.works()) {
      String name = in.getString();
      // The JDK's hashes are adopted before any other class of Dogear's may load.
      boolean isJdks = source.equals(ClassLoader.getPlatformClassLoader());
      Class<?> type = find(isJdks ? name : BuildMapping.of(source).className(name), source);
      String constant = in.getString();
      int hash = in.getInt() & Integer.MAX_VALUE;
      // An update of the JDK may have removed the class. The heap reader refuses if it needs it.
      if (type != null && constant.isEmpty()) {
        IdentityHashes.offer(type, hash);
        types.add(type);
      } else if (type != null && constant(type, constant) instanceof Enum<?> value) {
        IdentityHashes.offer(value, hash);
      }
    }
    return types;
  }

  /** Takes over a checkpoint's classes, before its heap is read. */
  synchronized void restore(PartSource parts) {
    if (parts.has(JDK_PART)) {
      remember(adopt(SmallParts.read(parts, JDK_PART), ClassHashes.class.getClassLoader()));
      adopt(SmallParts.read(parts, PROGRAM_PART), loader);
    }
  }

  /**
   * Finds the JDK's classes that the program's class files name. A key's hash code may use such a
   * class although the key has no reference to it.
   */
  synchronized void search() {
    Pattern jdkName = Pattern.compile("javax?/[\\w/$]+");
    for (LoadedClass loaded : loader.classes()) {
      if (searched.add(loaded.type().getName())) {
        Matcher names = jdkName.matcher(new String(loaded.original().bytes(), ISO_8859_1));
        while (names.find()) {
          String name = names.group().replace('/', '.');
          Class<?> type =
              searched.add(name) ? find(name, ClassLoader.getPlatformClassLoader()) : null;
          if (type != null) {
            jdkClasses.put(name, type);
          }
        }
      }
    }
  }

  /** Writes the hashes that have been given out, of the known classes and those of a heap. */
  synchronized void write(Collection<Class<?>> ofHeap, PartSink parts) {
    search();
    remember(ofHeap);
    Encoder jdk = new Encoder();
    // Classes come first: initialising an enum may hash some.
    jdkClasses.values().forEach(type -> put(type, "", type, jdk));
    for (Class<?> type : jdkClasses.values()) {
      if (type.isEnum() && ClassOrigin.isJdk(type) && JvmClasses.isInitialised(type)) {
        for (Field field : type.getDeclaredFields()) {
          if (field.isEnumConstant() && RawFields.staticReference(field) instanceof Enum<?> value) {
            put(type, field.getName(), value, jdk);
          }
        }
      }
    }
    SmallParts.write(parts, JDK_PART, jdk.toBytes());
    Encoder program = new Encoder();
    loader.classes().forEach(loaded -> put(loaded.type(), "", loaded.type(), program));
    SmallParts.write(parts, PROGRAM_PART, program.toBytes());
  }

  private void remember(Collection<Class<?>> types) {
    for (Class<?> type : types) {
      // A dynamic language files the MPI classes, and all that it finds in them, under their
      // hashes.
      if ((ClassOrigin.isJdk(type) || ClassOrigin.isDogear(type))
          && !type.isHidden()
          && !type.isPrimitive()) {
        jdkClasses.put(type.getName(), type);
      }
    }
  }

  private static void put(Class<?> type, String constant, Object object, Encoder out) {
    int hash = IdentityHashes.peek(object);
    // An enum is listed for the sake of its constants, even if nothing has hashed it.
    if (hash != 0 || (constant.isEmpty() && type.isEnum())) {
      out.putString(type.getName()).putString(constant).putInt(System.identityHashCode(object));
    }
  }

  private static @Nullable Class<?> find(String name, ClassLoader source) {
    try {
      return Class.forName(name, false, source);
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  private static @Nullable Object constant(Class<?> type, String name) {
    for (Field field : type.getDeclaredFields()) {
      if (field.isEnumConstant() && field.getName().equals(name)) {
        return RawFields.staticReference(field);
      }
    }
    return null;
  }
}
