package io.dogear.ckpt.cut;

import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import org.jspecify.annotations.Nullable;

/** The checkpoint points of a declared rank. Making this object declares the job. */
public final class CheckpointPoints {
  private final Rank rank;
  private final CheckpointAgent agent;
  private final PointAgreement agreement;
  private final Call atPoint;

  /** Has the rank cut only inside {@link #pass} from now on. */
  public CheckpointPoints(Rank rank, CheckpointAgent agent) {
    this.rank = rank;
    this.agent = agent;
    CutProtocol protocol = agent.protocol();
    this.atPoint = new ConditionWait("checkpoint point", () -> !protocol.staysAtPoint());
    rank.enter();
    try {
      agent.requireOpen();
      this.agreement = protocol.cutAtPointsOnly();
    } finally {
      rank.exit();
    }
  }

  /**
   * Passes a checkpoint point, and cuts if the ranks agree on this point.
   *
   * @param meanwhile what else to do while standing there
   */
  public void pass(@Nullable Runnable meanwhile) {
    rank.enter();
    try {
      agent.requireOpen();
      if (agreement.isStanding()) {
        throw new IllegalStateException("this rank is inside a checkpoint point already");
      }
      agreement.arrive();
      try {
        if (meanwhile != null) {
          meanwhile.run();
        }
      } finally {
        rank.await(atPoint);
        agreement.leave();
      }
    } finally {
      rank.exit();
    }
  }
}
