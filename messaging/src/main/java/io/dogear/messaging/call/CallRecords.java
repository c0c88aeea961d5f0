package io.dogear.messaging.call;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** This package's kinds of record. A {@link Rank} is always a root, so it is never made blank. */
public final class CallRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    return kind.equals(SleepCall.KIND) ? new SleepCall(0) : null;
  }
}
