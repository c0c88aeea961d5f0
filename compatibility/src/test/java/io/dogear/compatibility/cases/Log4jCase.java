package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.ThreadContext;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.config.builder.impl.BuiltConfiguration;

@Library(
    name = "Log4j 2",
    use = "Asynchronous loggers on the Disruptor, writing to a file",
    jars = {"log4j-core", "log4j-api", "disruptor"},
    files = "run.log",
    options = {
      "-J-Dlog4j2.contextSelector=org.apache.logging.log4j.core.async.AsyncLoggerContextSelector",
      "-J-Dlog4j2.asyncLoggerRingBufferSize=1024"
    })
public final class Log4jCase implements SteppedUse {

  private final Logger log;

  public Log4jCase() {
    ConfigurationBuilder<BuiltConfiguration> builder =
        ConfigurationBuilderFactory.newConfigurationBuilder();
    builder.add(
        builder
            .newAppender("file", "RandomAccessFile")
            .addAttribute("fileName", "run.log")
            .addAttribute("append", false)
            .add(
                builder
                    .newLayout("PatternLayout")
                    .addAttribute("pattern", "%level %t %X{case} %m%n")));
    builder.add(builder.newRootLogger(Level.INFO).add(builder.newAppenderRef("file")));
    Configurator.initialize(builder.build());
    ThreadContext.put("case", "heat");
    log = LogManager.getLogger("solver");
  }

  @Override
  public Object step(int step) {
    for (int i = 0; i < 200; i++) {
      log.info("step {}, cell {}", step, i);
    }
    // Log4j files its contexts under the identity hash of the program's class loader.
    return log.getClass().getSimpleName() + " " + log.equals(LogManager.getLogger("solver"));
  }

  @Override
  public Object finish() throws Exception {
    LogManager.shutdown();
    return Files.readAllLines(Path.of("run.log")).size();
  }
}
