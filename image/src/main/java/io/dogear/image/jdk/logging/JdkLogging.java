package io.dogear.image.jdk.logging;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.LogManager;
import java.util.logging.Logger;

/**
 * The state of {@code java.util.logging}, if the program uses it. It is put back as it was, since
 * reading its configuration again would lose the program's changes and empty its log files.
 */
public final class JdkLogging implements Stateful {
  private static final String CONFIG_FILE = "java.util.logging.config.file";
  private static final String CONFIG_CLASS = "java.util.logging.config.class";

  /** Keeps the restored loggers alive, since the manager's own references are weak. */
  @SuppressWarnings("UnusedVariable")
  private List<Logger> restored = List.of();

  /** The adapters for loggers and for what they hold. */
  public static List<Adapter> adapters() {
    return List.of(new LoggerAdapter(), new LoggingPartsAdapter(), new ConfigurationAdapter());
  }

  private static boolean isInUse() {
    return JdkInternals.isInitialised(JdkInternals.type("java.util.logging.LogManager"));
  }

  /** The log manager. In a new JVM it is started without reading any configuration. */
  public static LogManager manager() {
    if (isInUse()) {
      return LogManager.getLogManager();
    }
    Properties properties = System.getProperties();
    Object file = properties.put(CONFIG_FILE, "/dev/null");
    Object type = properties.remove(CONFIG_CLASS);
    try {
      return LogManager.getLogManager();
    } finally {
      properties.compute(CONFIG_FILE, (_, _) -> file);
      properties.compute(CONFIG_CLASS, (_, _) -> type);
    }
  }

  @Override
  public String recordKind() {
    return "jdk-logging/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeBoolean(isInUse());
    if (!isInUse()) {
      return;
    }
    LogManager manager = manager();
    if (manager.getClass() != LogManager.class) {
      throw new CheckpointDeclinedException(
          "the log manager is a "
              + manager.getClass().getName()
              + "; use the JDK's own, with a bridging Handler");
    }
    out.writeReference(JdkInternals.get(manager, "props"), "logging properties");
    out.writeInt(JdkInternals.get(manager, "globalHandlersState", Integer.class));
    List<Logger> loggers =
        Collections.list(manager.getLoggerNames()).stream()
            .map(manager::getLogger)
            .filter(Objects::nonNull)
            .toList();
    Records.writeAll(out, loggers, "logger");
  }

  @Override
  public void loadRecord(RecordReader in) {
    if (in.readBoolean()) {
      JdkInternals.set(manager(), "props", in.read(Properties.class));
      JdkInternals.set(manager(), "globalHandlersState", in.readInt());
      restored = Records.readAll(in, Logger.class);
    }
  }
}
