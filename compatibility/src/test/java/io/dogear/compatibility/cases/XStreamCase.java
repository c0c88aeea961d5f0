package io.dogear.compatibility.cases;

import com.thoughtworks.xstream.XStream;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.ArrayList;
import java.util.List;

@Library(
    name = "XStream",
    use = "Converters and their reflection caches",
    jars = {"xstream", "mxparser", "xmlpull"})
public final class XStreamCase implements SteppedUse {

  static final class Sample {
    int step;
    List<Double> values = new ArrayList<>();
  }

  private final XStream xstream = new XStream();
  private Sample sample = new Sample();

  public XStreamCase() {
    xstream.alias("sample", Sample.class);
    xstream.allowTypes(new Class<?>[] {Sample.class});
  }

  @Override
  public Object step(int step) {
    sample.values.add(Math.sqrt(sample.step++));
    String text = xstream.toXML(sample);
    sample = (Sample) xstream.fromXML(text);
    return text;
  }
}
