package io.dogear.base.jdk;

import java.util.List;
import jdk.internal.misc.VM;

/** The options of this JVM, without the cost of starting {@code java.lang.management}. */
public final class JvmArguments {
  private JvmArguments() {}

  /** The options from the command line, from argument files and from the environment. */
  public static List<String> all() {
    String[] arguments = VM.getRuntimeArguments();
    return arguments == null ? List.of() : List.of(arguments);
  }
}
