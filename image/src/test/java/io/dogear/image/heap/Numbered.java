package io.dogear.image.heap;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;

/** A record that a program may extend. */
public class Numbered implements Stateful {
  public int number;

  @Override
  public String recordKind() {
    return "numbered/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(number);
  }

  @Override
  public void loadRecord(RecordReader in) {
    number = in.readInt();
  }
}
