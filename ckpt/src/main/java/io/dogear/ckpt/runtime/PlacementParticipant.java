package io.dogear.ckpt.runtime;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.messaging.call.Placement;
import io.dogear.messaging.collective.PlacementChange;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.transport.Transport;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.SmallParts;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job's communicators and grids the same across restarts. An image holds its communicators.
 * A declared job makes them again in its set-up, and is there told the host that it was told
 * before. Both kinds of job keep the placements that their collectives were planned for.
 */
final class PlacementParticipant implements CutParticipant, Placement {
  private static final String PART = "placement";
  private static final int NEVER_ASKED = -1;

  private static final long POLL_NANOS = 100_000;

  private final Engine engine;
  private final int[] placement;
  private final int presentHost;
  private final boolean firstRelease;
  private final boolean repeatsSetUp;
  private volatile int setUpHost = NEVER_ASKED;
  private volatile boolean inSetUp = true;

  PlacementParticipant(Engine engine, Transport transport, @Nullable RestartSource restart) {
    this.engine = engine;
    this.placement = transport.placement();
    this.presentHost = transport.host();
    engine.placements().startOn(placement);
    this.repeatsSetUp = restart != null && !restart.isImage();
    if (restart == null || !restart.share().has(PART)) {
      this.firstRelease = restart != null;
      return;
    }
    Decoder in = new Decoder(SmallParts.read(restart.share(), PART), "the placement");
    this.firstRelease = in.getInt() != 0;
    int saved = in.getInt();
    // No collective is under way in a checkpoint that resumes on another number of ranks.
    if (restart.checkpoint().ranks() == engine.size()) {
      setUpHost = saved;
      engine.placements().load(in, engine.size());
      in.end();
    }
  }

  /** If the restart has moved the ranks, waits for all of them to take up the new placement. */
  void followMove() {
    if (!engine.placements().isOn(placement)) {
      PlacementChange change = new PlacementChange(engine, placement);
      while (!change.advance()) {
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
  }

  /** Is told that a declared job has reached its first point. */
  void endSetUp() {
    inSetUp = false;
  }

  @Override
  public int host() {
    if (!inSetUp) {
      return presentHost;
    } else if (!repeatsSetUp || setUpHost == NEVER_ASKED) {
      setUpHost = presentHost;
    }
    return setUpHost;
  }

  @Override
  public boolean beganOnFirstRelease() {
    return firstRelease;
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    Encoder out = new Encoder().putInt(firstRelease ? 1 : 0).putInt(setUpHost);
    engine.placements().save(out);
    SmallParts.write(parts, PART, out.toBytes());
  }
}
