package io.dogear.files.jdk;

import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;

/**
 * Tells from a class file whether its code could reach a file, a socket or a process. Patching the
 * JDK takes time, which a program that only computes and prints need not spend.
 *
 * <p>It lists what is harmless, so that a JDK class that it has never heard of counts as reaching.
 */
public final class IoReachability {
  private static final int METHOD_REF = 10;
  private static final int INTERFACE_METHOD_REF = 11;

  private static final List<String> JDK_PREFIXES =
      List.of("java/", "javax/", "jdk/", "sun/", "com/sun/", "org/w3c/", "org/xml/");
  private static final Set<String> HARMLESS_PACKAGES =
      Set.of(
          "java/io",
          "java/lang",
          "java/lang/ref",
          "java/lang/runtime",
          "java/math",
          "java/nio",
          "java/nio/charset",
          "java/text",
          "java/time",
          "java/time/format",
          "java/time/temporal",
          "java/util",
          "java/util/concurrent",
          "java/util/concurrent/atomic",
          "java/util/concurrent/locks",
          "java/util/function",
          "java/util/random",
          "java/util/regex",
          "java/util/stream",
          "java/lang/foreign");
  private static final Set<String> HARMLESS_CLASSES =
      Set.of(
          "java/lang/invoke/LambdaMetafactory",
          "java/lang/invoke/StringConcatFactory",
          "java/lang/reflect/Array");

  /** The exceptions in the harmless packages, as the start of "class.method(parameters". */
  private static final List<String> REACHING =
      List.of(
          "java/io/File",
          "java/io/RandomAccessFile",
          "java/io/PrintStream.<init>(Ljava/lang/String;",
          "java/io/PrintWriter.<init>(Ljava/lang/String;",
          "java/util/Formatter.<init>(Ljava/lang/String;",
          "java/lang/foreign/Arena.global(",
          "java/lang/foreign/Linker.downcallHandle(",
          "java/lang/foreign/SymbolLookup",
          "java/lang/ProcessBuilder",
          "java/lang/Runtime.exec(",
          "java/lang/Runtime.load",
          "java/lang/System.load",
          "java/lang/System.getLogger(",
          "java/lang/System.inheritedChannel(");

  private IoReachability() {}

  /** Whether the JDK must be watched before this class runs. */
  public static boolean canReachIo(byte[] classFile) {
    ClassReader pool = new ClassReader(classFile);
    char[] buffer = new char[pool.getMaxStringLength()];
    for (int i = 1; i < pool.getItemCount(); i++) {
      int at = pool.getItem(i);
      int tag = at == 0 ? 0 : pool.readByte(at - 1);
      if (tag == METHOD_REF || tag == INTERFACE_METHOD_REF) {
        String owner = pool.readClass(at, buffer);
        if (startsWithAny(owner, JDK_PREFIXES) && !HARMLESS_CLASSES.contains(owner)) {
          int member = pool.getItem(pool.readUnsignedShort(at + 2));
          String method = pool.readUTF8(member, buffer).concat(pool.readUTF8(member + 2, buffer));
          if (!HARMLESS_PACKAGES.contains(owner.substring(0, owner.lastIndexOf('/')))
              || startsWithAny(String.join(".", owner, method), REACHING)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static boolean startsWithAny(String text, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (text.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
