package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import javax.measure.MetricPrefix;
import javax.measure.Quantity;
import javax.measure.UnitConverter;
import javax.measure.quantity.Length;
import javax.measure.spi.QuantityFactory;
import javax.measure.spi.ServiceProvider;
import tech.units.indriya.quantity.Quantities;
import tech.units.indriya.unit.Units;

@Library(
    name = "Indriya (units of measurement)",
    use = "Quantities, a unit converter and the service provider",
    jars = {
      "indriya",
      "unit-api",
      "uom-lib-common",
      "jakarta.inject-api",
      "jakarta.annotation-api",
      "apiguardian-api"
    })
public final class IndriyaCase implements SteppedUse {

  private final QuantityFactory<Length> lengths =
      ServiceProvider.current().getQuantityFactory(Length.class);
  private final UnitConverter toKelvin = Units.CELSIUS.getConverterTo(Units.KELVIN);
  private Quantity<Length> distance = Quantities.getQuantity(1, MetricPrefix.KILO(Units.METRE));

  @Override
  public Object step(int step) {
    distance = distance.add(lengths.create(step, Units.METRE));
    return List.of(
        distance.divide(Quantities.getQuantity(2, Units.HOUR)), toKelvin.convert((double) step));
  }
}
