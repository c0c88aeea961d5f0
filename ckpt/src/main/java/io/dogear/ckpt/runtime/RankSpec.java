package io.dogear.ckpt.runtime;

import io.dogear.ckpt.clock.JobClock;
import io.dogear.image.loader.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one rank is to run.
 *
 * @param program finds the program, with the arguments that its {@code main} gets
 * @param launcherArguments those of the arguments that come before the user's own
 * @param checkpoint the directory of the checkpoint to resume, if any
 * @param drafts the directory into which the rank writes its shares of checkpoints
 * @param scratch a private directory on this host
 * @param fileJournals the directory of the job's journal of files
 * @param writtenResources the file in which the rank lists the class-path resources that it changes
 */
public record RankSpec(
    int rank,
    Supplier<Program> program,
    List<String> launcherArguments,
    @Nullable Path checkpoint,
    JobClock clock,
    Path drafts,
    Path scratch,
    Path fileJournals,
    Path writtenResources) {}
