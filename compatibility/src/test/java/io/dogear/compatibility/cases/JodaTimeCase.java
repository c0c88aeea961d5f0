package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.Locale;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;

@Library(
    name = "Joda-Time",
    use = "Time zones from its own database, chronologies and formatters",
    jars = "joda-time")
public final class JodaTimeCase implements SteppedUse {

  private final DateTimeFormatter format =
      DateTimeFormat.forPattern("EEE d MMM yyyy HH:mm ZZ").withLocale(Locale.FRANCE);
  private DateTime time = new DateTime(2020, 1, 31, 12, 0, DateTimeZone.forID("Europe/Paris"));

  @Override
  public Object step(int step) {
    time = time.plusMonths(1);
    return List.of(format.print(time), time.withZone(DateTimeZone.forOffsetHours(step)));
  }
}
