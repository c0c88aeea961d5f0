package io.dogear.cli.export;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayReader;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.ckpt.declared.array.Hyperslab;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.datatype.Primitive;
import io.dogear.store.part.PartSource;
import io.jhdf.HdfFile;
import io.jhdf.ObjectHeader.ObjectHeaderV2;
import io.jhdf.WritableDatasetImpl;
import io.jhdf.WritableHdfFile;
import io.jhdf.api.Group;
import io.jhdf.exceptions.HdfException;
import io.jhdf.object.datatype.DataType;
import io.jhdf.object.message.DataLayoutMessage.ContiguousDataLayoutMessage;
import io.jhdf.object.message.DataSpace;
import io.jhdf.object.message.DataSpaceMessage;
import io.jhdf.object.message.DataTypeMessage;
import io.jhdf.object.message.FillValueMessage;
import io.jhdf.storage.HdfFileChannel;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * A contiguous dataset that goes from a checkpoint to its file a slab at a time. jHDF's public API
 * takes only a dataset that is whole in the heap. So this class gives jHDF a single element, and
 * overrides the method that writes it. ExportTest catches a release of jHDF that breaks this.
 */
final class StreamedDataset extends WritableDatasetImpl {
  private static final int MAX_DIMENSIONS = 32;
  private static final int SLAB_BYTES = 8 << 20;

  /** HDF5's undefined address, which is where a dataset with no elements lies. */
  private static final long NOWHERE = -1;

  private final Decomposition stored;
  private final List<PartSource> ranks;

  private StreamedDataset(Decomposition stored, List<PartSource> ranks, Group parent) {
    super(new byte[1], stored.layout().name(), parent);
    this.stored = stored;
    this.ranks = ranks;
  }

  /** Writes a durable file with one dataset, which has the array's name. */
  static void write(Path file, Decomposition stored, List<PartSource> ranks) throws IOException {
    if (stored.layout().shape().length > MAX_DIMENSIONS) {
      throw new RestartRefusedException(
          "an HDF5 dataset has at most " + MAX_DIMENSIONS + " dimensions");
    }
    try (WritableHdfFile hdf = HdfFile.write(file)) {
      hdf.putDataset(stored.layout().name(), new StreamedDataset(stored, ranks, hdf));
    } catch (HdfException e) {
      throw new IOException(e.getMessage() + ": " + e.getCause(), e);
    }
    try (FileChannel written = FileChannel.open(file)) {
      written.force(true);
    }
  }

  @Override
  public long write(HdfFileChannel file, long position) {
    Primitive element = stored.layout().element();
    Hyperslab whole = Hyperslab.whole(stored.layout().shape());
    long bytes = whole.volume() * element.bytes();
    long dataAddress = position + header(position, 0, 0).limit();
    file.position(position);
    append(file, header(position, bytes == 0 ? NOWHERE : dataAddress, bytes));
    ByteBuffer slab = ByteBuffer.allocateDirect((int) Math.min(bytes, SLAB_BYTES));
    try (ArrayReader reader = new ArrayReader(stored, ranks::get)) {
      whole.inRuns(
          SLAB_BYTES / element.bytes(),
          run -> {
            reader.fill(LocalBlock.dense(run, slab));
            append(file, slab.slice(0, (int) run.volume() * element.bytes()));
          });
    }
    return dataAddress + bytes;
  }

  private static void append(HdfFileChannel file, ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  private ByteBuffer header(long position, long dataAddress, long bytes) {
    long[] shape = stored.layout().shape();
    Object oneElement =
        Array.newInstance(byte.class, Arrays.stream(shape).mapToInt(_ -> 1).toArray());
    DataSpace space = DataSpace.modifyDimensions(DataSpace.fromObject(oneElement), shape);
    return new ObjectHeaderV2(
            position,
            List.of(
                DataTypeMessage.create(dataType()),
                DataSpaceMessage.create(space),
                FillValueMessage.NO_FILL,
                ContiguousDataLayoutMessage.create(dataAddress, bytes)))
        .toBuffer();
  }

  /** HDF5 has no booleans or UTF-16 code units, so these are unsigned integers. */
  private DataType dataType() {
    return switch (stored.layout().element()) {
      case BOOLEAN -> DataType.fromObject(new byte[1], true);
      case CHAR -> DataType.fromObject(new short[1], true);
      default ->
          DataType.fromObject(
              Array.newInstance(Class.forPrimitiveName(stored.layout().elementName()), 1));
    };
  }
}
