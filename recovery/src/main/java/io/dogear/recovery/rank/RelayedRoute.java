package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.rank.ControlRoute.Urgency;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The route of a rank that leaves the job directory to its {@link HostRelay}. While the relay is
 * silent or gone, the rank goes to the job directory itself.
 *
 * <p>The rank shares the relay's lease, since the files of all ranks are removed together. If the
 * relay's count of beats has grown between two looks, then the relay wrote its file after the first
 * look. So the lease counts as renewed at the first look, and the rank halts no later than it would
 * if it wrote its own file.
 */
final class RelayedRoute implements ControlRoute {
  private final DirectRoute direct;
  private final HostMail mail;
  private final int mailbox;
  private final long patienceNanos;
  private final LongSupplier clock;

  /** By bulletin, the highest beat so far. The relay's copy may be older than the file. */
  private final long[] bulletinBeats = new long[2];

  private RankReport relay = new RankReport();
  private long lookedNanos;
  private long renewedNanos;
  private volatile boolean relayWorks;

  RelayedRoute(DirectRoute direct, HostMail mail, long patienceNanos, LongSupplier clock) {
    this.direct = direct;
    this.mail = mail;
    this.mailbox = mail.mailboxes().mailboxOf(direct.rank());
    this.patienceNanos = patienceNanos;
    this.clock = clock;
    // Nothing says how old the beat is that the first look finds.
    this.lookedNanos = clock.getAsLong() - patienceNanos;
    this.renewedNanos = lookedNanos;
  }

  @Override
  public @Nullable JsonObject poll(Bulletin bulletin) {
    int copy = mail.mailboxOf(bulletin);
    JsonObject value = relayWorks ? mail.get(copy) : direct.poll(bulletin);
    if (value != null && value.isEmpty()) {
      value = direct.poll(bulletin);
    }
    int index = copy - mail.mailboxes().ranks();
    if (value == null || value.getLong("beat") < bulletinBeats[index]) {
      return null;
    }
    bulletinBeats[index] = value.getLong("beat");
    return value;
  }

  @Override
  public long send(RankReport report, Urgency urgency) throws IOException {
    report.relay(mail.mailboxes().ownerOf(HostMail.RELAY));
    boolean posted = mail.put(mailbox, report.toJson());
    if (urgency != Urgency.BEAT) {
      mail.mailboxes().signal(mailbox);
    }
    lookAtRelay();
    long ageNanos = clock.getAsLong() - renewedNanos;
    ProcessId process = relay.process();
    relayWorks = ageNanos < patienceNanos && process != null && process.isAlive();
    return posted && relayWorks && urgency != Urgency.VITAL
        ? ageNanos
        : direct.send(report, urgency);
  }

  private void lookAtRelay() {
    long nowNanos = clock.getAsLong();
    JsonObject json = mail.get(HostMail.RELAY);
    if (json != null) {
      RankReport latest = new RankReport(json);
      if (latest.beat() > relay.beat()) {
        relay = latest;
        renewedNanos = lookedNanos;
      }
      lookedNanos = nowNanos;
    }
  }
}
