package io.dogear.image.settings;

import io.dogear.image.jdk.type.ClassOrigin;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Which names a program has asked a table of settings for, and whether it has listed them all. */
final class SettingReads {
  private static final int MAX_NAMES = 10_000;

  final Set<String> names = ConcurrentHashMap.newKeySet();
  volatile boolean listed;

  void read(Object name) {
    if (name instanceof String text && !names.contains(text)) {
      if (names.size() < MAX_NAMES) {
        names.add(text);
      } else {
        listed = true;
      }
    }
  }

  void list() {
    if (!listed && isForProgram()) {
      listed = true;
    }
  }

  /** Whether the nearest caller outside the JDK and the recording tables is the program's code. */
  static boolean isForProgram() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getDeclaringClass)
                    .filter(type -> !ClassOrigin.hasJdkLoader(type) && !isRecorder(type))
                    .findFirst()
                    .map(type -> !ClassOrigin.hasDogearLoader(type))
                    .orElse(false));
  }

  private static boolean isRecorder(Class<?> type) {
    return type == SettingReads.class
        || type == RecordingProperties.class
        || type.getNestHost() == RecordingEnvironment.class;
  }
}
