package io.dogear.messaging.engine;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import org.jspecify.annotations.Nullable;

/** The engine's kinds of record. */
public final class EngineRecords implements RecordCatalog {
  @Override
  public @Nullable Stateful blank(String kind) {
    return switch (kind) {
      case Send.KIND -> new Send();
      case Receive.KIND -> new Receive();
      case UnexpectedMessage.KIND -> new UnexpectedMessage();
      default -> null;
    };
  }
}
