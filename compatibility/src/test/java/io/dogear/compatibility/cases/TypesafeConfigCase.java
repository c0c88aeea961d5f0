package io.dogear.compatibility.cases;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;

@Library(
    name = "Typesafe Config",
    use = "A configuration with substitutions and fallbacks",
    jars = "config")
public final class TypesafeConfigCase implements SteppedUse {

  private Config config =
      ConfigFactory.load(
          ConfigFactory.parseString("mesh { cells = 8, faces = ${mesh.cells}, wait = 2s }"));

  @Override
  public Object step(int step) {
    config =
        ConfigFactory.parseString("step" + step + " = ${mesh.faces}")
            .withFallback(config)
            .resolve();
    return List.of(config.getInt("step" + step / 2), config.getDuration("mesh.wait"));
  }
}
