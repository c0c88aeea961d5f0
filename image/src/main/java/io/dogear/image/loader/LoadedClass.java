package io.dogear.image.loader;

/** A class of the program that is in this JVM. Its files may have changed since it loaded. */
public final class LoadedClass {
  private final Class<?> type;
  private final ClassFile original;
  private final byte[] defined;
  private final boolean hasPolls;

  LoadedClass(Class<?> type, ClassFile original, byte[] defined, boolean hasPolls) {
    this.hasPolls = hasPolls;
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

  /** The original with its polls, from which copies of its methods are made. */
  public byte[] withPolls() {
    return PollInserter.insert(original.bytes());
  }

  /** False for a class that is too large to take polls. */
  public boolean hasPolls() {
    return hasPolls;
  }
}
