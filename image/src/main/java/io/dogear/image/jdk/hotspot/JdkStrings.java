package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;

/** A string as the JDK holds it: bytes, which are Latin-1 or else UTF-16 in the machine's order. */
public final class JdkStrings {
  private static final long VALUE = UNSAFE.objectFieldOffset(String.class, "value");
  private static final long CODER = UNSAFE.objectFieldOffset(String.class, "coder");

  private JdkStrings() {}

  /** The string's own array, which the caller must not change. */
  public static byte[] bytes(String text) {
    return (byte[]) UNSAFE.getReference(text, VALUE);
  }

  public static boolean isUtf16(String text) {
    return UNSAFE.getByte(text, CODER) != 0;
  }

  /** Makes a string that takes over this array. */
  public static String of(byte[] bytes, boolean utf16) {
    String text = (String) JdkInternals.allocate(String.class);
    UNSAFE.putReference(text, VALUE, bytes);
    UNSAFE.putByte(text, CODER, (byte) (utf16 ? 1 : 0));
    UNSAFE.storeStoreFence();
    return text;
  }
}
