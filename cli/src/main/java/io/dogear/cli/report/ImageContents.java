package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.image.StackListing;
import io.dogear.image.heap.VariableSize;
import io.dogear.recovery.text.Units;
import io.dogear.store.part.PartSource;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The largest variables and the saved stacks of a checkpoint's ranks, for {@code inspect}. */
final class ImageContents {
  private static final int SHOWN_VARIABLES = 12;
  private static final int SHOWN_THREAD_NAMES = 3;

  /** One variable, added up over the ranks on which it is among the largest. */
  private static final class Total {
    final VariableSize first;
    final Set<Integer> ranks = new LinkedHashSet<>();
    long bytes;
    long objects;

    Total(VariableSize first) {
      this.first = first;
    }
  }

  /** The threads that were saved with the same stack. */
  private record Alike(Set<Integer> ranks, Set<String> threads) {}

  private final List<List<VariableSize>> variables = new ArrayList<>();
  private final List<List<StackListing>> stacks = new ArrayList<>();

  /** Reads the next rank's parts. */
  void add(PartSource parts) {
    variables.add(VariableSize.readAll(parts));
    stacks.add(StackListing.readAll(parts));
  }

  void print(PrintWriter out, long checkpointBytes) {
    printVariables(out, checkpointBytes);
    printStacks(out);
  }

  private List<Total> totals() {
    Map<String, Total> byName = new LinkedHashMap<>();
    for (int rank = 0; rank < variables.size(); rank++) {
      for (VariableSize variable : variables.get(rank)) {
        Total total = byName.computeIfAbsent(variable.name(), _ -> new Total(variable));
        total.ranks.add(rank);
        total.bytes += variable.bytes();
        total.objects += variable.objects();
      }
    }
    return byName.values().stream()
        .sorted(Comparator.comparingLong(total -> -total.bytes))
        .limit(SHOWN_VARIABLES)
        .toList();
  }

  private void printVariables(PrintWriter out, long checkpointBytes) {
    List<Total> totals = totals();
    if (totals.isEmpty()) {
      return;
    }
    Table table = new Table("SIZE", "SHARE", "OBJECTS", "RANKS", "TYPE", "VARIABLE");
    for (Total total : totals) {
      table.row(
          Units.bytes(total.bytes),
          Math.round(100.0 * total.bytes / checkpointBytes) + "%",
          total.objects,
          Units.ranges(total.ranks),
          total.first.type(),
          total.first.name());
    }
    out.println("The largest variables, each with all that it refers to:");
    table.print(out);
    if (totals.stream().anyMatch(total -> total.first.name().matches(".*: local \\d+.*"))) {
      out.println("Compile with 'javac -g' to see the names of local variables.");
    }
    out.println();
  }

  private void printStacks(PrintWriter out) {
    Map<StackListing, Alike> groups = new LinkedHashMap<>();
    for (int rank = 0; rank < stacks.size(); rank++) {
      for (StackListing stack : stacks.get(rank)) {
        Alike alike =
            groups.computeIfAbsent(
                new StackListing("", stack.frames(), stack.depth()),
                _ -> new Alike(new LinkedHashSet<>(), new LinkedHashSet<>()));
        alike.ranks.add(rank);
        alike.threads.add(stack.thread().isEmpty() ? "(unnamed)" : "'" + stack.thread() + "'");
      }
    }
    groups.forEach(
        (stack, alike) -> {
          out.println(Table.plain(heading(alike)));
          for (StackListing.Line frame : stack.frames()) {
            String line = frame.line() == 0 ? "" : ", line " + frame.line();
            out.println("  at " + Table.plain(frame.method()) + line);
          }
          if (stack.depth() > stack.frames().size()) {
            out.println(
                "  and " + Units.count(stack.depth() - stack.frames().size(), "more frame"));
          }
          out.println();
        });
  }

  private static String heading(Alike alike) {
    int more = alike.threads.size() - SHOWN_THREAD_NAMES;
    return (alike.threads.size() == 1 ? "Thread " : "Threads ")
        + String.join(", ", alike.threads.stream().limit(SHOWN_THREAD_NAMES).toList())
        + (more > 0 ? " and " + more + " more" : "")
        + " of "
        + Units.ranks(alike.ranks)
        + ":";
  }

  /** Adds the lists {@code variables} and {@code threads}, whose entries each name a rank. */
  void addTo(JsonObject answer) {
    List<JsonObject> variableList = new ArrayList<>();
    List<JsonObject> threadList = new ArrayList<>();
    for (int rank = 0; rank < variables.size(); rank++) {
      for (VariableSize variable : variables.get(rank)) {
        variableList.add(
            JsonObject.builder()
                .value("rank", rank)
                .value("name", variable.name())
                .value("type", variable.type())
                .value("bytes", variable.bytes())
                .value("objects", variable.objects())
                .done());
      }
      for (StackListing stack : stacks.get(rank)) {
        threadList.add(
            JsonObject.builder()
                .value("rank", rank)
                .value("name", stack.thread())
                .value("depth", stack.depth())
                .array("frames", stack.frames().stream().map(ImageContents::toJson).toList())
                .done());
      }
    }
    answer.put("variables", variableList);
    answer.put("threads", threadList);
  }

  private static JsonObject toJson(StackListing.Line frame) {
    return JsonObject.builder().value("method", frame.method()).value("line", frame.line()).done();
  }
}
