package io.dogear.cli.export;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.ckpt.declared.array.Hyperslab;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.cli.command.BaseCommand;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointLocator;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dogear export}. */
@Command(
    name = "export",
    header = "Write a checkpoint's global array as an HDF5 dataset.",
    description =
        "The job must have declared the array with DeclaredState.array. The command runs none of the program's code. DIR may also be a checkpoint that 'dogear copy' has made.%n",
    footer = {
      "%nExamples:",
      "  dogear export heat.job plate plate.h5",
      "  dogear export heat.job plate early.h5 --from spun-up"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ExportCommand extends BaseCommand {
  @Parameters(index = "0", paramLabel = "DIR", description = "The job directory.")
  Path directory;

  @Parameters(
      index = "1",
      paramLabel = "ARRAY",
      description = "The name that the program gave to GlobalArray.of.")
  String array;

  @Parameters(index = "2", paramLabel = "FILE.h5", description = "The file to create.")
  Path file;

  @Option(
      names = "--from",
      paramLabel = "ID|NAME",
      description = "The checkpoint's number or name. Default: the newest that is not damaged.")
  @Nullable String which;

  @Option(names = "--force", description = "Replace the file if it exists.")
  boolean force;

  @Override
  public Integer call() throws IOException {
    Checkpoint checkpoint = CheckpointLocator.choose(directory, which);
    List<PartSource> ranks = checkpoint.partsByRank();
    Decomposition stored = find(checkpoint.number(), ranks.getFirst());
    Path target = file.toAbsolutePath();
    Path parent = target.getParent();
    if (parent == null || !Files.isDirectory(parent) || Files.isDirectory(target)) {
      throw new RestartRefusedException(
          file + " is not the name of a file in a directory that exists");
    } else if (Files.exists(target) && !force) {
      throw new RestartRefusedException(file + " exists; use --force to replace it");
    }
    Path draft = Files.createFile(parent.resolve(".dogear-export-" + PrivateFiles.randomName()));
    try {
      // A new file follows the umask, and a replaced file stays as private as it was.
      if (Files.exists(target)) {
        Files.setPosixFilePermissions(draft, ownerMayWrite(target));
      }
      StreamedDataset.write(draft, stored, ranks);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    out()
        .printf(
            "Wrote '%s' (%s) of checkpoint %s to %s.%n",
            array, stored.layout(), checkpoint.number(), file);
    return 0;
  }

  private static Set<PosixFilePermission> ownerMayWrite(Path file) throws IOException {
    Set<PosixFilePermission> permissions = EnumSet.of(PosixFilePermission.OWNER_WRITE);
    permissions.addAll(Files.getPosixFilePermissions(file));
    return permissions;
  }

  private Decomposition find(long number, PartSource first) {
    if (!DeclaredCatalog.isIn(first)) {
      throw new RestartRefusedException(
          "checkpoint " + number + " is a transparent image; only declared arrays can be exported");
    }
    DeclaredCatalog catalog = DeclaredCatalog.read(first);
    Decomposition stored = catalog.array(array);
    if (stored == null) {
      List<String> names = catalog.arrays().stream().map(each -> each.layout().name()).toList();
      throw new RestartRefusedException(
          "checkpoint " + number + " has no array '" + array + "', only " + names);
    }
    String gap = stored.firstGapIn(Hyperslab.whole(stored.layout().shape()));
    if (gap != null) {
      throw new RestartRefusedException(
          "no rank saved the element " + gap + " of the array '" + array + "'");
    }
    return stored;
  }
}
