package io.dogear.compatibility;

import java.nio.file.Path;
import java.util.List;

/** A case that prepares its own program, for example by compiling it. It runs in the test's JVM. */
public interface CaseProgram {
  /**
   * Returns the last words of {@code dogear run}: any options, the class path, the main class and
   * its arguments.
   *
   * @param home the job's working directory
   * @param classPath the cases' classes, and the jars that the case names
   */
  List<String> prepare(Path home, String classPath) throws Exception;
}
