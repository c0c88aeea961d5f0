package io.dogear.heaptests;

import static io.dogear.heaptests.HeapCase.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.awt.AlphaComposite;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Cursor;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.color.ColorSpace;
import java.awt.datatransfer.DataFlavor;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.beans.Introspector;
import java.beans.PropertyChangeSupport;
import java.beans.PropertyDescriptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.SoftReference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedType;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.security.SecureRandom;
import java.text.BreakIterator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import javax.naming.ldap.LdapName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;
import javax.swing.table.DefaultTableModel;
import javax.xml.XMLConstants;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import javax.xml.xpath.XPathExpression;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** Objects from all over the JDK's modules, most of which only the general rule admits. */
@SuppressWarnings({"ReferenceEquality", "JavaUtilDate"})
final class JdkModuleCases {
  private JdkModuleCases() {}

  record Sample(int step, String name) implements Serializable {}

  /** A bean, and a class that object streams describe. */
  public static final class Particle implements Serializable {
    private static final long serialVersionUID = 1;
    private double mass = 2;
    private String name = "proton";

    public double getMass() {
      return mass;
    }

    @Override
    public String toString() {
      return name + mass;
    }
  }

  @SuppressWarnings("deprecation")
  static final class Property extends AccessibleObject {
    @Override
    public String toString() {
      return "accessible: " + isAccessible();
    }
  }

  static class Counter {
    long count = 3;
  }

  static final class PaddedCounter extends Counter {}

  static final class Numbering extends ClassValue<List<Integer>> {
    int computed;

    @Override
    protected List<Integer> computeValue(Class<?> type) {
      return new ArrayList<>(List.of(++computed));
    }
  }

  static List<HeapCase> all() {
    return List.of(
        new HeapCase("class values", JdkModuleCases::classValues),
        new HeapCase("a handle of an inherited field", JdkModuleCases::inheritedField),
        new HeapCase("object streams", JdkModuleCases::objectStreams),
        new HeapCase("DOM", JdkModuleCases::documents),
        new HeapCase("XML streams and schemas", JdkModuleCases::xmlStreams),
        new HeapCase("images", JdkModuleCases::images),
        new HeapCase("beans and models", JdkModuleCases::beans),
        new HeapCase("calendars and text", JdkModuleCases::calendars),
        new HeapCase("cryptography", JdkModuleCases::cryptography),
        new HeapCase("names and descriptions", JdkModuleCases::names));
  }

  private static HeapCase.Rest classValues() {
    Numbering numbering = new Numbering();
    List<Class<?>> types = List.of(int.class, String[].class, Sample.class, Map.class, Path.class);
    types.forEach(type -> numbering.get(type).add(7));
    numbering.remove(Path.class);
    SoftReference<List<Integer>> cached = new SoftReference<>(numbering.get(Sample.class));
    return () -> {
      check(cached.get() == numbering.get(Sample.class));
      return types.stream().map(numbering::get).toList() + " " + numbering.get(Long.class);
    };
  }

  private static HeapCase.Rest inheritedField() throws Exception {
    VarHandle count =
        MethodHandles.lookup().findVarHandle(PaddedCounter.class, "count", long.class);
    return () -> count.coordinateTypes() + " " + (long) count.getVolatile(new PaddedCounter());
  }

  private static HeapCase.Rest objectStreams() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ObjectOutputStream out = new ObjectOutputStream(bytes);
    Particle shared = new Particle();
    List<Object> values = List.of(shared, new Sample(1, "a"), Thread.State.NEW, String.class);
    for (int round = 0; round < 2; round++) {
      out.writeObject(new ArrayList<>(values));
      out.writeObject(List.of(new Particle(), new Sample(round, "b")));
    }
    out.flush();
    ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    List<?> first = (List<?>) in.readObject();
    return () -> {
      out.writeObject(new ArrayList<>(values));
      out.writeObject(List.of(new Particle(), new Sample(2, "a"), new Date(0)));
      out.close();
      Object second = in.readObject();
      check(((List<?>) in.readObject()).getFirst() == first.getFirst());
      return List.of(second, in.readObject(), HexFormat.of().formatHex(bytes.toByteArray()));
    };
  }

  private static HeapCase.Rest documents() throws Exception {
    DocumentBuilder builder = DocumentBuilderFactory.newDefaultNSInstance().newDocumentBuilder();
    String text = "<!DOCTYPE m [<!ATTLIST c id ID #IMPLIED>]><m><c id='a'>1</c><c>2</c></m>";
    Document mesh = builder.parse(new InputSource(new StringReader(text)));
    NodeList cells = mesh.getElementsByTagName("c");
    XPathExpression sum = XPathFactory.newDefaultInstance().newXPath().compile("sum(//c)");
    Transformer printer = TransformerFactory.newDefaultInstance().newTransformer();
    printer.transform(new DOMSource(mesh), new StreamResult(new StringWriter()));
    check(sum.evaluate(mesh).equals("3") && cells.getLength() == 2);
    return () -> {
      Document other = builder.parse(new InputSource(new StringReader(text)));
      check(mesh.getImplementation() == other.getImplementation());
      mesh.getDocumentElement().appendChild(mesh.importNode(other.getElementById("a"), true));
      StringWriter printed = new StringWriter();
      printer.transform(new DOMSource(mesh), new StreamResult(printed));
      return List.of(cells.getLength(), sum.evaluate(mesh), printed);
    };
  }

  private static HeapCase.Rest xmlStreams() throws Exception {
    XMLStreamReader reader =
        XMLInputFactory.newDefaultFactory()
            .createXMLStreamReader(new StringReader("<a><b n='1'/><b n='2'/></a>"));
    reader.nextTag();
    StringWriter text = new StringWriter();
    XMLStreamWriter writer = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
    writer.writeStartElement("run");
    String schema =
        "<schema xmlns='%s'><element name='n' type='int'/></schema>"
            .formatted(XMLConstants.W3C_XML_SCHEMA_NS_URI);
    Validator validator =
        SchemaFactory.newDefaultInstance()
            .newSchema(new StreamSource(new StringReader(schema)))
            .newValidator();
    check(accepts(validator, "<n>1</n>"));
    XMLGregorianCalendar date =
        DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar("2020-02-28");
    return () -> {
      reader.nextTag();
      writer.writeAttribute("n", reader.getAttributeValue(null, "n"));
      writer.writeEndDocument();
      writer.close();
      date.add(DatatypeFactory.newDefaultInstance().newDuration("P2D"));
      return List.of(text, accepts(validator, "<n>2</n>"), accepts(validator, "<n>x</n>"), date);
    };
  }

  private static boolean accepts(Validator validator, String text) throws Exception {
    try {
      validator.validate(new StreamSource(new StringReader(text)));
      return true;
    } catch (SAXException e) {
      return false;
    }
  }

  private static HeapCase.Rest images() {
    List<BufferedImage> images = new ArrayList<>();
    List<Graphics2D> pens = new ArrayList<>();
    for (int type : new int[] {2, 5, 10, 13}) {
      images.add(new BufferedImage(24, 24, type));
      Graphics2D pen = images.getLast().createGraphics();
      pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
      pen.setComposite(AlphaComposite.SrcOver.derive(0.7f));
      pen.setPaint(new GradientPaint(0, 0, Color.RED, 20, 20, new Color(0x2060a0)));
      pen.setStroke(new BasicStroke(3));
      pen.clipRect(2, 2, 18, 18);
      pen.rotate(0.1);
      pen.drawOval(3, 3, 14, 14);
      pens.add(pen);
    }
    Graphics2D disposed = images.getFirst().createGraphics();
    disposed.dispose();
    return () -> {
      check(images.getFirst().getColorModel() == ColorModel.getRGBdefault());
      ColorSpace gray = images.get(2).getColorModel().getColorSpace();
      check(gray == ColorSpace.getInstance(ColorSpace.CS_GRAY));
      disposed.fillRect(0, 0, 9, 9);
      pens.forEach(pen -> pen.drawLine(0, 0, 23, 23));
      return images.stream()
          .map(image -> Arrays.hashCode(image.getRGB(0, 0, 24, 24, null, 0, 24)))
          .toList();
    };
  }

  private static HeapCase.Rest beans() throws Exception {
    PropertyDescriptor mass =
        Introspector.getBeanInfo(Particle.class, Object.class).getPropertyDescriptors()[0];
    List<Object> heard = new ArrayList<>();
    PropertyChangeSupport changes = new PropertyChangeSupport("source");
    changes.addPropertyChangeListener(event -> heard.add(event.getNewValue()));
    DefaultTableModel table = new DefaultTableModel(1, 1);
    table.addTableModelListener(event -> heard.add(event.getFirstRow()));
    return () -> {
      changes.firePropertyChange("mass", 1, mass.getReadMethod().invoke(new Particle()));
      table.addRow(new Object[] {"x"});
      return heard;
    };
  }

  private static HeapCase.Rest calendars() {
    TimeZone utc = TimeZone.getTimeZone("UTC");
    Calendar julian = new GregorianCalendar(utc);
    julian.setTime(new Date(-20_000_000_000_000L));
    Calendar japanese = Calendar.getInstance(utc, Locale.of("ja", "JP", "JP"));
    japanese.setTime(new Date(0));
    BreakIterator words = BreakIterator.getWordInstance(Locale.US);
    words.setText("one two three");
    words.next();
    return () -> {
      julian.add(Calendar.YEAR, 300);
      japanese.add(Calendar.YEAR, 55);
      return List.of(julian.getTimeInMillis(), japanese.get(Calendar.YEAR), words.next(2));
    };
  }

  private static HeapCase.Rest cryptography() throws Exception {
    SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
    seeded.setSeed(5);
    byte[] key = new byte[16];
    seeded.nextBytes(key);
    Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(key));
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    mac.update(cipher.update("first".getBytes(UTF_8)));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, new TrustManager[0], null);
    return () ->
        HexFormat.of().formatHex(mac.doFinal(cipher.doFinal(key)))
            + seeded.nextLong()
            + List.of(tls.createSSLEngine().getEnabledProtocols());
  }

  private static HeapCase.Rest names() throws Exception {
    URL url = URI.create("jar:file:/data/a.jar!/b/c.txt").toURL();
    Manifest manifest = new Manifest(new ByteArrayInputStream("Main-Class: A\n".getBytes(UTF_8)));
    PathMatcher glob = FileSystems.getDefault().getPathMatcher("glob:*.dat");
    AnnotatedType type = Particle.class.getMethod("getMass").getAnnotatedReturnType();
    StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    List<Package> packages = List.of(String.class.getPackage(), Particle.class.getPackage());
    Property property = new Property();
    property.setAccessible(true);
    List<Object> values =
        List.of(
            property,
            new X500Principal("CN=Solver"),
            new LdapName("CN=Solver,O=Lab"),
            new DataFlavor("text/csv"),
            Cursor.getPredefinedCursor(Cursor.HAND_CURSOR),
            Object.class.getModule().getDescriptor().requires());
    return () -> {
      check(packages.getFirst() == String.class.getPackage());
      check(packages.getLast() == Particle.class.getPackage());
      return List.of(
          url.toURI(),
          manifest.getMainAttributes().get(Attributes.Name.MAIN_CLASS),
          glob.matches(Path.of("a.dat")),
          type,
          walker.walk(frames -> frames.findFirst()).orElseThrow().getDeclaringClass(),
          values);
    };
  }
}
