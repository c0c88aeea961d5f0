package io.dogear.messaging.comm;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** Makes this package's blank records. */
public final class CommRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    int[] none = {};
    return switch (kind) {
      case RankGroup.KIND -> new RankGroup();
      case Communicator.KIND -> Communicator.self(0);
      case CartesianTopology.KIND -> new CartesianTopology(none, new boolean[0]);
      case GraphTopology.KIND -> new GraphTopology(none, none);
      case DistGraphTopology.KIND -> new DistGraphTopology(none, null, none, null);
      default -> null;
    };
  }
}
