package io.dogear.recovery.input;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What this process's standard input is. */
enum InputKind {
  /** {@code /dev/null}, or something that can't be read at all. */
  NOTHING,
  FILE,
  PIPE,
  SOCKET,
  /** A terminal, as a rule. */
  DEVICE;

  static final Path PATH = Path.of("/proc/self/fd/0");

  private static final int TYPE_SHIFT = 12;

  static InputKind ofThisProcess() {
    try {
      // The numbers are those of S_IFMT in stat(2).
      return switch ((Integer) Files.getAttribute(PATH, "unix:mode") >> TYPE_SHIFT) {
        case 1 -> PIPE;
        case 2, 6 ->
            Files.readSymbolicLink(PATH).toString().startsWith("/dev/null") ? NOTHING : DEVICE;
        case 8 -> FILE;
        case 12 -> SOCKET;
        default -> NOTHING;
      };
    } catch (IOException closed) {
      return NOTHING;
    }
  }
}
