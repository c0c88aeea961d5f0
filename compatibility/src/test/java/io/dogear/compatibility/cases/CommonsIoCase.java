package io.dogear.compatibility.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.File;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.LineIterator;
import org.apache.commons.io.output.CountingOutputStream;

@Library(
    name = "Commons IO",
    use = "A line iterator and a counting output stream, both on open files",
    jars = "commons-io",
    files = {"copy.txt", "input.txt"})
public final class CommonsIoCase implements SteppedUse {

  private final LineIterator lines;
  private final CountingOutputStream copy;

  public CommonsIoCase() throws Exception {
    File input = new File("input.txt");
    FileUtils.writeLines(input, "UTF-8", IntStream.range(0, 9000).boxed().toList());
    lines = FileUtils.lineIterator(input, "UTF-8");
    copy = new CountingOutputStream(FileUtils.openOutputStream(new File("copy.txt")));
  }

  @Override
  public Object step(int step) throws Exception {
    for (int i = 0; i < 1000; i++) {
      IOUtils.write(lines.next() + ",", copy, UTF_8);
    }
    return copy.getByteCount();
  }

  @Override
  public Object finish() throws Exception {
    IOUtils.close(lines, copy);
    return FileUtils.checksumCRC32(new File("copy.txt"));
  }
}
