package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Iterator;
import org.yaml.snakeyaml.Yaml;

@Library(
    name = "SnakeYAML",
    use = "A loader of beans, and an iterator over the documents of a stream",
    jars = "snakeyaml")
public final class SnakeYamlCase implements SteppedUse {

  /** A bean for SnakeYAML to fill. */
  public static final class Settings {
    private double tolerance;

    public double getTolerance() {
      return tolerance;
    }

    public void setTolerance(double tolerance) {
      this.tolerance = tolerance;
    }
  }

  private final Yaml yaml = new Yaml();
  private final Iterator<Object> documents =
      new Yaml().loadAll("--- {a: [1, 2], when: 2001-12-14}\n".repeat(STEPS)).iterator();

  @Override
  public Object step(int step) {
    Settings settings = yaml.loadAs("tolerance: 0." + step, Settings.class);
    return yaml.dumpAsMap(settings) + yaml.dump(documents.next());
  }
}
