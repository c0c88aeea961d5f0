package io.dogear.itests;

import io.dogear.cli.process.Installation;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has jobs run on the classes of this build, packaged or not, and start as fast as they can. */
public final class Checkout implements Installation.Finder {
  private static final Pattern NOT_THE_PRODUCT =
      Pattern.compile(
          "/(itests|examples|testkit)/target/|/org/(junit|assertj|opentest4j|apache/maven)/"
              + "|/(junit|byte-buddy|archunit|dogear-examples)[^/]*$"
              + "|/(guava|jackson|commons-math3|logback|log4j|powertools|aspectj)[^/]*/");

  @Override
  public Installation find() {
    return new Installation(
        classPath(),
        ClassCache.DIRECTORY,
        // A test run in the background of a shell would otherwise pass on an ignored SIGINT.
        List.of("env", "--default-signal"),

        // Short jobs only lose by C2. A test that needs it passes -J-XX:TieredStopAtLevel=4.
        List.of("-J-XX:TieredStopAtLevel=1"));
  }

  static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(":", -1))
        .filter(NOT_THE_PRODUCT.asPredicate().negate())
        .collect(Collectors.joining(":"));
  }
}
