package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A collective call that changes an open file's size, view, mode or shared pointer, or closes it.
 *
 * <p>Each rank lets its earlier accesses end, and the ranks compare their arguments. Then the
 * change is made, by one rank alone if it concerns all. No rank returns before that is done.
 */
public final class FileControl extends FileOperation {
  private static final int ZEROS_BYTES = 1 << 16;

  private FileCollective call = FileCollective.SYNC;
  private long first;
  private long second;
  private View view = View.BYTES;

  FileControl() {}

  private FileControl(SharedFile file, FileCollective call, long first, long second) {
    super(file, file.nextCollective());
    this.call = call;
    this.first = first;
    this.second = second;
  }

  /**
   * Starts to close a file.
   *
   * @param check throws if this rank may not close the file now
   */
  public static FileOperation close(Engine engine, SharedFile file, Runnable check) {
    return new FileControl(file, FileCollective.CLOSE, 0, 0).start(engine, check::run);
  }

  /**
   * Starts to set a view.
   *
   * @param arguments gives the view, or throws what is wrong with this rank's arguments
   */
  public static FileOperation setView(Engine engine, SharedFile file, Supplier<View> arguments) {
    FileControl control = new FileControl(file, FileCollective.SET_VIEW, 0, 0);
    return control.start(engine, () -> control.propose(arguments.get()));
  }

  private void propose(View wanted) {
    if (wanted.displacement() == View.AT_SHARED_POINTER
        && !AccessMode.SEQUENTIAL.isIn(file().mode())) {
      throw new MpiErrorException(
          ErrorClass.ARG, "MPI.DISPLACEMENT_CURRENT is only for a file with MODE_SEQUENTIAL");
    }
    view = wanted;
    first = wanted.portable() ? 1 : 0;
    second = wanted.etype().extent();
  }

  /** Starts to truncate or to extend a file. */
  public static FileOperation setSize(Engine engine, SharedFile file, long size) {
    FileControl control = new FileControl(file, FileCollective.SET_SIZE, size, 0);
    return control.start(
        engine,
        () -> {
          control.checkSize();
          file.requireMayShrinkTo(size);
        });
  }

  /** Starts to fill a file up to a size with zeros. */
  public static FileOperation preallocate(Engine engine, SharedFile file, long size) {
    FileControl control = new FileControl(file, FileCollective.PREALLOCATE, size, 0);
    return control.start(engine, control::checkSize);
  }

  private void checkSize() {
    file().requireAllowed(true);
    file().requireRandomAccess();
    if (first < 0) {
      throw new MpiErrorException(ErrorClass.ARG, "the size is negative: " + first);
    }
    View.BYTES.requireReachable(first);
  }

  /** Starts to turn atomic mode on or off. */
  public static FileOperation setAtomicity(Engine engine, SharedFile file, boolean atomic) {
    return new FileControl(file, FileCollective.SET_ATOMICITY, atomic ? 1 : 0, 0)
        .start(engine, () -> {});
  }

  /** Starts to move the shared pointer. */
  public static FileOperation seekShared(Engine engine, SharedFile file, long offset, int whence) {
    return new FileControl(file, FileCollective.SEEK_SHARED, offset, whence)
        .start(
            engine,
            () -> {
              file.requireRandomAccess();
              var _ = SeekOrigin.of(whence);
            });
  }

  /** Starts to force all ranks' writes to the disk. */
  public static FileOperation sync(Engine engine, SharedFile file) {
    return new FileControl(file, FileCollective.SYNC, 0, 0).start(engine, () -> {});
  }

  private FileOperation start(Engine engine, FileErrors.Work check) {
    attempt(check);
    engine.start(this);
    return this;
  }

  @Override
  boolean mayBegin() {
    return !file().hasAccesses();
  }

  @Override
  @Nullable Operation run(Engine engine, int stage, @Nullable Operation done) {
    return switch (stage) {
      case 0 -> compareArguments(engine);
      case 1 -> change(engine, agreed(done));
      case 2 -> agree(engine, call, NOTHING, first);
      case 3 -> conclude(engine, agreed(done));
      default -> end();
    };
  }

  private Operation compareArguments(Engine engine) {
    long[] length = {0};
    if (call == FileCollective.SET_SIZE || call == FileCollective.PREALLOCATE) {
      attempt(() -> length[0] = file().length());
    }
    return agree(engine, call, new long[] {first, second}, length);
  }

  /**
   * The rank that makes a change for all. That is rank 0, unless the size changes and another rank
   * has seen a longer file. A host that had an old size in its cache would write zeros over data.
   */
  private static int actingRank(FileAgreement lengths) {
    int acting = 0;
    for (int rank = 1; rank < lengths.ranks(); rank++) {
      acting = lengths.number(rank, 0) > lengths.number(acting, 0) ? rank : acting;
    }
    return acting;
  }

  private @Nullable Operation change(Engine engine, FileAgreement lengths) {
    boolean acts = comm().rank() == actingRank(lengths);
    if (call == FileCollective.CLOSE) {
      attempt(file()::closeChannel);
      return file().window().free(engine);
    } else if (call == FileCollective.SYNC) {
      attempt(file()::force);
    } else if (acts && call == FileCollective.PREALLOCATE) {
      return fill(engine);
    } else if (acts) {
      attempt(this::changeForAll);
    }
    return null;
  }

  private void changeForAll() throws IOException {
    SharedFile file = file();
    switch (call) {
      case SET_SIZE -> file.resize(first);
      case SEEK_SHARED ->
          file.window().setPointer(file.sought(file.window().pointer(), first, (int) second, true));
      case SET_VIEW -> {
        // The other ranks need this offset if their views begin at the shared pointer.
        boolean sequential = AccessMode.SEQUENTIAL.isIn(file.mode());
        long pointer = file.window().pointer();
        first = sequential && pointer >= 0 ? file.viewAsSet().offsetOf(pointer) : SharedFile.LOST;
        file.window().setPointer(file.startOf(view, true));
      }
      default -> {}
    }
  }

  private @Nullable Operation fill(Engine engine) {
    FileData zeros = new FileData(View.BYTES, true);
    attempt(
        () -> {
          long size = file().length();
          long missing = Math.max(0, first - size);
          TypeMap one = TypeMap.of(Primitive.BYTE);
          TypeMap again = TypeMap.resized(TypeMap.contiguous(ZEROS_BYTES, one), 0, 0);
          long[] counts = {missing / ZEROS_BYTES, missing % ZEROS_BYTES};
          TypeMap all = TypeMap.struct(counts, new long[2], new TypeMap[] {again, one});
          zeros.region().bindSource(new byte[ZEROS_BYTES], 0, 1, all);
          zeros.place(size);
        });
    DirectTransfer transfer = new DirectTransfer(file(), zeros, zeros.footprint());
    engine.start(transfer);
    return transfer;
  }

  private @Nullable Operation conclude(Engine engine, FileAgreement changed) {
    if (call == FileCollective.SET_ATOMICITY) {
      file().setAtomic(first != 0);
    } else if (call == FileCollective.SET_VIEW) {
      boolean relative = view.displacement() == View.AT_SHARED_POINTER;
      attempt(() -> file().setView(relative ? view.at(known(changed.number(0, 0))) : view));
    } else if (call == FileCollective.CLOSE && AccessMode.DELETE_ON_CLOSE.isIn(file().mode())) {
      if (leads()) {
        attempt(() -> SharedFile.delete(file().name()));
      }
      return agree(engine, call, NOTHING);
    }
    return null;
  }

  private long known(long offset) {
    return file().requireKnown(offset, true);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt(call.code);
    out.writeLong(first);
    out.writeLong(second);
    view.save(out);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    call = FileCollective.load(in);
    first = in.readLong();
    second = in.readLong();
    view = View.load(in);
  }
}
