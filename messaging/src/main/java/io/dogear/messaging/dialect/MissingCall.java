package io.dogear.messaging.dialect;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names the parts of the original APIs that Dogear leaves out. */
public final class MissingCall {
  private static final Set<String> PROCESS_CALLS =
      Set.of("getParent", "lookupName", "publishName", "spawn", "spawnMultiple", "unpublishName");
  private static final String LINKED_NAME =
      "(?:^'?|\\s)((?:mpi|mpjbuf|mpjdev)[./][\\w$]+)(?:\\.([\\w<>]+)\\(|$)";

  private static final String LINKED_FIELD = "^Class (mpi\\.[\\w$]+) does not have .* (\\w+)'$";

  private MissingCall() {}

  /** Says what is missing, if this or one of its causes is a failure to link against MPI. */
  public static @Nullable String explain(Throwable thrown) {
    Throwable cause = thrown;
    // The bound is for causes that form a cycle.
    for (int depth = 0; cause != null && depth < 16; depth++, cause = cause.getCause()) {
      String pattern =
          switch (cause) {
            case NoClassDefFoundError _, NoSuchMethodError _ -> LINKED_NAME;
            case NoSuchFieldError _ -> LINKED_FIELD;
            default -> null;
          };
      if (pattern != null) {
        Matcher name = Pattern.compile(pattern).matcher(String.valueOf(cause.getMessage()));
        if (name.find()) {
          String owner = name.group(1).replace('.', '/');
          return sentence("The program", owner, name.group(2), feature(name.group(2)));
        }
      }
    }
    return null;
  }

  /** The part of MPI that a method belongs to, if that part is left out. */
  static @Nullable String feature(@Nullable String member) {
    return member != null && PROCESS_CALLS.contains(member) ? "dynamic processes" : null;
  }

  static String sentence(
      String user, String owner, @Nullable String member, @Nullable String feature) {
    String type = owner.replace('/', '.');
    String call =
        member == null ? type : member.equals("<init>") ? "new " + type : type + "." + member;
    String reason =
        feature == null ? "which Dogear does not have" : "but Dogear does not support " + feature;
    return user + " needs " + call + ", " + reason + ". See docs/mpi-api.md.";
  }
}
