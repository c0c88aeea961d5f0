package io.dogear.compatibility.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.CSVRecord;

@Library(
    name = "Commons CSV",
    use = "A parser and a printer on open files",
    jars = {"commons-csv", "commons-io", "commons-codec"},
    files = {"input.csv", "output.tsv"})
public final class CommonsCsvCase implements SteppedUse {

  private final Iterator<CSVRecord> records;
  private final CSVPrinter printer;

  public CommonsCsvCase() throws Exception {
    Path input =
        Files.write(
            Path.of("input.csv"),
            IntStream.range(0, 9000).mapToObj(i -> i + ",\"a," + i + "\"").toList());
    records = CSVParser.parse(input, UTF_8, CSVFormat.DEFAULT).iterator();
    printer = CSVFormat.TDF.print(Path.of("output.tsv"), UTF_8);
  }

  @Override
  public Object step(int step) throws Exception {
    for (int i = 0; i < 1000; i++) {
      printer.printRecord(records.next());
    }
    return records.next().toList();
  }

  @Override
  public Object finish() throws Exception {
    printer.close();
    return printer.getRecordCount();
  }
}
