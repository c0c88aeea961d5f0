package io.dogear.messaging.collective.construct;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** Makes this package's blank records. */
public final class ConstructionRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    return switch (kind) {
      case LocalConstruction.KIND -> new LocalConstruction();
      case SplitConstruction.KIND -> new SplitConstruction();
      case IntercommConstruction.KIND -> new IntercommConstruction();
      case DistGraphConstruction.KIND -> new DistGraphConstruction();
      default -> null;
    };
  }
}
