package io.dogear.compatibility.cases;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.FileAppender;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

@Library(
    name = "Logback and SLF4J",
    use = "An asynchronous appender in front of a file, and a diagnostic context",
    jars = {"logback-classic", "logback-core", "slf4j-api"},
    files = "run.log")
public final class LogbackCase implements SteppedUse {

  private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
  private final Logger log = LoggerFactory.getLogger("solver");

  public LogbackCase() {
    context.reset();
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setPattern("%level %X{case} %m%n");
    encoder.start();
    FileAppender<ILoggingEvent> file = new FileAppender<>();
    file.setContext(context);
    file.setFile("run.log");
    file.setAppend(false);
    file.setEncoder(encoder);
    file.start();
    AsyncAppender queue = new AsyncAppender();
    queue.setContext(context);
    queue.setDiscardingThreshold(0);
    queue.setMaxFlushTime(0);
    queue.addAppender(file);
    queue.start();
    context.getLogger("solver").addAppender(queue);
    MDC.put("case", "heat");
  }

  @Override
  public Object step(int step) {
    for (int i = 0; i < 200; i++) {
      log.info("step {}, cell {}", step, i);
    }
    return MDC.get("case");
  }

  @Override
  public Object finish() throws Exception {
    context.stop();
    return Files.readAllLines(Path.of("run.log")).size();
  }
}
