package io.dogear.ckpt.runtime;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.messaging.call.Placement;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.SmallParts;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job's communicators and grids the same across restarts. An image holds its communicators.
 * A declared job makes them again in its set-up, and is there told the host that it was told
 * before.
 */
final class PlacementParticipant implements CutParticipant, Placement {
  private static final String PART = "placement";
  private static final int NEVER_ASKED = -1;

  private final int presentHost;
  private final boolean firstRelease;
  private final boolean repeatsSetUp;
  private volatile int setUpHost = NEVER_ASKED;
  private volatile boolean inSetUp = true;

  PlacementParticipant(int presentHost, int ranks, @Nullable RestartSource restart) {
    this.presentHost = presentHost;
    this.repeatsSetUp = restart != null && !restart.isImage();
    if (restart == null || !restart.share().has(PART)) {
      this.firstRelease = restart != null;
      return;
    }
    Decoder in = new Decoder(SmallParts.read(restart.share(), PART), "the placement");
    this.firstRelease = in.getInt() != 0;
    int saved = in.getInt();
    in.end();
    if (restart.checkpoint().ranks() == ranks) {
      setUpHost = saved;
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
    SmallParts.write(
        parts, PART, new Encoder().putInt(firstRelease ? 1 : 0).putInt(setUpHost).toBytes());
  }
}
