package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.local.LocalLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Where a checkpoint is, and what it would survive. */
record Whereabouts(Checkpoint checkpoint) {
  /** Whether a report needs to say where checkpoints are: not if no host's disk was used. */
  private static boolean matterFor(List<CheckpointFinding> findings) {
    return findings.stream()
        .map(CheckpointFinding::checkpoint)
        .anyMatch(each -> each != null && each.wasLocal());
  }

  /** Puts the two columns before a table's last, which is the long one. */
  static void addColumns(Table table, List<CheckpointFinding> findings) {
    if (!matterFor(findings)) {
      return;
    }
    table.insertBeforeLast(
        "WHERE", findings.stream().map(each -> cell(each, Whereabouts::where)).toList());
    table.insertBeforeLast(
        "SURVIVES",
        findings.stream()
            .map(each -> each.isPassedOver() ? "-" : cell(each, Whereabouts::survives))
            .toList());
  }

  private static String cell(CheckpointFinding finding, Function<Whereabouts, String> text) {
    Checkpoint checkpoint = finding.checkpoint();
    return checkpoint == null ? "-" : text.apply(new Whereabouts(checkpoint));
  }

  /** The ranks whose data is only on other hosts' disks, where this command can't read it. */
  List<Integer> unreadableRanks() {
    Set<Integer> readable = Set.copyOf(checkpoint.readableRanks());
    return IntStream.range(0, checkpoint.ranks())
        .boxed()
        .filter(rank -> !readable.contains(rank))
        .toList();
  }

  String where() {
    LocalLayout layout = checkpoint.layout();
    if (layout == null) {
      return "job directory";
    }
    long lost = layout.disks().stream().filter(disk -> disk.hosts().isEmpty()).count();
    return (lost == 0 ? "" : layout.disks().size() - lost + " of ")
        + Units.count(layout.disks().size(), "local disk")
        + (checkpoint.isInJobDirectory() ? ", job directory" : "");
  }

  String survives() {
    LocalLayout layout = checkpoint.layout();
    if (checkpoint.isInJobDirectory() || layout == null) {
      return "loss of all hosts";
    } else if (!layout.survivesHostLoss()) {
      return "killed ranks only";
    }
    int sets = layout.setCount();
    return sets == 1 ? "loss of 1 host" : "loss of 1 host in each of " + sets + " sets";
  }

  void addTo(JsonObject json) {
    LocalLayout layout = checkpoint.layout();
    json.put("inJobDirectory", checkpoint.isInJobDirectory());
    json.put("local", layout == null ? null : toJson(layout));
    json.put(
        "survives",
        checkpoint.isInJobDirectory() || layout == null
            ? "all-hosts"
            : layout.survivesHostLoss() ? "one-host-per-set" : "ranks");
  }

  private static JsonObject toJson(LocalLayout layout) {
    List<JsonObject> disks = new ArrayList<>();
    for (int number = 0; number < layout.disks().size(); number++) {
      LocalLayout.Disk disk = layout.disks().get(number);
      disks.add(
          JsonObject.builder()
              .array("hosts", disk.hosts())
              .array("ranks", disk.ranks())
              .value("set", number % layout.setCount())
              .value("directory", layout.directoryOf(number).toString())
              .done());
    }
    return JsonObject.builder().value("sets", layout.setCount()).array("disks", disks).done();
  }
}
