package io.dogear.image.adapter;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.TypeMap;

/** Saves a type map as its descriptor. */
public final class TypeMapAdapter extends Adapter {

  public TypeMapAdapter() {
    super("type-map/1", TypeMap.class);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    TypeMap type = (TypeMap) object;
    out.writeInt(type.predefinedId());
    if (type.predefinedId() < 0) {
      out.writeBytes(type.toBytes());
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int id = in.readInt();
    return id < 0 ? TypeMap.fromBytes(in.readBytes()) : TypeMap.predefined(id);
  }
}
