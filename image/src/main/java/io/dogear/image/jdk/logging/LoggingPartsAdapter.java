package io.dogear.image.jdk.logging;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.logging.FileHandler;
import java.util.logging.Level;

/** Copies the levels, handlers, formatters and records of {@code java.util.logging}. */
final class LoggingPartsAdapter extends Adapter {
  private static final String PACKAGE = "java.util.logging.";
  private static final List<String> LEVELS =
      List.of("OFF", "SEVERE", "WARNING", "INFO", "CONFIG", "FINE", "FINER", "FINEST", "ALL");

  LoggingPartsAdapter() {
    super(
        "jdk-logging-part/1",
        PACKAGE + "Level",
        PACKAGE + "Handler",
        PACKAGE + "Formatter",
        PACKAGE + "ErrorManager",
        PACKAGE + "LogRecord",
        PACKAGE + "FileHandler$MeteredStream");
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A level of the program's may equal a standard one.
  public void save(Object object, RecordWriter out) {
    boolean standard =
        object instanceof Level level
            && LEVELS.contains(level.getName())
            && Level.parse(level.getName()) == level;
    out.writeString(standard ? ((Level) object).getName() : "");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String level = in.readString();
    if (!Level.class.isAssignableFrom(type)) {
      JdkLogging.manager();
    }
    return level.isEmpty() ? JdkInternals.allocate(type) : Level.parse(level);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().equals("lockFileChannel");
  }

  /** An open file handler holds a lock file, which keeps other handlers off its log. */
  @Override
  public void restored(Object object) {
    if (object instanceof FileHandler
        && JdkInternals.get(object, "lockFileName") instanceof String name) {
      try {
        FileChannel channel = FileChannel.open(Path.of(name), CREATE, WRITE);
        JdkInternals.set(object, "lockFileChannel", channel);
        JdkMethods.call(HashSet.class, "add", JdkInternals.get(FileHandler.class, "locks"), name);
        if (isTaken(channel)) {
          throw new RestartRefusedException(
              "another process has locked " + name + " and writes the job's log; end it");
        }
      } catch (IOException e) {
        throw new RestartRefusedException("the lock file of a log can't be made again: " + e);
      }
    }
  }

  private static boolean isTaken(FileChannel channel) {
    try {
      return channel.tryLock() == null;
    } catch (IOException e) {
      return false; // As for FileHandler itself, on a file system without locks.
    }
  }
}
