package io.dogear.ckpt.runtime;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.call.Call;
import org.jspecify.annotations.Nullable;

/** The root that leads to the call in which a rank was saved. */
final class SavedCall implements Stateful {
  private @Nullable Call call;

  SavedCall(@Nullable Call call) {
    this.call = call;
  }

  /** Gives the call, and lets go of it and so of its buffers. */
  Call take() {
    Call taken = requireNonNull(call);
    call = null;
    return taken;
  }

  @Override
  public String recordKind() {
    return "saved-call/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(call, requireNonNull(call).name());
  }

  @Override
  public void loadRecord(RecordReader in) {
    call = in.read(Call.class);
  }
}
