package io.dogear.files.rollback;

import io.dogear.files.format.RestartNotes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the planning of one restart has found out about the job's files. */
final class RestartFindings {
  /** A message names at most this many files. */
  static final int MAX_NAMED = 10;

  /** The reasons to refuse the restart. */
  final List<String> obstacles = new ArrayList<>();

  final List<String> warnings = new ArrayList<>();

  /** The files of other jobs that the resumed program must not disturb. */
  final Map<Path, RestartNotes.FileGuard> guards = new HashMap<>();

  /** Joins the first few distinct items, and counts the rest. */
  static String abbreviate(List<String> items, String separator) {
    List<String> distinct = items.stream().distinct().toList();
    String named =
        String.join(separator, distinct.subList(0, Math.min(MAX_NAMED, distinct.size())));
    return distinct.size() <= MAX_NAMED
        ? named
        : named + separator + "and " + (distinct.size() - MAX_NAMED) + " more";
  }
}
