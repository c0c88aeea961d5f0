package io.dogear.ckpt.declared.saved;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayDeclaration;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.PartSource;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One rank's share of a checkpoint, without its variables and blocks.
 *
 * @param messages the whole messages that were on their way to the rank, oldest first
 */
public record SavedRank(int rank, DeclaredCatalog catalog, List<Traffic.Head> messages) {
  /** Reads the catalog and the log. {@code scratch} is a local directory. */
  public static SavedRank read(int rank, PartSource parts, Path scratch) {
    DeclaredCatalog catalog = DeclaredCatalog.read(parts);
    Assembler assembler = new Assembler();
    MessageLog.read(parts, scratch, assembler);
    if (!assembler.unfinished.isEmpty()) {
      throw new DamagedDataException("rank " + rank + "'s log ends inside a message");
    }
    // The rank had freed any other communicator, so it could never have received what came on it.
    Set<MessageContext> held =
        catalog.communicators().stream()
            .map(SavedCommunicator::context)
            .collect(Collectors.toSet());
    assembler.messages.removeIf(
        message -> !held.contains(message.envelope().context().pointToPoint()));
    return new SavedRank(rank, catalog, assembler.messages);
  }

  /**
   * Names the state that can't be redistributed: the messages in flight, and the variables of this
   * rank alone, except those given.
   */
  public List<String> immovables(Set<String> except) {
    return Stream.concat(
            catalog.perRank().stream()
                .filter(name -> !except.contains(name))
                .map(name -> "rank " + rank + "'s variable '" + name + "'"),
            messages.stream().map(message -> describe(message.envelope())))
        .toList();
  }

  public static String describe(Envelope envelope) {
    return "the message from rank %d to rank %d %s on communicator %s (%d x %s)"
        .formatted(
            envelope.sender(),
            envelope.receiver(),
            envelope.context().isCollective() ? "in a collective" : "with tag " + envelope.tag(),
            envelope.context().communicatorName(),
            envelope.count(),
            envelope.type());
  }

  /**
   * Checks that a job of this many ranks can restore these saved ranks' declared state.
   *
   * @throws RestartRefusedException if not, naming what stands in the way
   */
  public static void requireFit(List<PartSource> saved, int ranks, Path scratch) {
    List<String> immovables = new ArrayList<>();
    for (int rank = 0; saved.size() != ranks && rank < saved.size(); rank++) {
      immovables.addAll(read(rank, saved.get(rank), scratch).immovables(Set.of()));
    }
    if (!immovables.isEmpty()) {
      throw new RestartRefusedException(
          "the checkpoint can't go from %d ranks to %d, as these can't be redistributed: %s. Resume the job with -n %d"
              .formatted(
                  saved.size(), ranks, ArrayDeclaration.few(immovables, "; "), saved.size()));
    }
  }

  /** No request is pending at a declared cut, so every message is eager and arrives whole. */
  private static final class Assembler implements Consumer<Traffic> {
    final List<Traffic.Head> messages = new ArrayList<>();
    final Map<Integer, Unfinished> unfinished = new HashMap<>();

    private record Unfinished(int place, ByteArrayOutputStream bytes) {}

    @Override
    public void accept(Traffic traffic) {
      switch (traffic) {
        case Traffic.Head head when head.ticket() == 0 -> {
          messages.add(head);
          if (head.bytes().length != head.envelope().totalBytes()) {
            int sender = head.envelope().sender();
            var begun = new Unfinished(messages.size() - 1, new ByteArrayOutputStream());
            require(unfinished.put(sender, begun) == null);
            extend(sender, head.bytes());
          }
        }
        case Traffic.Data(int sender, byte[] bytes) -> extend(sender, bytes);
        case Traffic.Signal signal -> require(signal.kind() == Traffic.Signal.CREDIT);
        default -> require(false);
      }
    }

    private void extend(int sender, byte[] bytes) {
      Unfinished message = unfinished.get(sender);
      require(message != null);
      requireNonNull(message).bytes.writeBytes(bytes);
      Envelope envelope = messages.get(message.place).envelope();
      if (message.bytes.size() == envelope.totalBytes()) {
        messages.set(message.place, new Traffic.Head(envelope, 0, message.bytes.toByteArray()));
        unfinished.remove(sender);
      }
    }

    private static void require(boolean whole) {
      if (!whole) {
        throw new DamagedDataException(
            "the log of a declared checkpoint holds a message that is not whole");
      }
    }
  }
}
