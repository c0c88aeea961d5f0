package io.dogear.messaging.call;

import java.util.List;

/** What a rank needs from whoever started it. */
public interface RankHost {
  /** Ends the whole job with this exit code. */
  void abort(int code, String reason);

  /** The arguments that were put before the user's own. */
  List<String> launcherArguments();

  /** Where this rank is. */
  Placement placement();

  /** Is told that all ranks have reached {@code Finalize}, and that this one is leaving it. */
  void finalized();
}
