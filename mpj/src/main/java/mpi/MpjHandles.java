package mpi;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** Makes this module's blank communicators, for a checkpoint to fill. Not for programs. */
public final class MpjHandles implements RecordCatalog {
  /** For {@link java.util.ServiceLoader}. */
  public MpjHandles() {}

  @Override
  public @Nullable Stateful blank(String kind) {
    return switch (kind) {
      case "mpi.comm.grid.mpijava/1" -> new Cartcomm();
      case "mpi.comm.graph.mpijava/1" -> new Graphcomm();
      default -> null;
    };
  }
}
