package io.dogear.image.jdk.logging;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import java.util.List;
import java.util.Objects;
import java.util.logging.Filter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Saves a logger of {@code java.util.logging} as its name and its settings. */
final class LoggerAdapter extends Adapter {

  LoggerAdapter() {
    super("jdk-logger/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return type.getName().equals("java.util.logging.Logger")
        || type.getName().equals("java.util.logging.LogManager$RootLogger");
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Logger logger = (Logger) object;
    // The JDK gives its own loggers their bundles again when it next asks for them.
    if (logger.getResourceBundleName() != null
        && !JdkInternals.get(logger, "isSystemLogger", Boolean.class)) {
      throw new CheckpointDeclinedException(
          "the logger '" + logger.getName() + "', which has a resource bundle; log without one");
    }
    out.writeBoolean(logger.getName() == null);
    out.writeString(Objects.requireNonNullElse(logger.getName(), ""));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    boolean anonymous = in.readBoolean();
    String name = in.readString();
    JdkLogging.manager();
    return anonymous ? Logger.getAnonymousLogger() : Logger.getLogger(name);
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    Logger logger = (Logger) object;
    out.writeReference(logger.getLevel(), "level");
    out.writeReference(logger.getFilter(), "filter");
    out.writeReference(logger.getParent(), "parent");
    out.writeBoolean(logger.getUseParentHandlers());
    // The root's getter would make its handlers, and their files, before the program needs them.
    List<?> handlers =
        JdkInternals.get(JdkInternals.get(logger, "config", Object.class), "handlers", List.class);
    Records.writeAll(out, handlers, "handlers");
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    Logger logger = (Logger) object;
    logger.setLevel(in.readNullable(Level.class));
    logger.setFilter(in.readNullable(Filter.class));
    Logger parent = in.readNullable(Logger.class);
    if (parent != null) {
      logger.setParent(parent);
    }
    logger.setUseParentHandlers(in.readBoolean());
    Records.readAll(in, Handler.class).forEach(logger::addHandler);
  }
}
