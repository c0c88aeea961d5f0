package io.dogear.image.loader;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A class of the program that is in this JVM. Its files may have changed since it loaded. */
public final class LoadedClass {
  private final Class<?> type;
  private final ClassFile original;
  private final byte[] defined;
  private final boolean hasPolls;
  private final GeneratedClasses.@Nullable Origin origin;
  private final String key;

  LoadedClass(
      Class<?> type,
      ClassFile original,
      byte[] defined,
      boolean hasPolls,
      GeneratedClasses.@Nullable Origin origin) {
    this.origin = origin;
    this.key = origin == null ? type.getName() : origin.key();
    this.hasPolls = hasPolls;
    this.type = type;
    this.original = original;
    this.defined = defined;
  }

  public Class<?> type() {
    return type;
  }

  /** The class's name, or its key if it is one of the {@link GeneratedClasses}. */
  public String key() {
    return key;
  }

  /** How the program defined the class, or null for a class from the class path. */
  public GeneratedClasses.@Nullable Origin origin() {
    return origin;
  }

  /** What was on the class path, or what the program gave to be defined. */
  public ClassFile original() {
    return original;
  }

  /** What the JVM runs, which the caller must not change. */
  public byte[] defined() {
    return defined;
  }

  /** The original with its polls, from which copies of its methods are made. */
  public byte[] withPolls() {
    return PollInserter.insert(Objects.requireNonNullElse(original.instrumented, original.bytes()));
  }

  /** False for a class that is too large to take polls. */
  public boolean hasPolls() {
    return hasPolls;
  }
}
