package io.dogear.messaging.file;

import static io.dogear.messaging.collective.SimulatedJob.assertSucceeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.collective.SimulatedJob;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.engine.CompositeOperation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Ranks on a seeded network use one real file, and are rebuilt from their records in the middle of
 * their calls. A model that places every byte by itself says what they must read and write.
 */
@SuppressWarnings("ArrayRecordComponent") // The records only bundle values.
class FileModelTest {
  private static final int SEEDS = Boolean.getBoolean("dogear.full") ? 1000 : 40;
  private static final int CREATE_AND_UPDATE = 1 | 8;
  private static final int SEEK_SET = 600;
  private static final int SEEK_END = 604;
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  @TempDir Path home;
  private final ProgramFileAccess plainAccess = ProgramFileAccess.current();

  private SimulatedJob job;
  private Random random;
  private Path path;
  private int ranks;
  private byte[] contents;
  private ModelView[] views;
  private long[] pointers;
  private long sharedPointer;
  private boolean atomic;

  private record ModelView(long displacement, long[] bytes, long extent, boolean portable) {
    int offsetOf(long position) {
      long tile = position / bytes.length;
      return Math.toIntExact(displacement + tile * extent + bytes[(int) (position % bytes.length)]);
    }
  }

  /** One rank's side of an access. */
  private record Items(ListedType type, int count, byte[] buffer, long offset) {
    int bytes() {
      return (int) (count * type.map().size());
    }
  }

  @AfterEach
  void restoreAccess() {
    plainAccess.install();
  }

  @Test
  void randomCallsDoWhatTheModelDoes() throws IOException {
    int rebuilt = 0;
    long first = Long.getLong("dogear.seed", 1);
    for (long seed = first; seed < first + SEEDS; seed++) {
      try {
        open(seed, 1 + (int) (seed % 5), 16 << (seed % 9));
        for (int call = 0; call < 12; call++) {
          randomCall();
          assertThat(Files.readAllBytes(path))
              .as("the file after call " + call)
              .isEqualTo(contents);
        }
        close();
        rebuilt += job.rebuiltInTheMiddle;
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("-Ddogear.seed=" + seed, e);
      }
    }
    assertThat(rebuilt).isGreaterThan(10 * SEEDS);
  }

  /** Gives the list to which the length of each later write is added. */
  private static List<Long> recordRequests() {
    List<Long> requests = new ArrayList<>();
    new ProgramFileAccess() {
      @Override
      public void write(FileChannel file, ByteBuffer data, long[] pieces, int count)
          throws IOException {
        IntStream.range(0, count).forEach(i -> requests.add(pieces[2 * i + 1]));
        super.write(file, data, pieces, count);
      }
    }.install();
    return requests;
  }

  @ParameterizedTest
  @CsvSource({"4, 10, 10, 4", "5, 10, 10, 1", "5, 65536, 65536, 5", "4, 10, 5, 1"})
  void onePieceForEachRankIsGatheredOnlyIfThereAreManySmallOnesOrTheyOverlap(
      int ranks, int bytes, long distance, int expectedRequests) throws IOException {
    List<Long> requests = recordRequests();
    open(1, ranks, 1 << 20);
    assertSucceeded(
        job.run(
            rank ->
                collective(
                    rank, true, Positioning.EXPLICIT, bytes(new byte[bytes], rank * distance))));
    close();

    assertThat(requests).hasSize(expectedRequests);
    assertThat(Files.size(path)).isEqualTo((ranks - 1) * distance + bytes);
  }

  @Test
  void aCollectiveWriteGathersSmallPiecesIntoWholeStripes() throws IOException {
    List<Long> requests = recordRequests();
    open(1, 4, 1024);
    assertSucceeded(writeInterleaved(2048));
    close();

    assertThat(requests).hasSize(8).containsOnly(1024L);
    assertThat(Files.readAllBytes(path)).startsWith(1, 2, 3, 4, 1, 2, 3, 4).hasSize(8192);
  }

  @Test
  void aFullDiskUnderOneAggregatorFailsTheWriteOnAllRanks() throws IOException {
    new ProgramFileAccess() {
      @Override
      public void write(FileChannel file, ByteBuffer data, long[] pieces, int count)
          throws IOException {
        if (pieces[0] == 5 * 256) {
          throw new IOException("No space left on device");
        }
        super.write(file, data, pieces, count);
      }
    }.install();
    open(2, 3, 256);
    assertThat(writeInterleaved(1024))
        .allSatisfy(
            write -> {
              assertThat(write.failure().errorClass()).isEqualTo(ErrorClass.NO_SPACE);
              assertThat(write.failure()).hasMessageContaining("found by rank 1");
            });
    close();
  }

  @Test
  void stripesThatNoRankTouchesCostNothing() throws IOException {
    open(3, 5, 64);
    long gap = 1L << 33;
    assertSucceeded(
        job.run(
            rank ->
                collective(
                    rank, true, Positioning.EXPLICIT, bytes(new byte[] {7, 8}, rank * gap))));
    assertThat(Files.size(path)).isEqualTo(4 * gap + 2);
    close();
  }

  @Test
  void piecesThatLieFarApartAreReadUpToTheEndOfTheFile() throws IOException {
    for (int stride : new int[] {60_000, 65_536, 65_537, 200_000}) {
      open(stride, 2, 1 << 20);
      contents = new byte[1_500_000];
      random.nextBytes(contents);
      Files.write(path, contents);
      TypeMap sparse = TypeMap.resized(TypeMap.contiguous(3, BYTE), 0, stride);
      control(rank -> setView(rank, View.of(rank * 65_535L, BYTE, sparse, "native")));
      Items[] items = {bytes(new byte[90], 0), bytes(new byte[90], 0)};

      CompositeOperation[] reads =
          job.run(rank -> collective(rank, false, Positioning.EXPLICIT, items[rank]));

      for (int rank = 0; rank < ranks; rank++) {
        byte[] expected = new byte[90];
        ModelView view = new ModelView(rank * 65_535L, new long[] {0, 1, 2}, stride, false);
        assertThat(reads[rank].statusBytes())
            .isEqualTo(move(view, 0, items[rank], expected, false));
        assertThat(items[rank].buffer).isEqualTo(expected);
      }
      close();
    }
  }

  /** Rank 0, which opens first, gets an empty file in place of a host's outdated cache. */
  @Test
  void aRankThatSeesAnOldSizeDoesNotChangeTheSize() throws IOException {
    Path outdated = home.resolve("outdated");
    new ProgramFileAccess() {
      @Override
      public FileChannel open(Path file, Set<? extends OpenOption> options) throws IOException {
        boolean first = Files.notExists(file);
        Files.write(file, new byte[] {1, 2, 3});
        return super.open(first ? outdated : file, options);
      }
    }.install();
    open(4, 3, 64);
    resize(5, true);
    assertThat(path).hasBinaryContent(new byte[] {1, 2, 3, 0, 0});
    resize(2, false);
    close();

    assertThat(path).hasBinaryContent(new byte[] {1, 2});
    assertThat(outdated).isEmptyFile();
  }

  @Test
  void inAtomicModeOverlappingWritesNeverMix() throws IOException {
    assertThat(mixedWrites(true)).isZero();
    assertThat(mixedWrites(false)).as("the same writes without atomic mode").isPositive();
  }

  private int mixedWrites(boolean atomicMode) throws IOException {
    int mixed = 0;
    for (int seed = 0; seed < 10; seed++) {
      open(seed, 3, 8);
      setAtomicity(atomicMode);
      assertSucceeded(
          job.run(rank -> independent(rank, true, Positioning.EXPLICIT, own(rank, 400))));
      close();
      byte[] written = Files.readAllBytes(path);
      mixed += IntStream.range(0, written.length).allMatch(i -> written[i] == written[0]) ? 0 : 1;
    }
    return mixed;
  }

  private CompositeOperation[] writeInterleaved(int bytesEach) {
    TypeMap cyclic = TypeMap.resized(BYTE, 0, ranks);
    control(rank -> setView(rank, View.of(rank, BYTE, cyclic, "native")));
    return job.run(rank -> collective(rank, true, Positioning.INDIVIDUAL, own(rank, bytesEach)));
  }

  private static Items own(int rank, int count) {
    byte[] data = new byte[count];
    Arrays.fill(data, (byte) (rank + 1));
    return bytes(data, 0);
  }

  private static Items bytes(byte[] data, long offset) {
    return new Items(ListedType.of(Primitive.BYTE), data.length, data, offset);
  }

  private void open(long seed, int size, int stripeBytes) throws IOException {
    ranks = size;
    job = new SimulatedJob(ranks, seed, Tuning.BY_SIZE);
    random = job.random;
    path = home.resolve("file");
    Files.deleteIfExists(path);
    contents = new byte[0];
    views = new ModelView[ranks];
    Arrays.fill(views, new ModelView(0, new long[] {0}, 1, false));
    pointers = new long[ranks];
    sharedPointer = 0;
    atomic = false;
    FileHints hints = new FileHints(stripeBytes, seed > 3 ? 1 + random.nextInt(2 * ranks) : ranks);
    control(
        rank -> {
          job.held[rank] = new SharedFile(path.toString(), CREATE_AND_UPDATE, hints, 0);
          return file(rank).open(job.engines[rank], job.comms[rank]);
        });
  }

  private void close() {
    control(rank -> FileControl.close(job.engines[rank], file(rank), () -> {}));
  }

  private SharedFile file(int rank) {
    return (SharedFile) job.held[rank];
  }

  private void control(SimulatedJob.Starter starter) {
    assertSucceeded(job.run(starter));
  }

  private void randomCall() {
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> setViews();
      case 3 -> resize(random.nextInt(2 * contents.length + 100), random.nextBoolean());
      case 4 -> setAtomicity(random.nextBoolean());
      case 5 -> seekShared();
      default ->
          access(
              random.nextInt(5) < 3,
              List.of(Positioning.values()).get(random.nextInt(3)),
              random.nextInt(3) > 0);
    }
  }

  private FileOperation setView(int rank, View view) {
    return FileControl.setView(job.engines[rank], file(rank), () -> view);
  }

  /** The ranks' views may overlap, unless all ranks have the same view. */
  private void setViews() {
    boolean portable = random.nextInt(3) == 0;
    boolean same = random.nextInt(3) == 0;
    View[] real = new View[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      ListedType type = ListedType.random(random, random.nextInt(3), true);
      if (same && rank == 0 && random.nextInt(3) == 0) {
        type = ListedType.random(random, 2, false);
      }
      long displacement = random.nextInt(60);
      real[rank] = View.of(displacement, BYTE, type.map(), portable ? "external32" : "native");
      views[rank] = new ModelView(displacement, type.bytes(false), type.map().extent(), portable);
      if (same) {
        real[rank] = real[0];
        views[rank] = views[0];
      }
    }
    control(rank -> setView(rank, real[rank]));
    Arrays.fill(pointers, 0);
    sharedPointer = 0;
  }

  private void resize(int size, boolean onlyGrow) {
    control(
        rank ->
            onlyGrow
                ? FileControl.preallocate(job.engines[rank], file(rank), size)
                : FileControl.setSize(job.engines[rank], file(rank), size));
    contents = Arrays.copyOf(contents, onlyGrow ? Math.max(size, contents.length) : size);
  }

  private void setAtomicity(boolean on) {
    control(rank -> FileControl.setAtomicity(job.engines[rank], file(rank), on));
    atomic = on;
  }

  private void seekShared() {
    boolean fromEnd = ascends(views[0]) && random.nextBoolean();
    int offset = random.nextInt(50);
    int whence = fromEnd ? SEEK_END : SEEK_SET;
    control(rank -> FileControl.seekShared(job.engines[rank], file(rank), offset, whence));
    sharedPointer = 0;
    while (fromEnd && views[0].offsetOf(sharedPointer) < contents.length) {
      sharedPointer++;
    }
    sharedPointer += offset;
  }

  private static boolean ascends(ModelView view) {
    return IntStream.range(1, view.bytes.length).allMatch(i -> view.bytes[i - 1] < view.bytes[i]);
  }

  private void access(boolean writes, Positioning positioning, boolean together) {
    boolean shared = positioning == Positioning.SHARED;
    boolean sameViews = Arrays.stream(views).distinct().count() == 1;
    // Otherwise, writes that overlap may end in any mixture.
    boolean inRankOrder = together && Arrays.stream(views).allMatch(FileModelTest::ascends);
    int onlyRank = !writes || inRankOrder || (shared && sameViews) ? -1 : random.nextInt(ranks);
    if (shared && Arrays.stream(views).anyMatch(view -> view.offsetOf(sharedPointer) > 1 << 20)) {
      return;
    }
    Items[] items = new Items[ranks];
    Arrays.setAll(items, rank -> items(views[rank], onlyRank < 0 || onlyRank == rank));
    byte[][] expected =
        Arrays.stream(items).map(each -> each.buffer.clone()).toArray(byte[][]::new);

    CompositeOperation[] done =
        job.run(
            rank ->
                together
                    ? collective(rank, writes, positioning, items[rank])
                    : independent(rank, writes, positioning, items[rank]));
    assertSucceeded(done);

    Comparator<Integer> order =
        shared && !together
            ? Comparator.<Integer>comparingLong(rank -> ((IndependentAccess) done[rank]).position())
                .thenComparingInt(rank -> items[rank].bytes())
            : Comparator.naturalOrder();
    for (int rank : IntStream.range(0, ranks).boxed().sorted(order).toList()) {
      long start = shared ? sharedPointer : items[rank].offset;
      sharedPointer += shared ? items[rank].bytes() : 0;
      if (positioning == Positioning.INDIVIDUAL) {
        start = pointers[rank];
        pointers[rank] += items[rank].bytes();
      }
      int moved = move(views[rank], start, items[rank], expected[rank], writes);
      assertThat(done[rank].statusBytes()).isEqualTo(moved);
      assertThat(items[rank].buffer).as("rank %d's buffer", rank).isEqualTo(expected[rank]);
      assertThat(file(rank).position()).isEqualTo(pointers[rank]);
      assertThat(file(rank).isAtomic()).isEqualTo(atomic);
    }
    assertThat(file(0).window().pointer()).isEqualTo(sharedPointer);
  }

  private Items items(ModelView view, boolean active) {
    ListedType type = ListedType.random(random, random.nextInt(3), false);
    // A sparse view must not lead to a file of many megabytes.
    long mostBytes = Math.min(3000, 1 + 100_000L * view.bytes.length / view.extent);
    long mostItems = Math.min(mostBytes / type.map().size(), 200_000 / type.map().extent());
    int count = active && random.nextInt(6) > 0 ? random.nextInt((int) mostItems + 1) : 0;
    byte[] buffer = new byte[(int) (count * type.map().extent())];
    random.nextBytes(buffer);
    return new Items(type, count, buffer, random.nextInt(2) * random.nextLong(mostBytes));
  }

  /** The model's access. It returns how many bytes it has moved. */
  private int move(ModelView view, long start, Items items, byte[] buffer, boolean writes) {
    long[] item =
        items.type.bytes(view.portable && ByteOrder.nativeOrder() != ByteOrder.BIG_ENDIAN);
    if (writes) {
      int last =
          IntStream.range(0, items.bytes()).map(i -> view.offsetOf(start + i)).max().orElse(-1);
      contents = Arrays.copyOf(contents, Math.max(contents.length, last + 1));
    }
    for (int i = 0; i < items.bytes(); i++) {
      int inBuffer = (int) (i / item.length * items.type.map().extent() + item[i % item.length]);
      int inFile = view.offsetOf(start + i);
      if (writes) {
        contents[inFile] = buffer[inBuffer];
      } else if (inFile < contents.length) {
        buffer[inBuffer] = contents[inFile];
      } else {
        return i;
      }
    }
    return items.bytes();
  }

  private FileOperation collective(int rank, boolean writes, Positioning positioning, Items items) {
    return CollectiveAccess.start(
        job.engines[rank], file(rank), arguments(writes, positioning, items));
  }

  private FileOperation independent(
      int rank, boolean writes, Positioning positioning, Items items) {
    return IndependentAccess.start(
        job.engines[rank], file(rank), arguments(writes, positioning, items));
  }

  private static AccessArguments arguments(boolean writes, Positioning positioning, Items items) {
    return new AccessArguments(
        writes,
        positioning,
        items.offset,
        region -> region.bindTarget(items.buffer, 0, items.count, items.type.map()));
  }
}
