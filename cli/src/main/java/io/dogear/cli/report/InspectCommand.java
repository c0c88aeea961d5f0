package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointLocator;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dogear inspect}. */
@Command(
    name = "inspect",
    header = "Show what a checkpoint holds, and each message in flight in it.",
    description = "Loads none of the program's classes. DIR may also be a copied checkpoint.",
    footer = {
      "%nExamples:",
      "  dogear inspect heat.job",
      "  dogear inspect heat.job 7 --values 100"
    })
public final class InspectCommand extends ReportCommand {
  private static final int PROPERTY_CHARS = 200;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ID|NAME",
      description = "The checkpoint (default: the newest good one).")
  private @Nullable String which;

  @Option(
      names = "--values",
      paramLabel = "N",
      description = "Show the first N values of each message (default: ${DEFAULT-VALUE}).")
  private int maxValues = 32;

  @Override
  public Integer call() {
    if (maxValues < 0) {
      throw misuse("--values cannot be negative");
    }
    Checkpoint checkpoint = CheckpointLocator.choose(directory, which);
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
    List<Map<String, Long>> partSizes = new ArrayList<>();
    List<LoggedMessage> messages = new ArrayList<>();
    for (int rank = 0; rank < checkpoint.ranks(); rank++) {
      PartSource parts = checkpoint.parts(rank);
      partSizes.add(sizes(parts, checkpoint.partNames(rank)));
      messages.addAll(LoggedMessage.readAll(parts, scratch, maxValues));
    }
    if (json) {
      JsonObject answer = CheckpointFinding.of(checkpoint, _ -> {}).toJson();
      // Only verify can vouch for the blocks that were not read.
      answer.keySet().removeAll(List.of("status", "reason"));
      answer.put("properties", new TreeMap<>(checkpoint.properties()));
      answer.put("parts", partSizes);
      answer.put("messages", messages.stream().map(LoggedMessage::toJson).toList());
      print(answer);
    } else {
      describe(checkpoint, partSizes);
      out().println(Units.count(messages.size(), "message") + " in flight");
      messages.forEach(message -> message.print(out()));
    }
    return 0;
  }

  private static Map<String, Long> sizes(PartSource parts, List<String> names) {
    Map<String, Long> sizes = new LinkedHashMap<>();
    for (String name : names) {
      try (PartReader part = parts.open(name)) {
        sizes.put(name, part.length());
      }
    }
    return sizes;
  }

  private void describe(Checkpoint checkpoint, List<Map<String, Long>> partSizes) {
    out()
        .printf(
            "Checkpoint %s%s: %s, %s, committed %s%n%n",
            checkpoint.number(),
            checkpoint.name() == null ? "" : " (" + Table.plain(checkpoint.name()) + ")",
            Units.count(checkpoint.ranks(), "rank"),
            Units.bytes(checkpoint.bytes()),
            checkpoint.committedAt());
    Table properties = new Table("PROPERTY", "VALUE");
    new TreeMap<>(checkpoint.properties())
        .forEach((key, value) -> properties.row(key, abridged(value)));
    properties.print(out());
    out().println();
    Table ranks = new Table("RANK", "PARTS");
    for (int rank = 0; rank < partSizes.size(); rank++) {
      ranks.row(
          rank,
          partSizes.get(rank).entrySet().stream()
              .map(part -> part.getKey() + " " + Units.bytes(part.getValue()))
              .collect(Collectors.joining(", ")));
    }
    ranks.print(out());
    out().println();
  }

  private static String abridged(String value) {
    return value.length() > PROPERTY_CHARS ? value.substring(0, PROPERTY_CHARS) + "..." : value;
  }
}
