package io.dogear.cli.process;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Starts the {@code dogear} command again in another working directory or environment, since a JVM
 * can change neither. The new JVM replaces this one in the same process, so signals, streams and
 * the exit code need no forwarding.
 */
public final class Relaunch {
  private static final String MARK = "dogear.relaunched";
  private static final Charset NAMES = Charset.forName(System.getProperty("native.encoding"));

  private Relaunch() {}

  /** Whether this JVM is the result of a relaunch. */
  public static boolean hasHappened() {
    return Boolean.getBoolean(MARK);
  }

  /**
   * Replaces this JVM, and so returns only by throwing.
   *
   * @param variables to set, beside those that this process has
   * @param arguments those that follow {@code dogear}
   */
  public static void exec(Path directory, Map<String, String> variables, List<String> arguments)
      throws IOException {
    String ownCommand = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), NAMES);
    List<String> command = new ArrayList<>();
    Stream.of(ownCommand.split("\0", -1))
        .takeWhile(word -> !word.equals(Installation.MAIN))
        .forEach(command::add);
    command.addAll(List.of("-D" + MARK + "=true", Installation.MAIN));
    command.addAll(arguments);
    try (Arena arena = Arena.ofConfined()) {
      call("chdir", "enter " + directory, text(arena, directory.toString()));
      setVariable(arena, "PWD", directory.toString());
      for (Map.Entry<String, String> variable : variables.entrySet()) {
        setVariable(arena, variable.getKey(), variable.getValue());
      }
      MemorySegment words = arena.allocate(ADDRESS, command.size() + 1L);
      for (int i = 0; i < command.size(); i++) {
        words.setAtIndex(ADDRESS, i, text(arena, command.get(i)));
      }
      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      call("execv", "start " + java, text(arena, java), words);
    }
  }

  private static void setVariable(Arena arena, String name, String value) throws IOException {
    call("setenv", "set the variable " + name, text(arena, name), text(arena, value), 1);
  }

  private static MemorySegment text(Arena arena, String text) {
    return arena.allocateFrom(JAVA_BYTE, (text + "\0").getBytes(NAMES));
  }

  /** Calls a function of the C library that takes pointers and ints, and gives 0 for success. */
  private static void call(String function, String purpose, Object... arguments)
      throws IOException {
    Linker linker = Linker.nativeLinker();
    MemoryLayout[] layouts =
        Stream.of(arguments)
            .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
            .toArray(MemoryLayout[]::new);
    try {
      Object result =
          linker
              .downcallHandle(
                  linker.defaultLookup().findOrThrow(function),
                  FunctionDescriptor.of(JAVA_INT, layouts))
              .invokeWithArguments(arguments);
      if (result.equals(0)) {
        return;
      }
    } catch (Throwable e) {
      throw new LinkageError("can't call " + function, e);
    }
    throw new IOException("Dogear could not " + purpose);
  }
}
