package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.RankReport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How a rank's reports reach the job directory, and how the supervisor's control files reach the
 * rank. Every rank starts on a {@link DirectRoute}. Once the ranks of a host have met, the first of
 * them becomes the host's {@link HostRelay}, and the others take a {@link RelayedRoute}.
 */
interface ControlRoute {
  /** A control file that the supervisor writes for all ranks. */
  enum Bulletin {
    ORDERS,
    PULSE
  }

  /** How much depends on a report. */
  enum Urgency {
    /** It only shows that the rank lives. */
    BEAT,
    /** The supervisor is waiting for it. */
    NEWS,
    /** The supervisor must find it even if the relay fails, so it goes to the rank's own file. */
    VITAL
  }

  /** The file's value, or null if it can't be had just now. Each file has one polling thread. */
  @Nullable JsonObject poll(Bulletin bulletin);

  /**
   * Sends a report. Only one thread calls at a time.
   *
   * @return how many nanoseconds ago the rank is known to have still had its lease
   * @throws java.nio.file.NoSuchFileException if the lease has been revoked
   */
  long send(RankReport report, Urgency urgency) throws IOException;
}
