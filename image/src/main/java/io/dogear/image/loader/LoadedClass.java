package io.dogear.image.loader;

/** A class of the program that is in this JVM. Its files may have changed since it loaded. */
public final class LoadedClass {
  private final Class<?> type;
  private final ClassFile original;
  private final byte[] defined;

  LoadedClass(Class<?> type, ClassFile original, byte[] defined) {
    this.type = type;
    this.original = original;
    this.defined = defined;
  }

  public Class<?> type() {
    return type;
  }

  /** What was on the class path. */
  public ClassFile original() {
    return original;
  }

  /** What the JVM runs, which the caller must not change. */
  public byte[] defined() {
    return defined;
  }
}
