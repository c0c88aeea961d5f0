package io.dogear.compatibility.cases;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

@Library(
    name = "Kryo",
    use = "Cached serialisers, and an output to an open file",
    jars = {"kryo", "reflectasm", "objenesis", "minlog"},
    files = "samples.kryo")
public final class KryoCase implements SteppedUse {

  /** Kryo generates a class that reaches these fields. */
  public static final class Sample {
    public int step;
    public List<Double> values = new ArrayList<>();
  }

  private final Kryo kryo = new Kryo();
  private final Output out;

  public KryoCase() throws Exception {
    kryo.setRegistrationRequired(false);
    out = new Output(Files.newOutputStream(Path.of("samples.kryo")));
  }

  @Override
  public Object step(int step) {
    Sample sample = new Sample();
    sample.step = step;
    sample.values.add(Math.sqrt(step));
    kryo.writeClassAndObject(out, sample);
    return kryo.copy(sample).values;
  }

  @Override
  public Object finish() {
    out.close();
    return out.total();
  }
}
