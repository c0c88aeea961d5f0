package io.dogear.messaging.file;

import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import org.jspecify.annotations.Nullable;

/** A read or a write that one rank makes whatever the other ranks are doing. */
public final class IndependentAccess extends FileAccess {
  private static final int TRANSFER = 3;

  IndependentAccess() {}

  private IndependentAccess(SharedFile file, AccessArguments arguments) {
    super(file, null, arguments);
  }

  /** Starts an access. Bad arguments are thrown from here. */
  public static FileOperation start(Engine engine, SharedFile file, AccessArguments arguments) {
    IndependentAccess access = new IndependentAccess(file, arguments);
    access.prepare(arguments);
    return access.start(engine);
  }

  /** Starts to find out where the shared pointer is, which {@link #position} then tells. */
  public static FileOperation askSharedPointer(Engine engine, SharedFile file) {
    file.requireRandomAccess();
    var _ = file.view();
    return new IndependentAccess(file, new AccessArguments(false, Positioning.SHARED, 0, _ -> {}))
        .start(engine);
  }

  /** Where a complete access began, in elementary types. */
  public long position() {
    return data().start() / data().view().etype().size();
  }

  /**
   * The shared pointer must move in the order of the calls. And a rank that computes does not
   * advance its accesses, so it must not hold the lock meanwhile.
   */
  @Override
  public boolean isUnderWay() {
    return !file().isAtomic() && stage() > TRANSFER;
  }

  @Override
  @Nullable Operation run(Engine engine, int stage, @Nullable Operation done) {
    boolean atomic = file().isAtomic();
    return switch (stage) {
      case 0 -> usesSharedPointer() || (atomic && data().bytes() > 0) ? lock(engine) : null;
      case 1 -> usesSharedPointer() ? file().window().advancePointer(engine, data().bytes()) : null;
      case 2 -> {
        if (done instanceof WindowStep fetch) {
          attempt(() -> data().place(file().requireKnown(fetch.formerPointer(), true)));
        }
        yield atomic ? null : unlock(engine);
      }
      case TRANSFER -> hasFault() ? null : transferDirectly(engine);
      case TRANSFER + 1 -> {
        noteMoved(done);
        skipTo(WIND_UP);
        yield null;
      }
      case WIND_UP -> unlock(engine);
      default -> finish();
    };
  }
}
