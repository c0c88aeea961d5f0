package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

@Library(
    name = "JDK: object streams",
    use = "An `ObjectOutputStream` and an `ObjectInputStream` on open files",
    files = {"input.ser", "output.ser"})
public final class JdkObjectStreamsCase implements SteppedUse {

  /** It has no serialVersionUID, so the JDK computes one from its members. */
  static final class Sample implements Serializable {
    private static final List<String> UNITS = new ArrayList<>(List.of("J"));
    final double energy;
    final String unit = UNITS.getFirst();

    Sample(double energy) {
      this.energy = energy;
    }

    @Override
    public String toString() {
      return energy + unit;
    }
  }

  /** This class is first written after a restart. */
  static final class Summary implements Serializable {
    static final List<Integer> STEPS_DONE = new ArrayList<>();
    final int steps = STEPS_DONE.size();
  }

  private final ObjectInputStream in;
  private final ObjectOutputStream out;

  public JdkObjectStreamsCase() throws Exception {
    try (ObjectOutputStream input =
        new ObjectOutputStream(Files.newOutputStream(Path.of("input.ser")))) {
      for (int step = 0; step < STEPS; step++) {
        input.writeObject(new Sample(Math.sqrt(step)));
      }
    }
    in = new ObjectInputStream(Files.newInputStream(Path.of("input.ser")));
    out = new ObjectOutputStream(Files.newOutputStream(Path.of("output.ser")));
  }

  @Override
  public Object step(int step) throws Exception {
    Object sample = in.readObject();
    out.writeObject(sample);
    Summary.STEPS_DONE.add(step);
    return sample;
  }

  @Override
  public Object finish() throws Exception {
    out.writeObject(new Summary());
    out.close();
    return ObjectStreamClass.lookup(Summary.class).getSerialVersionUID();
  }
}
