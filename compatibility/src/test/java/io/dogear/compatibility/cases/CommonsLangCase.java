package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.IntConsumer;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.builder.EqualsBuilder;
import org.apache.commons.lang3.event.EventListenerSupport;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.commons.lang3.time.FastDateFormat;
import org.apache.commons.lang3.time.StopWatch;
import org.apache.commons.lang3.tuple.Pair;

@Library(
    name = "Commons Lang",
    use = "A stopwatch, a date format, an event listener proxy and reflective equality",
    jars = "commons-lang3")
public final class CommonsLangCase implements SteppedUse {

  private final StopWatch watch = StopWatch.createStarted();
  private final FastDateFormat format =
      FastDateFormat.getInstance("yyyy-MMM-dd HH:mm zzz", TimeZone.getTimeZone("UTC"), Locale.US);
  private final EventListenerSupport<IntConsumer> listeners =
      EventListenerSupport.create(IntConsumer.class);
  private final MutableLong total = new MutableLong();

  public CommonsLangCase() {
    listeners.addListener(total::add);
  }

  @Override
  public Object step(int step) throws Exception {
    listeners.fire().accept(step);
    String date = format.format(step * 4_000_000_000L);
    return List.of(
        date,
        format.parse(date).toInstant(),
        total,
        watch.getNanoTime() > 0,
        EqualsBuilder.reflectionEquals(total, new MutableLong(3)),
        SerializationUtils.clone(Pair.of(step, date)));
  }
}
