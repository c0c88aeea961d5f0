package io.dogear.files.tracking;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.dogear.files.format.FileName;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.jdk.NameObserver;
import io.dogear.files.jdk.QuickStatus;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Journals the program's changes to the names in directories, and to attributes. */
final class NameTracker implements NameObserver {
  private final TrackingContext context;
  private final FileJournal journal;
  private final FileNames names;
  private final OpenTracker opens;

  NameTracker(TrackingContext context, OpenTracker opens) {
    this.context = context;
    this.journal = context.journal();
    this.names = context.names();
    this.opens = opens;
  }

  /** The name of an entry that the program is about to make or remove, if that is journalled. */
  private @Nullable FileName changing(Path path) throws IOException {
    FileName name = names.entry(path);
    context.guards().check(path, name, OpenMode.UPDATE);
    if (name != null) {
      context.changingResource(path, name);
    }
    return name != null
            && (FileNames.typeOf(name.real()) != FileType.SPECIAL
                || Files.exists(name.real(), NOFOLLOW_LINKS))
            && context.isJournalled(name, false)
        ? name
        : null;
  }

  @Override
  public CallResult makingDirectory(Path path) throws IOException {
    FileName name = Files.isDirectory(path) ? names.file(path) : changing(path);
    if (name != null && !context.hostLocal().isOutOfReach(name.real())) {
      opens.workingBeside(path, name);
      journal.names().makingDirectory(name);
    }
    return context.fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult makingSymbolicLink(Path link, String target) throws IOException {
    FileName name = changing(link);
    if (name != null) {
      journal.names().makingSymbolicLink(name, target);
    }
    return context.fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult linking(Path link, Path existing) throws IOException {
    FileName name = changing(link);
    FileName other = names.entry(existing);
    if (name != null && other != null) {
      journal.names().linking(name, other);
    }
    return context.fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult removing(Path path) throws IOException {
    return takingName(path, journalRemoval(path));
  }

  /** Adds what {@link PlainDirectories} needs to a call that takes a name away. */
  private static CallResult takingName(Path path, CallResult call) {
    FileStatus status = QuickStatus.of(path);
    if (status == null || status.isFile()) {
      return call;
    }
    return result -> {
      long changedAt = System.nanoTime();
      call.accept(result);
      if (result != CallResult.FAILED) {
        PlainDirectories.awaitNewAnswers(changedAt);
      }
    };
  }

  private CallResult journalRemoval(Path path) throws IOException {
    FileName name = changing(path);
    if (name == null) {
      return CallResult.IGNORED;
    }
    opens.takingName();
    context.setUp().removing(name);
    return context.completing(journal.names().removing(name));
  }

  @Override
  public CallResult renaming(Path from, Path to) throws IOException {
    return takingName(from, journalRename(from, to));
  }

  private CallResult journalRename(Path from, Path to) throws IOException {
    FileName source = names.entry(from);
    context.guards().check(from, source, OpenMode.UPDATE);
    FileName target = changing(to);
    if (source == null || target == null) {
      return CallResult.IGNORED;
    }
    context.changingResource(from, source);
    opens.takingName();
    context.setUp().removing(source);
    context.setUp().removing(target);
    return context.completing(journal.names().renaming(source, target));
  }

  @Override
  public CallResult settingAttributes(Path path, boolean times) throws IOException {
    FileName name = names.file(path);
    if (name != null && !context.hostLocal().isOutOfReach(name.real())) {
      context.guards().check(path.startsWith("/proc") ? Path.of("") : path, name, OpenMode.UPDATE);
      journal.names().settingAttributes(name, times);
    }
    return context.fenced(CallResult.IGNORED);
  }

  @Override
  public void deletingOnExit(Path path) throws IOException {
    FileName name = names.entry(path);
    if (name != null) {
      journal.temporary(name);
    }
  }
}
