package io.dogear.recovery.rank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.rank.ControlRoute.Bulletin;
import io.dogear.recovery.rank.ControlRoute.Urgency;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rank 4 is the relay of a host, and rank 9 is the host's other rank. */
class HostRelayTest {
  private static final long PATIENCE = 1000;
  private static final long BEAT = 100;

  @TempDir Path home;
  private final RankReport first = new RankReport();
  private final RankReport second = new RankReport();
  private AttemptFiles files;
  private HostRelay relay;
  private RelayedRoute relayed;
  private long now;
  private int wakes;

  @BeforeEach
  void connect() throws IOException {
    files = new AttemptFiles(home);
    files.report(4).reserve(1);
    files.report(9).reserve(1);
    files.orders().create(orders(1));
    try (SharedMemory memory = SharedMemory.create(2)) {
      relay = new HostRelay(new DirectRoute(files, 4), mail(memory, 0), () -> wakes++);
      relayed = new RelayedRoute(new DirectRoute(files, 9), mail(memory, 1), PATIENCE, () -> now);
    }
    first.process(ProcessId.current());
    bothBeat(2);
  }

  private static HostMail mail(SharedMemory memory, int local) {
    Transport transport = new ShmTransport(memory.locator(), local, 2);
    return new HostMail(transport.mailboxes().ofWorldRanks(new int[] {4, 9}));
  }

  private static JsonObject orders(long beat) {
    return JsonObject.builder().value("beat", beat).done();
  }

  private void bothBeat(int times) throws IOException {
    for (int i = 0; i < times; i++) {
      now += BEAT;
      long _ = send(relay, first, Urgency.BEAT);
      long _ = send(relayed, second, Urgency.BEAT);
    }
  }

  private static long send(ControlRoute route, RankReport report, Urgency urgency)
      throws IOException {
    report.progress(0, null, true);
    return route.send(report, urgency);
  }

  private RankReport stored(int rank) {
    return new RankReport(files.report(rank).read());
  }

  @Test
  void onlyTheRelayTouchesTheJobDirectory() throws IOException {
    long beatsBefore = stored(9).beat();
    bothBeat(50);
    relay.doWork();
    assertThat(wakes).isZero();

    second.cut(3);
    long _ = send(relayed, second, Urgency.NEWS);
    relay.doWork();
    assertThat(wakes).isOne();
    bothBeat(1);
    assertThat(stored(4).carried(9).cut()).isEqualTo(3);
    assertThat(stored(9).beat()).isEqualTo(beatsBefore);
    assertThat(stored(9).relay()).isEqualTo(4);

    assertThat(relay.poll(Bulletin.ORDERS)).isNotNull();
    Files.delete(files.orders().file());
    assertThat(relayed.poll(Bulletin.ORDERS).getLong("beat")).isOne();
  }

  @Test
  void aRenewalIsNeverLaterThanTheRelaysWriteAndARevokedRankFindsOut() throws IOException {
    long _ = send(relay, first, Urgency.BEAT);
    long revokedAt = now;
    Files.delete(files.report(4).file());
    Files.delete(files.report(9).file());
    assertThatThrownBy(() -> send(relay, first, Urgency.BEAT))
        .isInstanceOf(NoSuchFileException.class);
    for (now += BEAT; now < revokedAt + PATIENCE; now += BEAT) {
      assertThat(now - send(relayed, second, Urgency.BEAT)).isLessThanOrEqualTo(revokedAt);
    }
    assertThatThrownBy(() -> send(relayed, second, Urgency.BEAT))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aRankThatWakesFromALongPauseDoesNotTrustABeatThatItMissed() throws IOException {
    long _ = send(relay, first, Urgency.BEAT);
    now += 10 * PATIENCE;
    Files.delete(files.report(9).file());
    assertThatThrownBy(() -> send(relayed, second, Urgency.BEAT))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aRankDoesWithoutARelayThatHasEndedAndNeverGoesBackToOlderOrders() throws IOException {
    assertThat(relay.poll(Bulletin.ORDERS)).isNotNull();
    ProcessId own = ProcessId.current();
    first.process(new ProcessId(own.host(), own.kernel(), own.pid(), own.startTicks() - 1));
    bothBeat(1);
    assertThat(stored(9).beat()).isEqualTo(second.beat());
    files.orders().write(orders(2));
    assertThat(relayed.poll(Bulletin.ORDERS).getLong("beat")).isEqualTo(2);

    first.process(own);
    bothBeat(1);
    assertThat(relayed.poll(Bulletin.ORDERS)).isNull();
  }

  @Test
  void aVitalOrOverlongReportGoesToTheRanksOwnFile() throws IOException {
    long _ = send(relayed, second, Urgency.VITAL);
    assertThat(stored(9).beat()).isEqualTo(second.beat());

    second.declined(1, DeclineReason.other("\u20ac".repeat(8000)));
    bothBeat(2);
    assertThat(stored(9).declined(1).text()).hasSize(8000);
    assertThat(stored(4).carried(9)).isNull();
  }
}
