package io.dogear.store;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Proof that one rank's share of a checkpoint is durable, and the key to reading it.
 *
 * @param bytes the size of the rank's parts
 * @param writtenBytes the length of the file that the rank wrote
 * @param indexBytes the length of the index that ends that file
 * @param indexChecksum the index's CRC32C
 */
public record RankReceipt(
    int rank, long bytes, long writtenBytes, long indexBytes, int indexChecksum) {
  static final int ENCODED_BYTES = 2 * Integer.BYTES + 3 * Long.BYTES;

  /** The receipt as it travels to the supervisor. */
  public byte[] toBytes() {
    return encode(new Encoder()).toBytes();
  }

  public static RankReceipt fromBytes(byte[] bytes) {
    Decoder in = new Decoder(bytes, "a rank's receipt");
    RankReceipt receipt = decode(in);
    in.end();
    return receipt;
  }

  /** Reads the bytes of the index from an offset in a file, and checks them. */
  byte[] readIndex(ReadableFile file, long at, String what) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) indexBytes);
    file.read(bytes, at);
    if (Framing.checksum(bytes.clear()) != indexChecksum) {
      throw new DamagedDataException(what + " is damaged: wrong checksum in its index");
    }
    return bytes.array();
  }

  Encoder encode(Encoder out) {
    out.putInt(rank).putLong(bytes).putLong(writtenBytes);
    return out.putLong(indexBytes).putInt(indexChecksum);
  }

  static RankReceipt decode(Decoder in) {
    RankReceipt receipt =
        new RankReceipt(in.getInt(), in.getSize(), in.getSize(), in.getSize(), in.getInt());
    in.require(
        receipt.indexBytes <= Math.min(receipt.writtenBytes, Integer.MAX_VALUE - 8),
        "an index is longer than its file");
    return receipt;
  }
}
