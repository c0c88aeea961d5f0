package io.dogear.files.tracking;

import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.files.jdk.IoObserver;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.files.linking.LinkedLibraries;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Journals what the program does to files, under their real names. This class follows child
 * processes and native code, and has one part each for opens, names and writes.
 */
final class FileTracker implements IoObserver {
  final ProgramDescriptors descriptors = new ProgramDescriptors();
  final WritableMappings mappings = new WritableMappings();
  final LinkedLibraries links = new LinkedLibraries(this::takeOverLibrary);

  private final TrackingContext context;
  private final FileJournal journal;
  private final OpenTracker opens;
  private final NameTracker names;
  private final WriteTracker writes;

  FileTracker(TrackingContext context) {
    this.context = context;
    this.journal = context.journal();
    this.opens = new OpenTracker(context, descriptors);
    this.names = new NameTracker(context, opens);
    this.writes = new WriteTracker(context, descriptors, mappings);
  }

  @Override
  public OpenTracker opens() {
    return opens;
  }

  @Override
  public NameTracker names() {
    return names;
  }

  @Override
  public WriteTracker writes() {
    return writes;
  }

  /** Looks where the paths that were read again lead by now, and forgets all known paths. */
  void forgetPaths() {
    opens.forgetPaths(this::missed);
  }

  /** Notes that a restore has opened a standard stream again by its name. */
  void reopenedStandardStream(FileDescriptor file, int stream) throws IOException {
    descriptors.register(PosixDescriptors.numberOf(file), file, null, stream);
  }

  /** Ends a declared job's set-up, and lets its streams go on at the ends of restored outputs. */
  void endSetUp() throws IOException {
    forgetPaths();
    Map<Path, Long> lengths = context.setUp().end();
    for (Map.Entry<Integer, ProgramOutput> each : descriptors.openOutputs().entrySet()) {
      Long length = lengths.get(each.getValue().name().real());
      if (length != null) {
        descriptors.seek(each.getKey(), length);
        if (context.setUp().wasStream(each.getValue().name().real())) {
          journal.contents().continueStream(each.getValue(), length);
        }
      }
    }
  }

  @Override
  public Consumer<@Nullable Process> starting(ProcessBuilder builder) throws IOException {
    if (builder.command().isEmpty() || builder.command().stream().anyMatch(Objects::isNull)) {
      return _ -> {};
    }
    CompletableFuture<Optional<Process>> child = new CompletableFuture<>();
    BooleanSupplier ended = () -> child.isDone() && child.join().filter(Process::isAlive).isEmpty();
    journal.unobserved().collect();
    for (Map.Entry<Path, OpenMode> each : ChildCommand.redirections(builder).entrySet()) {
      ProgramOutput output =
          opens.openOutput(each.getKey(), context.names().file(each.getKey()), each.getValue());
      if (output != null) {
        journal.unobserved().lend(output, 0, Long.MAX_VALUE, ended);
      }
    }
    context.setUp().startingChild();
    context.fenced(CallResult.IGNORED).accept(0);
    journal.unobserved().starting(ChildCommand.describe(builder.command()), ended);
    return process -> child.complete(Optional.ofNullable(process));
  }

  /** A checkpoint holds a library that the program has unpacked, in place of its stamp. */
  private boolean takeOverLibrary(Path file) {
    return context.unsavable().forgetLocal(file) || journal.forgetOutput(file);
  }

  @Override
  public void childPolled() {
    journal.unobserved().collect();
  }

  @Override
  public void loadedNativeLibrary() {
    linkedNativeFunction();
    journal.unobserved().loadedNativeLibrary();
  }

  @Override
  public void linkedNativeFunction() {
    descriptors.neverCount();
  }

  @Override
  public void missed(String operation, IOException cause) {
    descriptors.stopCounting();
    journal.addGap(operation, cause);
  }
}
