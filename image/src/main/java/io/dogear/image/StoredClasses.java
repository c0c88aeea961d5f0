package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.Program;
import java.util.*;
import org.objectweb.asm.ClassReader;

/**
 * The program's own class files, which a checkpoint carries so that a later build can be compared
 * with them. Own classes are those that the main class leads to, in directories or in its own jar.
 */
final class StoredClasses {
  /** The classes beyond this size are left to the job's copy of its class path. */
  private static final int MAX_BYTES = 512 << 10;

  private static final int CLASS = 7;

  private StoredClasses() {}

  /** Encodes the classes, nearest to the main class first. */
  static byte[] encode(Program program) {
    Encoder out = new Encoder();
    ClassFile main = Objects.requireNonNull(program.loader().classFile(program.mainClassName()));
    Set<String> seen = new HashSet<>(Set.of(program.mainClassName()));
    for (Deque<String> pending = new ArrayDeque<>(seen); !pending.isEmpty(); ) {
      String name = pending.removeFirst();
      ClassFile file = program.loader().classFile(name);
      if (file == null || !file.isBuiltWith(main)) {
        continue;
      } else if (out.size() + file.bytes().length > MAX_BYTES) {
        break;
      }
      out.putString(name).putBytes(file.bytes());
      for (String named : classesNamedIn(file.bytes())) {
        if (!named.startsWith("java.") && !named.startsWith("[") && seen.add(named)) {
          pending.add(named);
        }
      }
    }
    return out.toBytes();
  }

  /** The class files by their binary names. */
  static Map<String, byte[]> decode(byte[] bytes) {
    Map<String, byte[]> files = new HashMap<>();
    for (Decoder in = new Decoder(bytes, "the stored classes"); in.hasMore(); ) {
      files.put(in.getString(), in.getBytes());
    }
    return files;
  }

  private static List<String> classesNamedIn(byte[] classFile) {
    List<String> names = new ArrayList<>();
    try {
      ClassReader pool = new ClassReader(classFile);
      char[] buffer = new char[pool.getMaxStringLength()];
      for (int i = 1; i < pool.getItemCount(); i++) {
        int at = pool.getItem(i);
        if (at != 0 && pool.readByte(at - 1) == CLASS) {
          names.add(pool.readUTF8(at, buffer).replace('/', '.'));
        }
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException notAClassFile) {
      // The JVM could not load it either, so it leads nowhere.
    }
    return names;
  }
}
