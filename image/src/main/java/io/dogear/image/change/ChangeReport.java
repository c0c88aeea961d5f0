package io.dogear.image.change;

import static java.util.stream.Collectors.joining;

import java.util.*;

/** Words a list of changes for the user. */
public final class ChangeReport {
  private static final int MAX_NAMED = 5;
  private static final int MAX_LINES = 40;

  private ChangeReport() {}

  /** The sentences that refuse a restart for these changes, and that say what the user can do. */
  public static String refusal(List<Change> changes) {
    Map<Change.Subject, Set<String>> summaries = new EnumMap<>(Change.Subject.class);
    for (Change change : obstaclesFirst(changes)) {
      summaries.computeIfAbsent(change.subject(), _ -> new LinkedHashSet<>()).add(change.summary());
    }
    String what =
        summaries.entrySet().stream()
            .map(entry -> entry.getKey().heading + ": " + firstFew(entry.getValue()))
            .collect(joining("; "));
    String remedy =
        summaries.size() == 1 ? changes.getFirst().subject().remedy : "undo all the changes";
    String verdict =
        changes.stream().allMatch(Change::isAcceptable)
            ? "--accept-changes would accept all that has changed. Add that option, or "
            : "--accept-changes can't accept the changes marked with ! below. Undo those, or ";
    return what + ". " + verdict + remedy + ", or start again with --fresh";
  }

  /** A line for each change, each after a line break. Those that can't be accepted come first. */
  public static String lines(List<Change> changes) {
    List<String> lines =
        obstaclesFirst(changes).stream()
            .map(change -> (change.isAcceptable() ? "\n  - " : "\n  ! ") + change.detail())
            .distinct()
            .toList();
    int more = lines.size() - MAX_LINES;
    return lines.stream().limit(MAX_LINES).collect(joining())
        + (more > 0 ? "\n  and " + more + " more" : "");
  }

  /** The first few items, and how many more there are. */
  public static String firstFew(Collection<String> items) {
    int more = items.size() - MAX_NAMED;
    return String.join(", ", items.stream().limit(MAX_NAMED).toList())
        + (more > 0 ? " (and " + more + " more)" : "");
  }

  private static List<Change> obstaclesFirst(List<Change> changes) {
    return changes.stream().sorted(Comparator.comparing(Change::isAcceptable)).toList();
  }
}
