package io.dogear.recovery.input;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.image.environment.InputPrefix;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;

/**
 * What a checkpoint records of rank 0's standard input.
 *
 * @param read what the program has read
 * @param offset where the input's descriptor stood, if the program has read it by other means than
 *     {@code System.in}, and otherwise 0
 * @param buffered with an offset, the bytes before it that {@code System.in} had yet to hand out
 */
@SuppressWarnings("ArrayRecordComponent") // Marks are never compared.
record InputMark(InputPrefix read, long offset, byte[] buffered) {
  static final InputMark NONE = new InputMark(InputPrefix.EMPTY, 0, new byte[0]);

  private static final String PART = "input";

  /** Writes a part, unless the program has not touched its input. */
  void write(PartSink parts) {
    if (!read.isUntouched()) {
      Encoder out = new Encoder().putLong(read.length()).putLong(read.hash());
      out.putInt(read.ended() ? 1 : 0).putLong(offset).putBytes(buffered);
      SmallParts.write(parts, PART, out.toBytes());
    }
  }

  static InputMark read(PartSource parts) {
    if (!parts.has(PART)) {
      return NONE;
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), PART);
    InputPrefix read = new InputPrefix(in.getSize(), in.getLong(), in.getInt() != 0);
    return new InputMark(read, in.getSize(), in.getBytes());
  }
}
