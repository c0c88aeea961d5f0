package io.dogear.ckpt.cut;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** This package's kinds of record. */
public final class CutRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    return kind.equals(OwnRequest.KIND) ? new OwnRequest(0) : null;
  }
}
