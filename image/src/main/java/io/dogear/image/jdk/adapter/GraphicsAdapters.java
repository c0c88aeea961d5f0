package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.call;
import static io.dogear.base.jdk.JdkInternals.get;
import static io.dogear.base.jdk.JdkInternals.method;
import static io.dogear.base.jdk.JdkInternals.set;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.util.List;

/**
 * The objects of Java 2D that refer to the JVM's native rasterisers. Nothing here names a class of
 * {@code java.desktop} in its code, so that a program without graphics loads none.
 */
final class GraphicsAdapters {
  private GraphicsAdapters() {}

  static List<Adapter> all() {
    return List.of(new ImageGraphicsAdapter(), new FontMetricsAdapter(), new CreatedFontAdapter());
  }

  /** A {@code Graphics2D} that draws on a {@code BufferedImage}, or that has been disposed of. */
  private static final class ImageGraphicsAdapter extends RebuildingAdapter {
    private static final String DISPOSED = "sun.java2d.NullSurfaceData";

    ImageGraphicsAdapter() {
      super(
          "image-graphics/1",
          "sun.java2d.SunGraphics2D",
          "surfaceData",
          "drawpipe",
          "fillpipe",
          "imagepipe",
          "shapepipe",
          "textpipe",
          "alphafill",
          "loops",
          "fontMetrics",
          "validFontInfo",
          "fontInfo",
          "glyphVectorFontInfo",
          "glyphVectorFRC");
    }

    @Override
    public boolean takes(Object graphics) {
      String surface = get(graphics, "surfaceData", Object.class).getClass().getName();
      return surface.equals(DISPOSED) || surface.equals("sun.awt.image.BufImgSurfaceData");
    }

    @Override
    public void saveContents(Object graphics, RecordWriter out) {
      Object surface = get(graphics, "surfaceData", Object.class);
      boolean disposed = surface.getClass().getName().equals(DISPOSED);
      out.writeReference(disposed ? null : get(surface, "bufImg"), "its image");
    }

    @Override
    public void loadContents(Object graphics, RecordReader in) {
      Object image = in.readReference();
      Class<?> surfaces = JdkInternals.type("sun.java2d.SurfaceData");
      set(
          graphics,
          "surfaceData",
          image == null
              ? get(JdkInternals.type(DISPOSED), "theInstance")
              : call(method(surfaces, "getPrimarySurfaceData", 1), image));
    }

    @Override
    public void restored(Object graphics) {
      call(method(graphics.getClass(), "invalidatePipe", 0), graphics);
    }
  }

  private static final class FontMetricsAdapter extends RebuildingAdapter {
    FontMetricsAdapter() {
      super("font-metrics/1", "sun.font.FontDesignMetrics", "fontStrike");
    }

    @Override
    public void restored(Object metrics) {
      call(method(metrics.getClass(), "initMatrixAndMetrics", 0), metrics);
    }
  }

  /** A restored font finds its glyphs by its name, which would give this one another font's. */
  private static final class CreatedFontAdapter extends Adapter {
    CreatedFontAdapter() {
      super("created-font/1", "java.awt.Font");
    }

    @Override
    public boolean takes(Object font) {
      return get(font, "createdFont", Boolean.class);
    }

    @Override
    public void save(Object font, RecordWriter out) {
      throw new CheckpointDeclinedException(
          "the font '%s', which came from Font.createFont; create the font where you draw with it, or install it on the hosts"
              .formatted(get(font, "name")));
    }
  }
}
