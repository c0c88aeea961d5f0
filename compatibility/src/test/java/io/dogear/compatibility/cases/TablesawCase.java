package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.time.LocalDate;
import tech.tablesaw.aggregate.AggregateFunctions;
import tech.tablesaw.api.Row;
import tech.tablesaw.api.Table;

@Library(
    name = "Tablesaw",
    use = "A table that is read from CSV, grows and is summarised",
    jars = {
      "tablesaw-core",
      "RoaringBitmap",
      "fastutil",
      "guava",
      "failureaccess",
      "commons-math3",
      "univocity-parsers",
      "classgraph",
      "icu4j",
      "slf4j-(api|nop)"
    })
public final class TablesawCase implements SteppedUse {

  private final Table table =
      Table.read().csv("site,day,level\nnorth,2020-01-01,1.5\nsouth,2020-01-02,2.5\n", "levels");

  @Override
  public Object step(int step) {
    Row row = table.appendRow();
    row.setString("site", step % 2 == 0 ? "north" : "south");
    row.setDate("day", LocalDate.of(2020, 2, 1 + step));
    row.setDouble("level", Math.sqrt(step));
    return table.summarize("level", AggregateFunctions.mean).by("site").write().toString("csv");
  }
}
