package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A read or a write that all ranks make together.
 *
 * <p>The ranks tell each other their {@link Footprint}s. If the pieces are large or few, each rank
 * moves its own, and otherwise they make a {@link TwoPhaseTransfer}. In atomic mode, rank 0 holds
 * the lock on the file for all of them.
 */
public final class CollectiveAccess extends FileAccess {
  /** Pieces of this mean size gain nothing from being gathered. */
  private static final int LARGE_PIECE_BYTES = 1 << 20;

  /** Nor do pieces of this mean size if each rank has only one. */
  private static final int LARGE_ONLY_PIECE_BYTES = 1 << 16;

  /** Nor do this many pieces of any size if each rank has only one. */
  private static final int FEW_PIECES = 4;

  /** If many ranks read the same bytes, the stripes shrink down to this size. */
  private static final int MIN_STRIPE_BYTES = 1 << 16;

  // The numbers that the ranks exchange before the transfer.
  private static final int FIRST = 0;
  private static final int END = 1;
  private static final int BYTES = 2;
  private static final int PIECES = 3;
  private static final int ASCENDING = 4;
  private static final int STRIPE_BYTES = 5;
  private static final int AGGREGATORS = 6;
  private static final int ONE_HOST = 7;

  private static final int SURVEY = 2;
  private static final int TRANSFER = 5;

  private boolean usesOwnPointer;

  /** In rank order, the bytes of the lower ranks. */
  private long bytesBefore;

  /** Null unless the transfer has two phases. */
  private @Nullable FileDomains domains;

  CollectiveAccess() {}

  private CollectiveAccess(SharedFile file, AccessArguments arguments) {
    super(file, file.nextCollective(), arguments);
  }

  /** Starts an access. If this rank's arguments are bad, the access fails on all ranks. */
  public static FileOperation start(Engine engine, SharedFile file, AccessArguments arguments) {
    CollectiveAccess access = new CollectiveAccess(file, arguments);
    access.attempt(() -> access.prepare(arguments));
    access.usesOwnPointer = arguments.positioning() == Positioning.INDIVIDUAL && !access.hasFault();
    if (!access.usesSharedPointer()) {
      access.skipTo(SURVEY);
    }
    return access.start(engine);
  }

  @Override
  @Nullable Operation run(Engine engine, int stage, @Nullable Operation done) {
    boolean atomic = file().isAtomic();
    return switch (stage) {
      case 0 -> agree(engine, call(), NOTHING, data().bytes());
      case 1 -> advanceSharedPointer(engine, agreed(done));
      case SURVEY -> survey(engine, done);
      case SURVEY + 1 -> {
        usesOwnPointer = false;
        domains = plan(agreed(done), data().writes(), atomic);
        yield atomic && leads() ? lock(engine) : null;
      }
      case SURVEY + 2 -> atomic ? agree(engine, call(), NOTHING) : null;
      case TRANSFER -> transfer(engine);
      case TRANSFER + 1 -> {
        noteMoved(done);
        skipTo(WIND_UP);
        yield agree(engine, call(), NOTHING);
      }
      case WIND_UP -> {
        takeBackPointer();
        yield unlock(engine);
      }
      default -> finish();
    };
  }

  private FileCollective call() {
    if (usesSharedPointer()) {
      return data().writes() ? FileCollective.WRITE_ORDERED : FileCollective.READ_ORDERED;
    }
    return data().writes() ? FileCollective.WRITE : FileCollective.READ;
  }

  private Operation advanceSharedPointer(Engine engine, FileAgreement sizes) {
    long total = 0;
    for (int rank = 0; rank < sizes.ranks(); rank++) {
      bytesBefore = rank == comm().rank() ? total : bytesBefore;
      total += sizes.number(rank, 0);
    }
    long pointer = file().window().pointer();
    file().window().setPointer(pointer + total);
    return agree(engine, call(), NOTHING, pointer);
  }

  private Operation survey(Engine engine, @Nullable Operation done) {
    if (done instanceof FileAgreement pointer) {
      attempt(() -> data().place(file().requireKnown(pointer.number(0, 0), true) + bytesBefore));
    }
    if (hasFault()) {
      return agree(engine, call(), NOTHING);
    }
    Footprint own = data().footprint();
    return agree(
        engine,
        call(),
        NOTHING,
        own.first(),
        own.end(),
        own.bytes(),
        !data().writes() && own.isDense() ? 1 : own.pieces(),
        own.ascending() ? 1 : 0,
        file().hints().stripeBytes(),
        file().hints().aggregators(),
        engine.isOnOneHost() ? 1 : 0);
  }

  /** Chooses the domains of a two-phase transfer, or null for direct transfers. */
  private static @Nullable FileDomains plan(FileAgreement all, boolean writes, boolean atomic) {
    long first = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    long bytes = 0;
    long pieces = 0;
    int active = 0;
    boolean inTurn = true;
    for (int rank = 0; rank < all.ranks(); rank++) {
      if (all.number(rank, ASCENDING) == 0) {
        return null;
      }
      inTurn &= all.number(rank, FIRST) >= end;
      first = Math.min(first, all.number(rank, FIRST));
      end = Math.max(end, all.number(rank, END));
      bytes += all.number(rank, BYTES);
      pieces += all.number(rank, PIECES);
      active += all.number(rank, BYTES) > 0 ? 1 : 0;
    }
    // In atomic mode, the bytes that several ranks write must all come from the same rank.
    if (active <= 1 || (bytes / pieces >= LARGE_PIECE_BYTES && !(atomic && writes))) {
      return null;
    }
    // Under NFS, hosts that write parts of the same page may undo each other's writes.
    boolean onePieceEach =
        pieces == active && (!writes || (inTurn && all.number(0, ONE_HOST) != 0));
    if (onePieceEach && (pieces <= FEW_PIECES || bytes / pieces >= LARGE_ONLY_PIECE_BYTES)) {
      return null;
    }
    // An aggregator holds each rank's share of a stripe, and shares that overlap add up.
    long stripe = all.number(0, STRIPE_BYTES);
    long overlap = Math.max(1, bytes / (end - first));
    stripe = Math.min(stripe, Math.max(MIN_STRIPE_BYTES, stripe / Long.highestOneBit(overlap)));
    return FileDomains.of(first, end, (int) stripe, (int) all.number(0, AGGREGATORS), all.ranks());
  }

  private Operation transfer(Engine engine) {
    if (domains == null) {
      return transferDirectly(engine);
    }
    TwoPhaseTransfer transfer = new TwoPhaseTransfer(engine, comm(), file(), data(), domains);
    engine.start(transfer);
    return transfer;
  }

  /** If the access was refused for another rank's arguments, this rank's pointer must not move. */
  private void takeBackPointer() {
    if (usesOwnPointer) {
      file().takeBackPointer(data().end(), data().start());
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeBoolean(usesOwnPointer);
    out.writeLong(bytesBefore);
    out.writeBoolean(domains != null);
    if (domains != null) {
      domains.save(out);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    usesOwnPointer = in.readBoolean();
    bytesBefore = in.readLong();
    domains = in.readBoolean() ? FileDomains.load(in) : null;
  }
}
