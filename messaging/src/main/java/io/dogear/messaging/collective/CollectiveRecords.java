package io.dogear.messaging.collective;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** Makes this package's blank records. */
public final class CollectiveRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    return switch (kind) {
      case Collective.KIND -> new Collective();
      case RoundReceive.KIND -> new RoundReceive();
      default -> null;
    };
  }
}
