package io.dogear.image;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import java.util.List;

/**
 * The values of the static fields of the {@link ImageHeader#initialised} classes, in that order.
 */
record SavedStatics(List<StaticFields> classes) implements Stateful {
  static final String KIND = "statics/1";

  @Override
  public String recordKind() {
    return KIND;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    for (StaticFields fields : classes) {
      fields.save(out);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    for (StaticFields fields : classes) {
      fields.load(in);
    }
  }
}
