package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import java.util.BitSet;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of a heap's strings are interned.
 *
 * <p>The only way to ask is to intern a copy, which takes microseconds when it is done millions of
 * times. So once there have been many strings, the JVM's table is listed, and from then on only
 * strings with a hash code from that list are asked about.
 */
public final class InternedStrings {
  private static final int ASKED_BEFORE_LISTING = 20_000;
  private static final int FILTER_SHIFT = 9;
  private static final String INTERNAL = "com.sun.management.internal.";

  /** Has each kind of character that the listing escapes, and proves that it was understood. */
  private static final String PROBE = "a \\ \t\n\r\0\u007f\u00e9\u4e16\ud83d\ude00\ud800";

  private int asked;
  private @Nullable BitSet listed;

  /** Whether this very object is in the JVM's table. Asking does not put it there. */
  @SuppressWarnings({"ReferenceEquality", "StringEquality"})
  public boolean contains(String text) {
    if (listed == null && ++asked == ASKED_BEFORE_LISTING) {
      listed = list();
    }
    return (listed == null || listed.get(bit(text.hashCode())))
        && new String(text).intern() == text;
  }

  /** A filter that passes every interned string, or null if this JVM does not list them. */
  static @Nullable BitSet list() {
    int probe = bit(PROBE.hashCode());
    if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
      return null;
    }
    UNSAFE.ensureClassInitialized(JdkInternals.type(INTERNAL + "PlatformMBeanProviderImpl"));
    Class<?> commands = JdkInternals.type(INTERNAL + "DiagnosticCommandImpl");
    Object bean = JdkMethods.callStatic(commands.getName(), "getDiagnosticCommandMBean");
    if (bean == null) {
      return null;
    }
    String listing =
        String.valueOf(
            JdkMethods.call(commands, "executeDiagnosticCommand", bean, "VM.stringtable -verbose"));
    BitSet filter = new BitSet(1 << (Integer.SIZE - FILTER_SHIFT));
    for (String line : (Iterable<String>) listing.lines()::iterator) {
      if (!line.isEmpty() && Character.isDigit(line.charAt(0))) {
        filter.set(bit(hash(line, line.indexOf(": ") + 2)));
      }
    }
    return filter.get(probe) ? filter : null;
  }

  /** The hash code of the text in a line: modified UTF-8, with escapes for all but plain ASCII. */
  private static int hash(String line, int start) {
    int hash = 0;
    int character = 0;
    int missingBytes = 0;
    for (int i = start; i < line.length(); ) {
      int next = line.charAt(i++);
      if (next == '\\') {
        next =
            switch (line.charAt(i++)) {
              case 't' -> '\t';
              case 'n' -> '\n';
              case 'r' -> '\r';
              case 'x' -> {
                i += 2;
                yield HexFormat.fromHexDigits(line, i - 2, i);
              }
              default -> '\\';
            };
      }
      if (missingBytes > 0) {
        character = (character << 6) | (next & 0x3f);
        missingBytes--;
      } else {
        missingBytes = next < 0x80 ? 0 : next < 0xe0 ? 1 : 2;
        character = next < 0x80 ? next : next & 0x1f;
      }
      if (missingBytes == 0) {
        hash = 31 * hash + character;
      }
    }
    return hash;
  }

  private static int bit(int hash) {
    return (hash * 0x9e37_79b9) >>> FILTER_SHIFT;
  }
}
