package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.thread.Agent;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.rank.ControlRoute.Urgency;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * The route of a host's first rank, which uses the job directory for all ranks of that host. Its
 * report carries theirs, and it copies the supervisor's bulletins for them. So a host makes the
 * same number of reads and writes however many ranks it has.
 *
 * <p>As an agent, the relay watches the other ranks' mailboxes, and has their news written.
 */
final class HostRelay implements ControlRoute, Agent {
  /** News that comes within this time shares one write. */
  private static final long WATCH_NANOS = 20_000_000;

  private final DirectRoute direct;
  private final HostMail mail;
  private final Runnable sendSoon;

  /** By mailbox, the last report that was read whole. */
  private final @Nullable JsonObject[] reports;

  private long signalsSeen;

  /**
   * A relay that has carried nothing yet.
   *
   * @param sendSoon has this rank's report written
   */
  HostRelay(DirectRoute direct, HostMail mail, Runnable sendSoon) {
    this.direct = direct;
    this.mail = mail;
    this.sendSoon = sendSoon;
    this.reports = new JsonObject[mail.mailboxes().ranks()];
  }

  @Override
  public @Nullable JsonObject poll(Bulletin bulletin) {
    JsonObject value = direct.poll(bulletin);
    if (value != null) {
      boolean _ = mail.put(mail.mailboxOf(bulletin), value);
    }
    return value;
  }

  @Override
  public long send(RankReport own, Urgency urgency) throws IOException {
    RankReport all = new RankReport(new JsonObject(own.toJson()));
    for (int mailbox = HostMail.RELAY + 1; mailbox < reports.length; mailbox++) {
      JsonObject latest = mail.get(mailbox);
      JsonObject report = latest != null ? latest : reports[mailbox];
      reports[mailbox] = report;
      if (report != null && !report.isEmpty()) {
        all.carry(mail.mailboxes().ownerOf(mailbox), new RankReport(report));
      }
    }
    try {
      long _ = direct.send(all, urgency);
    } catch (NoSuchFileException revoked) {
      throw revoked;
    } catch (IOException e) {
      // On a full disk, each rank's file still has room for that rank's own report.
      return direct.send(own, urgency);
    }
    boolean _ = mail.put(HostMail.RELAY, own.toJson());
    return 0;
  }

  @Override
  public long doWork() {
    long signals = 0;
    for (int mailbox = HostMail.RELAY + 1; mailbox < reports.length; mailbox++) {
      signals += mail.mailboxes().signals(mailbox);
    }
    if (signals != signalsSeen) {
      signalsSeen = signals;
      sendSoon.run();
    }
    return WATCH_NANOS;
  }
}
