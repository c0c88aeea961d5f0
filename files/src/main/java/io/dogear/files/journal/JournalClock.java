package io.dogear.files.journal;

import io.dogear.files.format.ClockProbe;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the times of a rank's entries and stamps. If one rank's change to a file follows another's,
 * it gets a later time, whatever the hosts' clocks say. The times also stay close to the disk's
 * clock, since a rollback compares them with modification times.
 *
 * <p>Ranks on one host read that host's clock, and all add the same shift. Ranks on several hosts
 * keep a Lamport clock in the job directory: each takes a {@link #ticket} for a change that other
 * changes must be ordered against, and any other event is ordered just after the last ticket that
 * the rank has seen. The journal's monitor guards all state.
 */
final class JournalClock {
  /** How old a rank's knowledge of the tickets may be after {@link #catchUp}. */
  private static final long STALE_NANOS = 1_000_000;

  private static final long UNSTEADY = Long.MIN_VALUE;

  private final FileLayer disk;
  private final @Nullable TicketBoard board;
  private final long earliest;

  /** Turns this host's time into the disk's. */
  private long shift;

  /** Turns the disk's time into the journal's. */
  private long advance;

  /**
   * Turns the host's monotonic clock into the journal's, so that the ranks of one host keep their
   * order when its wall clock is set back.
   */
  private long steadyShift = UNSTEADY;

  private long error;
  private long lead;
  private long last;
  private long lastDiskTime;
  private long lastTicket;
  private long lookedAt;
  private long publishedAt;

  /**
   * For the rank that writes this segment first.
   *
   * @param earliest a time that all entries of earlier attempts precede
   */
  JournalClock(FileLayer disk, JournalSegment segment, long earliest, boolean severalHosts) {
    this.disk = disk;
    this.earliest = earliest;
    this.board =
        severalHosts
            ? new TicketBoard(disk, segment.directory().resolve(JournalSegment.TICKETS))
            : null;
    this.lookedAt = disk.monotonicNanos() - STALE_NANOS;
    this.publishedAt = lookedAt;
    this.lastTicket = earliest;
    this.last = earliest;
    try {
      set(segment);
    } catch (IOException e) {
      // On a full disk, for one. The entries will fail too, and leave gaps.
    }
  }

  private void set(JournalSegment segment) throws IOException {
    Path own = segment.file(JournalSegment.CLAIMS, "probe");
    if (board != null) {
      ClockProbe probe = ClockProbe.take(disk, own);
      shift = probe.shift();
      error = probe.lead();
      return;
    }
    // The first rank's measurement holds for all, or each would have its own error.
    Path shared =
        new JournalSegment(segment.directory(), segment.cut(), segment.attempt(), 0)
            .file(JournalSegment.CLAIMS, "clock");
    List<FileRecord> rows = FileRecord.readAll(disk, shared);
    if (rows.isEmpty()) {
      ClockProbe probe = ClockProbe.take(disk, own).rounded();
      long diskTime = disk.now() + probe.shift();
      long behind = Math.max(0, earliest - diskTime);
      FileRecord setting =
          new FileRecord(
              'S', probe.shift(), behind, probe.lead(), diskTime + behind - disk.monotonicNanos());
      adopt(setting);
      disk.create(own, setting.encode(), false);
      try {
        disk.makeHardLink(shared, own);
      } catch (FileAlreadyExistsException e) {
        rows = FileRecord.readAll(disk, shared);
      } finally {
        disk.delete(own);
      }
    }
    rows.forEach(this::adopt);
  }

  private void adopt(FileRecord setting) {
    shift = setting.number(0);
    advance = setting.number(1);
    error = setting.number(2);
    steadyShift = setting.number(3);
  }

  /** Whether the ranks are on several hosts. */
  boolean usesTickets() {
    return board != null;
  }

  /** A time that is higher with each call, and that no write so far is dated after. */
  long now() {
    long steady = steadyShift == UNSTEADY ? 0 : disk.monotonicNanos() + steadyShift;
    lastDiskTime = disk.now() + shift;
    last = Math.max(last + 1, Math.max(steady, lastDiskTime + advance));
    lead = Math.max(lead, last - lastDiskTime);
    return last;
  }

  /** A time that no entry of this rank or of an earlier attempt is after; 0 if there is none. */
  long latest() {
    return last;
  }

  /** What the disk's clock showed, at most, at the last call of {@link #now}. */
  long lastDiskTime() {
    return lastDiskTime;
  }

  /** By how much the times so far may be later than the disk's clock. */
  long lead() {
    return lead + error;
  }

  /**
   * The time of an event that comes after all tickets that the rank has seen, and before others.
   */
  long order() {
    return orderAt(now());
  }

  /** As {@link #order}, for a caller that has just called {@link #now}. */
  long orderAt(long now) {
    return board == null ? now : lastTicket + 1;
  }

  /**
   * The time for a change. It is after all events that any rank has finished, and before all that a
   * rank orders once it has looked at the tickets again.
   */
  long ticket() throws IOException {
    if (board == null) {
      return now();
    }
    look();
    long time = now();
    board.publish(time);
    publishedAt = disk.monotonicNanos();
    lastTicket = time;
    last = time + 1;
    return time;
  }

  /** Learns of all tickets so far. */
  void look() throws IOException {
    if (board != null) {
      long began = disk.monotonicNanos();
      lastTicket = Math.max(lastTicket, board.highest());
      last = Math.max(last, lastTicket + 1);
      lookedAt = began;
    }
  }

  /** Learns of all tickets that have been {@linkplain #spread spread}, at a bounded cost. */
  void catchUp() throws IOException {
    if (board != null && disk.monotonicNanos() - lookedAt >= STALE_NANOS) {
      look();
    }
  }

  /** Waits until no rank can {@link #catchUp} without learning of this rank's last ticket. */
  void spread() {
    if (board != null) {
      disk.sleepUntil(publishedAt + STALE_NANOS);
    }
  }
}
