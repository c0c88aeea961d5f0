package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.awt.Color;
import java.awt.Font;
import java.awt.FontMetrics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;

@Library(
    name = "JDK: Java 2D and ImageIO",
    use =
        "An image with its `Graphics2D`, fonts and their metrics, and an animated GIF that is half written",
    files = "frames.gif",
    options = "-J-Djava.awt.headless=true")
public final class JdkGraphicsCase implements SteppedUse {

  private final BufferedImage frame = new BufferedImage(96, 64, BufferedImage.TYPE_INT_RGB);
  private final Graphics2D pen = frame.createGraphics();
  private final Font font = new Font(Font.SANS_SERIF, Font.BOLD, 12).deriveFont(14f);
  private final FontMetrics metrics = pen.getFontMetrics(font);
  private final ImageWriter gif = ImageIO.getImageWritersByFormatName("gif").next();
  private final ImageOutputStream out;

  public JdkGraphicsCase() throws Exception {
    pen.setFont(font);
    pen.setRenderingHint(
        RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
    out = ImageIO.createImageOutputStream(new File("frames.gif"));
    gif.setOutput(out);
    gif.prepareWriteSequence(null);
  }

  @Override
  public Object step(int step) throws Exception {
    pen.setColor(Color.getHSBColor(step / 6f, 1, 1));
    pen.drawString("t" + step, 12 * step, 12 + 9 * step);
    gif.writeToSequence(new IIOImage(frame, null, null), null);
    return List.of(
        metrics.stringWidth("step " + step),
        Arrays.hashCode(frame.getRGB(0, 0, 96, 64, null, 0, 96)));
  }

  @Override
  public Object finish() throws Exception {
    gif.endWriteSequence();
    out.close();
    return Files.size(Path.of("frames.gif"));
  }
}
