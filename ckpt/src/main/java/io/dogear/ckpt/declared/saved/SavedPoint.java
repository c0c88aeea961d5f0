package io.dogear.ckpt.declared.saved;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.List;

/**
 * The checkpoint point at which a rank was cut.
 *
 * @param place the line of the program that called the point, or "" if that is not known
 * @param names the names that the program had given to earlier checkpoints, in rank 0's share only
 */
public record SavedPoint(String place, List<String> names) {
  private static final String PART = "point";

  /** Writes this point as a part. */
  public void write(PartSink parts) {
    Encoder out = new Encoder().putString(place);
    SmallParts.write(parts, PART, out.putList(names, out::putString).toBytes());
  }

  /** Reads a rank's point. A share may lack that part. */
  public static SavedPoint read(PartSource parts) {
    if (!parts.has(PART)) {
      return new SavedPoint("", List.of());
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the checkpoint point");
    SavedPoint point = new SavedPoint(in.getString(), in.getList(in::getString));
    in.end();
    return point;
  }
}
