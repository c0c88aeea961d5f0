package io.dogear.image.loader;

import java.net.URL;
import java.util.jar.Manifest;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One of the program's class files, as it is on the class path. */
public final class ClassFile {
  private final byte[] bytes;

  /** The contents as a Java agent has changed them, once the loader has asked the agents. */
  volatile byte @Nullable [] instrumented;

  final URL location;
  final @Nullable Manifest manifest;

  ClassFile(byte[] bytes, URL location, @Nullable Manifest manifest) {
    this.bytes = bytes;
    this.location = location;
    this.manifest = manifest;
  }

  /** The contents, which the caller must not change. */
  public byte[] bytes() {
    return bytes;
  }

  /** Whether this file is in a directory, or in the same jar as another file. */
  public boolean isBuiltWith(ClassFile other) {
    String place = location.toString();
    return place.endsWith("/") || place.equals(other.location.toString());
  }

  /** The CRC-32C of the contents in the high half, and their CRC-32 in the low half. */
  public long fingerprint() {
    CRC32C high = new CRC32C();
    high.update(bytes);
    CRC32 low = new CRC32();
    low.update(bytes);
    return high.getValue() << 32 | low.getValue();
  }
}
