package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointLocator;
import io.dogear.store.disk.PrivateFiles;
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
    header = "Show a checkpoint's largest variables, its threads and its messages in flight.",
    description = {
      "Use this command to find out why a checkpoint is large, or where each thread was saved. A"
          + " message is in flight if it had been sent but not yet received.",
      "The command runs none of the program's code. DIR may also be a checkpoint that 'dogear"
          + " copy' has made.%n"
    },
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
      description = "The checkpoint's number or name. Default: the newest that is not damaged.")
  private @Nullable String which;

  @Option(
      names = "--values",
      paramLabel = "N",
      description = "Show the first N values of each message. Default: ${DEFAULT-VALUE}.")
  private int maxValues = 32;

  @Override
  public Integer call() {
    if (maxValues < 0) {
      throw misuse("--values cannot be negative");
    }
    Checkpoint checkpoint = CheckpointLocator.choose(directory, which);
    Path scratch = PrivateFiles.temporaryDirectory();
    List<Map<String, Long>> partSizes = new ArrayList<>();
    List<LoggedMessage> messages = new ArrayList<>();
    LoggedAccesses oneSided = new LoggedAccesses(maxValues);
    ImageContents contents = new ImageContents();
    for (int rank = 0; rank < checkpoint.ranks(); rank++) {
      PartSource parts = checkpoint.parts(rank);
      partSizes.add(sizes(parts, checkpoint.partNames(rank)));
      contents.add(parts);
      messages.addAll(LoggedMessage.readAll(parts, scratch, maxValues, oneSided));
    }
    List<LoggedAccess> accesses = oneSided.toList();
    if (json) {
      JsonObject answer = CheckpointFinding.of(checkpoint, _ -> {}).toJson();
      // Only verify can vouch for the blocks that were not read.
      answer.keySet().removeAll(List.of("status", "reason"));
      answer.put("properties", new TreeMap<>(checkpoint.properties()));
      answer.put("parts", partSizes);
      contents.addTo(answer);
      answer.put("messages", messages.stream().map(LoggedMessage::toJson).toList());
      answer.put("accesses", accesses.stream().map(LoggedAccess::toJson).toList());
      print(answer);
    } else {
      describe(checkpoint, partSizes);
      contents.print(out(), checkpoint.bytes());
      out().println(Units.count(messages.size(), "message") + " in flight");
      messages.forEach(message -> message.print(out()));
      if (!accesses.isEmpty()) {
        out().println(Units.count(accesses.size(), "one-sided operation") + " in flight");
        accesses.forEach(access -> access.print(out()));
      }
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
