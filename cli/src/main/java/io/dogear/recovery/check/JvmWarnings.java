package io.dogear.recovery.check;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The lines that a JVM prints by itself, once in its life. Each restart prints them again. */
final class JvmWarnings {
  static final Pattern LINE =
      Pattern.compile(
          String.join(
              "|",
              Stream.of(
                      "(NOTE: )?Picked up (JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS): ",
                      "[\\w() -]+ VM warning: ",
                      "(\\[[^\\]]*\\])+\\[warning *\\]\\[[a-z, ]+\\] ",
                      "WARNING: Using incubator modules: ",
                      "WARNING: Unknown module: \\S+ specified to --",
                      "WARNING: package \\S+ not in \\S+",
                      "WARNING: A terminally deprecated method in sun\\.misc\\.Unsafe ",
                      "WARNING: sun\\.misc\\.Unsafe::",
                      "WARNING: Please consider reporting this to the maintainers of ",
                      "Listening for transport dt_\\w+ at address: ")
                  .map(start -> "^" + start)
                  .toList()));

  private JvmWarnings() {}
}
