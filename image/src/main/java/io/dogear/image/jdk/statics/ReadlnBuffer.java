package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.OptionalRoot;
import java.io.BufferedReader;

/** The reader behind {@code IO.readln}, which holds input that the program has not seen yet. */
public final class ReadlnBuffer implements OptionalRoot {
  private static final String FIELD = "br";

  @Override
  public String recordKind() {
    return "readln-buffer/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(JdkInternals.get(IO.class, FIELD), "IO.readln()");
  }

  @Override
  public void loadRecord(RecordReader in) {
    JdkInternals.set(IO.class, FIELD, in.readNullable(BufferedReader.class));
  }
}
