package io.dogear.messaging.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens a file on all ranks or on none. Nothing is created unless the ranks' arguments agree. */
final class FileOpening extends FileOperation {
  /** The making of the file's communicator. The first stage runs at once, so this is not saved. */
  private @Nullable Construction duplicate;

  FileOpening() {}

  FileOpening(SharedFile file, Construction duplicate) {
    super(file, file.nextCollective());
    this.duplicate = duplicate;
  }

  @Override
  @Nullable Operation run(Engine engine, int stage, @Nullable Operation done) {
    return switch (stage) {
      case 0 -> duplicate;
      case 1 -> compareArguments(engine);
      case 2 -> openFirst(engine);
      case 3 -> openOthers(engine, agreed(done).number(0, 0));
      case 4 -> file().window().create(engine, comm());
      default -> windUp();
    };
  }

  private Operation compareArguments(Engine engine) {
    long[] arguments = {file().mode(), 0};
    attempt(() -> AccessMode.check(file().mode()));
    attempt(() -> arguments[1] = identity());
    return agree(engine, FileCollective.OPEN, arguments);
  }

  /** Ranks may spell the name differently, or go through different symbolic links. */
  private long identity() throws IOException {
    return View.mix(
        0, SharedFile.pathOf(file().name()).toFile().getCanonicalPath().getBytes(UTF_8));
  }

  private Operation openFirst(Engine engine) {
    long[] start = {0};
    if (leads()) {
      attempt(() -> file().openChannel(true));
      attempt(() -> start[0] = AccessMode.APPEND.isIn(file().mode()) ? file().length() : 0);
    }
    return agree(engine, FileCollective.OPEN, NOTHING, start);
  }

  private Operation openOthers(Engine engine, long start) {
    if (!leads()) {
      attempt(() -> file().openChannel(false));
    }
    file().setPointer(start);
    file().window().setPointer(start);
    return agree(engine, FileCollective.OPEN, NOTHING);
  }

  private @Nullable Operation windUp() {
    if (hasFault()) {
      var _ = FileErrors.attempt(file().name(), file()::closeChannel);
    }
    return end();
  }
}
