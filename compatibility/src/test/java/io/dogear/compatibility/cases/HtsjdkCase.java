package io.dogear.compatibility.cases;

import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMFileWriter;
import htsjdk.samtools.SAMFileWriterFactory;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SAMRecordIterator;
import htsjdk.samtools.SAMSequenceRecord;
import htsjdk.samtools.SamReader;
import htsjdk.samtools.SamReaderFactory;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Path;

@Library(
    name = "HTSJDK",
    use = "A BAM file that is half written",
    jars = {"htsjdk", "commons-compress", "commons-io", "snappy-java", "xz", "json"},
    files = "reads.bam")
public final class HtsjdkCase implements SteppedUse {

  private final SAMFileHeader header = new SAMFileHeader();
  private final SAMFileWriter writer;

  public HtsjdkCase() {
    header.addSequence(new SAMSequenceRecord("chr1", 1_000_000));
    writer = new SAMFileWriterFactory().makeBAMWriter(header, true, Path.of("reads.bam"));
  }

  @Override
  public Object step(int step) {
    for (int i = 0; i < 500; i++) {
      SAMRecord read = new SAMRecord(header);
      read.setReadName("read" + i);
      read.setReferenceName("chr1");
      read.setAlignmentStart(1 + 500 * step + i);
      read.setReadString("ACGT".repeat(10));
      read.setCigarString("40M");
      writer.addAlignment(read);
    }
    return step;
  }

  @Override
  public Object finish() throws Exception {
    writer.close();
    try (SamReader reader = SamReaderFactory.makeDefault().open(Path.of("reads.bam"));
        SAMRecordIterator reads = reader.iterator()) {
      return reads.toList().size();
    }
  }
}
