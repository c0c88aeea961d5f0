package io.dogear.ckpt.cut;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.engine.Engine;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A wait on a rank that cuts only at points. No call of such a rank is ever saved. */
public record ConditionWait(String name, BooleanSupplier condition, boolean needsMessage)
    implements Call {
  /** A wait that ends in time, whatever the other ranks do. */
  public ConditionWait(String name, BooleanSupplier condition) {
    this(name, condition, false);
  }

  @Override
  public boolean isDone(Engine engine) {
    return condition.getAsBoolean();
  }

  @Override
  public @Nullable Object finish() {
    return null;
  }

  @Override
  public String recordKind() {
    throw unsavable();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    throw unsavable();
  }

  @Override
  public void loadRecord(RecordReader in) {
    throw unsavable();
  }

  private IllegalStateException unsavable() {
    return new IllegalStateException("a rank can't be saved inside " + name);
  }
}
