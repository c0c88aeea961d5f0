package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.FileName;
import io.dogear.files.format.JournalEntry;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Journals changes that the patched JDK does not see, such as a child process's writes to its
 * redirected output, or stores into a mapped file.
 *
 * <p>Such a file is <em>lent</em>: what the borrower may destroy is copied beforehand, and all that
 * is written to the file until the loan is over counts as the job's own.
 */
public final class UnobservedWrites {
  /** A larger file is not copied merely because a child might write to it. */
  private static final long MAX_PRECAUTION_BYTES = 64 << 20;

  private static final class Loan {
    final long from;
    final long to;
    ProgramOutput output;
    long lentAt;
    long sizeWhenLent;

    Loan(ProgramOutput output, long from, long to) {
      this.output = output;
      this.from = from;
      this.to = to;
    }
  }

  private final FileJournal journal;
  private final Map<Loan, BooleanSupplier> loans = new LinkedHashMap<>();
  private final Map<Loan, Supplier<@Nullable Path>> mappings = new LinkedHashMap<>();
  private final Map<Long, BooleanSupplier> children = new HashMap<>();
  private boolean nativeLibrary;
  private boolean collecting;
  private long lastChildStart;
  private long lastChildEnd;

  UnobservedWrites(FileJournal journal) {
    this.journal = journal;
  }

  /** Lends a range of a file, or its end if it is open for appending, until the loan is over. */
  public void lend(ProgramOutput output, long from, long to, BooleanSupplier over) {
    synchronized (journal) {
      Loan loan = loan(output, from, to);
      loans.put(loan, over);
      begin(loan);
    }
  }

  /**
   * Lends a range of a file to a mapping.
   *
   * @param place tells at each cut where the file is, or null once it is unmapped or deleted
   */
  public void lendToMapping(
      ProgramOutput output, long from, long to, Supplier<@Nullable Path> place) {
    synchronized (journal) {
      Loan loan = loan(output, from, to);
      mappings.put(loan, place);
      begin(loan);
    }
  }

  private Loan loan(ProgramOutput output, long from, long to) {
    // The program's descriptor may be closed long before the loan is over.
    JournalledFile file = journal.contents().bound(output);
    ProgramOutput byName = new ProgramOutput(output.name, output.appends);
    byName.file = file;
    byName.precautionary = output.precautionary;
    return new Loan(byName, from, to);
  }

  private void begin(Loan loan) {
    ProgramOutput output = loan.output;
    JournalledFile file = journal.contents().bound(output);
    journal.contents().use(output);
    if (file != null) {
      journal.tryOrAddGap(
          output.name,
          file,
          () -> {
            if (!output.precautionary) {
              journal.claims().writing(file.name, output.appends);
            }
            if (!output.appends) {
              file.preserve(output.via, loan.from, loan.to);
            }
            loan.sizeWhenLent = size(output);
            loan.lentAt = journal.clock.ticket();
            journal
                .segment()
                .add(
                    new JournalEntry.Lent(
                        loan.lentAt,
                        file.number(),
                        output.appends,
                        loan.sizeWhenLent,
                        mappings.containsKey(loan)));
            // If the entry is lost, all that is in a file that the rank has made counts as the
            // job's.
            if (output.appends || !file.isMadeToOverwrite()) {
              journal.segment().secure();
            }
          });
    }
  }

  private long size(ProgramOutput output) throws IOException {
    FileStatus status = journal.disk.targetStatus(output.via);
    return status == null ? 0 : status.size();
  }

  /** A child process is about to start. */
  public void starting(String command, BooleanSupplier ended) {
    synchronized (journal) {
      for (FileName name : journal.used.childrensFiles()) {
        journal.tryOrAddGap(name, () -> lendInCase(name, ended));
      }
      lastChildStart = note(command);
      children.put(lastChildStart, ended);
    }
  }

  private void lendInCase(FileName name, BooleanSupplier ended) throws IOException {
    FileStatus status = journal.disk.status(name.real());
    if (status != null
        && status.isFile()
        && status.size() <= MAX_PRECAUTION_BYTES
        && status.size() <= journal.disk.freeBytes(journal.segment().id.directory()) / 8) {
      ProgramOutput output = new ProgramOutput(name, false);
      output.precautionary = true;
      lend(output, 0, Long.MAX_VALUE, ended);
    }
  }

  /** Learns which files children write: a program often runs a tool, and then reads its result. */
  void reading(FileName name) {
    try {
      FileStatus status = lastChildStart == 0 ? null : journal.disk.status(name.real());
      if (status != null
          && status.modified() >= lastChildStart - FileLayer.CLOCK_TICK_NANOS - journal.clock.lead()
          && (!children.isEmpty() || status.modified() <= lastChildEnd)) {
        journal.used.markFromChild(name.real());
      }
    } catch (IOException e) {
      // If a child then changes the file, a restart is refused by name.
    }
  }

  /** A native library has been loaded, which may write to files for as long as the rank lives. */
  public void loadedNativeLibrary() {
    synchronized (journal) {
      if (!nativeLibrary) {
        nativeLibrary = true;
        note("");
      }
    }
  }

  private long note(String command) {
    long time = journal.clock.now();
    add(new JournalEntry.ChildStarted(time, command));
    return time;
  }

  private void add(JournalEntry entry) {
    try {
      journal.segment().add(entry);
    } catch (IOException e) {
      // Without the entry, a rollback leaves a child's writes alone or refuses; neither does harm.
    }
  }

  /** Journals the end of the loans and the children that are over. */
  public void collect() {
    synchronized (journal) {
      // Asking whether a child is alive goes through the patched JDK, which calls this method.
      if (!collecting) {
        collecting = true;
        try {
          collectLoans();
          collectChildren();
        } finally {
          collecting = false;
        }
      }
    }
  }

  private void collectLoans() {
    for (Loan loan : List.copyOf(loans.keySet())) {
      if (requireNonNull(loans.get(loan)).getAsBoolean()) {
        loans.remove(loan);
        end(loan);
      }
    }
  }

  private void collectChildren() {
    children
        .entrySet()
        .removeIf(
            child -> {
              boolean ended = child.getValue().getAsBoolean();
              if (ended) {
                lastChildEnd = journal.clock.now();
                add(new JournalEntry.ChildEnded(lastChildEnd, child.getKey()));
              }
              return ended;
            });
  }

  private void end(Loan loan) {
    ProgramOutput output = loan.output;
    JournalledFile file = output.file;
    UsedFile used = journal.contents().use(output);
    used.lastAppend = AppendedBytes.NONE;
    if (file != null) {
      journal.tryOrAddGap(
          output.name,
          file,
          () -> {
            long size = size(output);
            journal.clock.look();
            used.wrote(journal.clock.order(), size);
            file.changed(size);
            long checksum = 0;
            if (output.appends && size > loan.sizeWhenLent) {
              try (ReadableFile in = journal.disk.openToRead(output.via)) {
                checksum = in.checksum(loan.sizeWhenLent, size);
              }
            }
            journal
                .segment()
                .add(
                    new JournalEntry.Returned(
                        journal.clock.now(), file.number(), loan.lentAt, size, checksum));
          });
    }
  }

  /** Ends the open loans in the old segment. */
  void beforeCut() {
    loans.keySet().forEach(this::end);
    for (Loan loan : List.copyOf(mappings.keySet())) {
      Path present = requireNonNull(mappings.get(loan)).get();
      if (present == null) {
        mappings.remove(loan);
      } else if (!present.equals(loan.output.name.real())) {
        JournalledFile file = loan.output.file;
        loan.output =
            new ProgramOutput(journal.contents().renamed(loan.output.name, present), false);
        loan.output.file = file;
      }
      end(loan);
    }
  }

  /** Lends the files again in the new segment. */
  void renew() {
    loans.keySet().forEach(this::begin);
    mappings.keySet().forEach(this::begin);
    if (nativeLibrary) {
      note("");
    }
  }
}
