package io.dogear.ckpt.environment;

import io.dogear.ckpt.heap.LaterRoot;
import io.dogear.ckpt.jvm.Internals;
import io.dogear.messaging.state.RecordReader;
import io.dogear.messaging.state.RecordWriter;
import java.io.BufferedReader;

/** The reader behind {@code IO.readln}, which holds input that the program has not seen yet. */
final class ReadlnBuffer implements LaterRoot {
  private static final String FIELD = "br";

  @Override
  public String recordKind() {
    return "readln-buffer/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(Internals.get(IO.class, FIELD), "IO.readln()");
  }

  @Override
  public void loadRecord(RecordReader in) {
    Internals.set(IO.class, FIELD, in.readNullable(BufferedReader.class));
  }
}
