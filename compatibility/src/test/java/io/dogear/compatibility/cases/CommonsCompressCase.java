package io.dogear.compatibility.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;
import org.tukaani.xz.LZMA2Options;

@Library(
    name = "Commons Compress",
    use = "A tar.bz2 archive and an xz file, both half written",
    jars = {"commons-compress", "commons-io", "commons-codec", "commons-lang3", "xz"},
    files = {"frames.tar.bz2", "frames.xz"})
public final class CommonsCompressCase implements SteppedUse {

  private final TarArchiveOutputStream tar;
  private final XZCompressorOutputStream xz;

  public CommonsCompressCase() throws Exception {
    tar =
        new TarArchiveOutputStream(
            new BZip2CompressorOutputStream(Files.newOutputStream(Path.of("frames.tar.bz2")), 1));
    xz =
        XZCompressorOutputStream.builder()
            .setPath("frames.xz")
            .setLzma2Options(new LZMA2Options(0))
            .get();
  }

  @Override
  public Object step(int step) throws Exception {
    byte[] frame = new Random(step).ints(5000, 0, 99).boxed().toList().toString().getBytes(UTF_8);
    TarArchiveEntry entry = new TarArchiveEntry("frame-" + step);
    entry.setSize(frame.length);
    entry.setModTime(0);
    tar.putArchiveEntry(entry);
    tar.write(frame);
    tar.closeArchiveEntry();
    xz.write(frame);
    return tar.getBytesWritten();
  }

  @Override
  public Object finish() throws Exception {
    tar.close();
    xz.close();
    return Files.size(Path.of("frames.xz"));
  }
}
