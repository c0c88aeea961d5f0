package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.rank.ControlRoute.Urgency;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A rank reads and writes the job directory itself. */
record DirectRoute(AttemptFiles files, int rank) implements ControlRoute {
  @Override
  public @Nullable JsonObject poll(Bulletin bulletin) {
    return (bulletin == Bulletin.ORDERS ? files.orders() : files.pulse()).poll();
  }

  @Override
  public long send(RankReport report, Urgency urgency) throws IOException {
    files.report(rank).write(report.toJson());
    return 0;
  }
}
