package io.dogear.ckpt.declared.array;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.jdk.Memory;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.lang.foreign.Arena;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Random decompositions on both sides, against a model in which an element is a hash of its index.
 */
class RedistributionTest {
  private static final List<Class<?>> ELEMENTS =
      List.of(
          boolean.class,
          byte.class,
          char.class,
          short.class,
          int.class,
          long.class,
          float.class,
          double.class);

  private SplittableRandom random;

  @Test
  void anyDecompositionRestoresIntoAnyOther() {
    for (int seed = 0; seed < (Boolean.getBoolean("dogear.full") ? 20_000 : 300); seed++) {
      random = new SplittableRandom(seed);
      Class<?> element = ELEMENTS.get(seed % ELEMENTS.size());
      int dimensions = 1 + random.nextInt(4);
      long[] shape = random.longs(dimensions, 1, 2 + 60 / (dimensions * dimensions)).toArray();
      long[] chunk = Arrays.stream(shape).map(length -> 1 + random.nextLong(length + 2)).toArray();
      roundTrip("seed " + seed, new ArrayLayout("a", element.getName(), shape, chunk), element);
    }
  }

  @Test
  void piecesLargerThanTheStageMoveInTiles() {
    for (long[] shape : new long[][] {{150_000}, {3, 50_000}, {400, 300}, {3, 200, 210}}) {
      random = new SplittableRandom(shape[0]);
      roundTrip("one chunk", new ArrayLayout("a", "long", shape, shape), long.class);
    }
  }

  private void roundTrip(String what, ArrayLayout layout, Class<?> element) {
    List<List<Held>> before = decompose(layout, element);
    before.forEach(own -> own.forEach(Held::paint));
    List<MemoryParts> parts = new ArrayList<>();
    for (List<Held> own : before) {
      parts.add(new MemoryParts());
      ArrayWriter.write(layout, blocks(own), parts.getLast());
    }
    Encoder record = new Encoder();
    ArrayDeclaration.combine(
            before.stream().map(own -> ArrayDeclaration.of(layout, blocks(own), false)).toList())
        .write(record);
    Decomposition stored = Decomposition.read(new Decoder(record.toBytes(), "the record"));
    for (List<Held> own : decompose(layout, element)) {
      try (ArrayReader reader = new ArrayReader(stored, parts::get)) {
        blocks(own).forEach(reader::fill);
      }
      own.forEach(held -> assertThat(held.contents()).as(what).isEqualTo(held.model()));
    }
  }

  @Test
  void aRankReadsOnlyTheChunksThatItsBlockMeets() {
    long[] shape = {2048, 2048};
    ArrayLayout layout = new ArrayLayout("a", "byte", shape, ArrayLayout.defaultChunk(shape));
    Counter counter = new Counter();
    Decomposition stored = new Decomposition(layout, List.of(List.of(Hyperslab.whole(shape))));
    Hyperslab columns = new Hyperslab(new long[] {0, 600}, new long[] {2048, 400});
    new ArrayReader(stored, _ -> counter).fill(LocalBlock.dense(columns, new byte[2048 * 400]));
    assertThat(counter.bytes).isBetween(columns.volume(), 2048 * layout.chunk()[1]);
  }

  @Test
  void offsetsPassTwoToTheThirtyOne() {
    long[] shape = {3, 1L << 33};
    ArrayLayout layout = new ArrayLayout("a", "int", shape, new long[] {1, 1 << 20});
    Counter counter = new Counter();
    Decomposition stored = new Decomposition(layout, List.of(List.of(Hyperslab.whole(shape))));
    Hyperslab far = new Hyperslab(new long[] {2, (1L << 32) + 5}, new long[] {1, 7});
    new ArrayReader(stored, _ -> counter).fill(LocalBlock.dense(far, new int[7]));
    assertThat(counter.position).isEqualTo(4 * ((2L << 33) + (1L << 32) + 5));
    assertThat(counter.bytes).isEqualTo(28);
  }

  /** A part of any length that notes what is asked of it. */
  private static final class Counter implements PartSource, PartReader {
    long bytes;
    long position;

    @Override
    public boolean has(String name) {
      return true;
    }

    @Override
    public PartReader open(String name) {
      return this;
    }

    @Override
    public void read(Object base, long address, long count) {
      bytes += count;
    }

    @Override
    public long length() {
      return Long.MAX_VALUE;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public void close() {}
  }

  private static List<LocalBlock> blocks(List<Held> own) {
    return own.stream().map(held -> held.block).toList();
  }

  /** Cuts boxes in two at random, which may leave empty ones, and deals them out at random. */
  private List<List<Held>> decompose(ArrayLayout layout, Class<?> element) {
    List<Hyperslab> boxes = new ArrayList<>(List.of(Hyperslab.whole(layout.shape())));
    for (int cuts = random.nextInt(random.nextBoolean() ? 4 : 25); cuts > 0; cuts--) {
      Hyperslab box = boxes.remove(random.nextInt(boxes.size()));
      int d = random.nextInt(box.dimensions());
      long at = box.start()[d] + random.nextLong(box.size()[d] + 1);
      boxes.add(box.slice(d, box.start()[d], at));
      boxes.add(box.slice(d, at, box.end(d)));
    }
    List<List<Held>> ranks =
        Stream.<List<Held>>generate(ArrayList::new).limit(1 + random.nextInt(6)).toList();
    boxes.forEach(
        box -> ranks.get(random.nextInt(ranks.size())).add(new Held(layout, element, box)));
    return ranks;
  }

  /** A block with ghost cells, in a buffer of a random kind. */
  private final class Held {
    final ArrayLayout layout;
    final LocalBlock block;
    final BufferRegion all = new BufferRegion();

    Held(ArrayLayout layout, Class<?> element, Hyperslab box) {
      this.layout = layout;
      int ghosts = 1 + 2 * random.nextInt(2);
      long[] first = box.each(_ -> random.nextInt(ghosts));
      long[] shape = box.each(d -> first[d] + box.size()[d] + random.nextInt(ghosts));
      int elements = (int) Hyperslab.whole(shape).volume();
      int bytes = elements * layout.element().bytes();
      Object buffer =
          switch (random.nextInt(4)) {
            case 0 -> Array.newInstance(element, elements);
            case 1 ->
                Array.newInstance(
                    element, Arrays.stream(shape).mapToInt(Math::toIntExact).toArray());
            case 2 -> ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
            default -> Arena.ofAuto().allocate(bytes);
          };
      block = new LocalBlock(box, shape, first, () -> buffer);
      all.bindTarget(buffer, 0, elements, TypeMap.of(layout.element()));
    }

    /** The whole buffer as it should be, one byte at a time, with zeros in the ghost cells. */
    byte[] model() {
      int width = layout.element().bytes();
      byte[] bytes = new byte[(int) all.packedBytes()];
      for (int i = 0; i < bytes.length; i++) {
        long hash = i % width;
        boolean owned = true;
        long rest = i / width;
        for (int d = block.localShape().length - 1; d >= 0; d--) {
          long inBlock = rest % block.localShape()[d] - block.localStart()[d];
          rest /= block.localShape()[d];
          owned &= inBlock >= 0 && inBlock < block.box().size()[d];
          hash = (hash * 1_000_003 + block.box().start()[d] + inBlock + 1) * 0x9E3779B97F4A7C15L;
        }
        bytes[i] = (byte) (owned ? hash >>> (layout.element() == Primitive.BOOLEAN ? 63 : 56) : 0);
      }
      return bytes;
    }

    void paint() {
      all.unpack(0, model(), Memory.BYTES, all.packedBytes());
    }

    byte[] contents() {
      byte[] bytes = new byte[(int) all.packedBytes()];
      all.pack(0, bytes, Memory.BYTES, bytes.length);
      return bytes;
    }
  }
}
