package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.prep.PreparedGeometry;
import org.locationtech.jts.geom.prep.PreparedGeometryFactory;
import org.locationtech.jts.index.quadtree.Quadtree;

@Library(
    name = "JTS",
    use = "Geometries, a prepared geometry and a spatial index",
    jars = "jts-core")
public final class JtsCase implements SteppedUse {

  private final GeometryFactory factory = new GeometryFactory();
  private final Quadtree index = new Quadtree();
  private final PreparedGeometry region = PreparedGeometryFactory.prepare(disc(0, 3));
  private Geometry covered = disc(0, 1);

  private Geometry disc(double x, double radius) {
    return factory.createPoint(new Coordinate(x, 0)).buffer(radius);
  }

  @Override
  public Object step(int step) {
    Geometry next = disc(step, 0.7);
    covered = covered.union(next);
    index.insert(next.getEnvelopeInternal(), step);
    return List.of(covered.getArea(), region.contains(next), index.query(new Envelope(1, 2, 0, 1)));
  }
}
