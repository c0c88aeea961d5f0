package io.dogear.ckpt.declared.saved;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.messaging.MessageContext;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table of contents of one rank's declared state.
 *
 * @param shared the names of the variables that are the same on all ranks
 * @param perRank the names of the other variables
 * @param arrays all ranks' blocks of each array, in rank 0's catalog only
 */
public record DeclaredCatalog(
    List<String> shared,
    List<String> perRank,
    List<SavedCommunicator> communicators,
    List<Decomposition> arrays) {
  private static final String PART = "declared";
  private static final int VERSION = 1;

  /** Whether these parts hold declared state, and not a transparent image. */
  public static boolean isIn(PartSource parts) {
    return parts.has(PART);
  }

  /** The name of the part that holds a variable. */
  public static String partOf(String variable) {
    return "variable " + variable;
  }

  /** The array of this name, or null. */
  public @Nullable Decomposition array(String name) {
    return arrays.stream().filter(each -> each.layout().name().equals(name)).findAny().orElse(null);
  }

  /** Writes this catalog as a part. */
  public void write(PartSink parts) {
    Encoder out = new Encoder().putInt(VERSION);
    out.putList(shared, out::putString)
        .putList(perRank, out::putString)
        .putList(
            communicators,
            each ->
                out.putLong(each.context().id())
                    .putLong(each.identity())
                    .putLong(each.collectives()))
        .putList(arrays, array -> array.write(out));
    SmallParts.write(parts, PART, out.toBytes());
  }

  /**
   * Reads a rank's catalog.
   *
   * @throws RestartRefusedException if a later release wrote the catalog
   */
  public static DeclaredCatalog read(PartSource parts) {
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the catalog of declared state");
    int version = in.getInt();
    if (version != VERSION) {
      throw new RestartRefusedException(
          "the declared state has format " + version + "; use a newer release of Dogear");
    }
    DeclaredCatalog catalog =
        new DeclaredCatalog(
            in.getList(in::getString),
            in.getList(in::getString),
            in.getList(
                () ->
                    new SavedCommunicator(
                        new MessageContext(in.getLong()), in.getLong(), in.getSize())),
            in.getList(() -> Decomposition.read(in)));
    in.end();
    return catalog;
  }
}
