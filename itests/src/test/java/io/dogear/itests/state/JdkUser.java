package io.dogear.itests.state;

import java.io.IOException;
import java.io.ObjectInputFilter;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.HttpCookie;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.MessageDigestSpi;
import java.security.Provider;
import java.security.Security;
import java.sql.DriverManager;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.ListResourceBundle;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.LogManager;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriter;
import javax.imageio.spi.IIORegistry;
import javax.imageio.spi.ImageWriterSpi;
import javax.imageio.stream.ImageOutputStream;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import javax.naming.NamingException;
import javax.naming.spi.NamingManager;
import javax.net.ssl.HttpsURLConnection;
import mpi.MPI;
import org.crac.Core;

/** Changes the JDK's own state, is killed after two checkpoints, and reports what it then finds. */
public final class JdkUser {
  private static final ConcurrentLinkedQueue<String> EVENTS = new ConcurrentLinkedQueue<>();
  private static final Cleaner CLEANER = Cleaner.create();
  private static final List<Object> OWNERS = new ArrayList<>();
  private static final Set<Runnable> LISTENERS = new HashSet<>();
  private static final System.Logger LOGGER = System.getLogger("solver");
  private static final URI SITE = URI.create("http://site.invalid/");

  private JdkUser() {}

  /** The management interface of {@link Progress}. */
  public interface ProgressMBean {
    int getSteps();
  }

  /** An MBean that notes each registration. */
  public static final class Progress implements ProgressMBean, MBeanRegistration {
    private int steps;

    @Override
    public int getSteps() {
      return steps;
    }

    @Override
    public ObjectName preRegister(MBeanServer server, ObjectName name) {
      EVENTS.add("registered");
      return name;
    }

    @Override
    public void postRegister(Boolean done) {}

    @Override
    public void preDeregister() {}

    @Override
    public void postDeregister() {}
  }

  /** A bundle that notes each time that it is made. */
  public static final class Texts extends ListResourceBundle {
    public Texts() {
      EVENTS.add("bundle");
    }

    @Override
    protected Object[][] getContents() {
      return new Object[][] {{"unit", "kelvin"}};
    }
  }

  /** A digest whose value is the number of its input's bytes. */
  public static final class Length extends MessageDigestSpi {
    private byte length;

    @Override
    protected void engineUpdate(byte input) {
      length++;
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int count) {
      length = (byte) (length + count);
    }

    @Override
    protected byte[] engineDigest() {
      return new byte[] {length};
    }

    @Override
    protected void engineReset() {}
  }

  /** An ImageIO plug-in that is not listed as a service. */
  private static final class GridFormat extends ImageWriterSpi {
    GridFormat() {
      names = new String[] {"grid"};
      outputTypes = new Class<?>[] {ImageOutputStream.class};
    }

    @Override
    public boolean canEncodeImage(ImageTypeSpecifier type) {
      return true;
    }

    @Override
    public ImageWriter createWriterInstance(Object extension) {
      throw new UnsupportedOperationException();
    }

    @Override
    public String getDescription(Locale locale) {
      return "grids";
    }
  }

  private static final class Broken {
    static {
      if (EVENTS.add("initialiser")) {
        throw new IllegalStateException("no licence");
      }
    }

    static void use() {}
  }

  private static final class Asserting {
    static boolean isOn() {
      try {
        assert EVENTS.isEmpty();
        return false;
      } catch (AssertionError e) {
        return true;
      }
    }
  }

  private static final class Mortal {
    @Override
    @SuppressWarnings({"removal", "Finalize"})
    protected void finalize() {
      EVENTS.add("finalised");
    }
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    setUpSecurity();
    setUpNetworking();
    setUpRegistries();
    Cleaner.Cleanable explicit = setUpCleanups();
    String firstFailure = useBroken();
    JdkUser.class.getClassLoader().setPackageAssertionStatus(JdkUser.class.getPackageName(), true);
    Progress progress = new Progress();
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName plain = new ObjectName("solver:type=Progress");
    ObjectName wrapped = new ObjectName("solver:type=Wrapped");
    server.registerMBean(progress, plain);
    server.registerMBean(new StandardMBean(progress, ProgressMBean.class), wrapped);
    URI archive = URI.create("jar:" + Path.of("found.zip").toUri());
    FileSystems.newFileSystem(archive, Map.of("create", "true"));
    FileSystem held = FileSystems.newFileSystem(Path.of("held.zip"), Map.of("create", "true"));
    Function<String, String> identity = Function.identity();
    Thread unstarted = new Thread(() -> {});
    long id = unstarted.threadId();
    List<String> names = new ArrayList<>();

    for (int step = 0; step < 3; step++) {
      progress.steps++;
      Files.writeString(held.getPath("step-" + step), "held " + step);
      Files.writeString(
          FileSystems.getFileSystem(archive).getPath("step-" + step), "found " + step);
      names.add(threadNames());
      listen(step);
    }

    held.close();
    FileSystems.getFileSystem(archive).close();
    print("archives", read("held.zip"), read("found.zip"));
    print("names", names);
    print("ids", unstarted.threadId() == id, new Thread(() -> {}).threadId() - id < 1000);
    print("lambdas", LISTENERS.size(), identity.equals(Function.<String>identity()));
    print("failed class", firstFailure, useBroken());
    print("assertions", Asserting.isOn());
    print("MBeans", server.getAttribute(plain, "Steps"), server.getAttribute(wrapped, "Steps"));
    reportSettings();
    LogManager.getLogManager().readConfiguration();
    print("events", EVENTS);
    EVENTS.clear();
    explicit.clean();
    explicit.clean();
    OWNERS.clear();
    while (EVENTS.size() < 4) {
      System.gc();
      Thread.sleep(10);
    }
    print("clean-ups", EVENTS.stream().sorted().toList());
    MPI.Finalize();
  }

  /**
   * Each of the two references is one object, in a resumed call of this method and in a new one.
   */
  private static void listen(int step) throws Exception {
    LISTENERS.addAll(List.<Runnable>of(Broken::use, Broken::use));
    if (step < 2) {
      Core.checkpointRestore();
      Crash.ifAsked("crash-" + step);
    }
    LISTENERS.add(() -> {});
  }

  private static String threadNames() {
    try (ForkJoinPool pool = new ForkJoinPool(1)) {
      return String.join(
          " ",
          new Thread(() -> {}).getName(),
          Executors.defaultThreadFactory().newThread(() -> {}).getName(),
          pool.getFactory().newThread(pool).getName());
    }
  }

  private static void setUpSecurity() {
    Security.setProperty("keystore.type", "jks");
    Provider own = new Provider("Own", "1", "") {};
    own.put("MessageDigest.Length", Length.class.getName());
    Security.insertProviderAt(own, 1);
    Security.removeProvider("SunRsaSign");
    HttpsURLConnection.setDefaultHostnameVerifier((host, _) -> host.equals("trusted"));
    ObjectInputFilter.Config.setSerialFilterFactory((_, next) -> next);
  }

  private static void setUpNetworking() {
    Authenticator.setDefault(
        new Authenticator() {
          @Override
          protected PasswordAuthentication getPasswordAuthentication() {
            return new PasswordAuthentication("ada", new char[0]);
          }
        });
    CookieManager cookies = new CookieManager();
    cookies.getCookieStore().add(SITE, new HttpCookie("flavour", "oat"));
    CookieHandler.setDefault(cookies);
    ProxySelector.setDefault(
        ProxySelector.of(InetSocketAddress.createUnresolved("gate.invalid", 8)));
    HttpURLConnection.setFollowRedirects(false);
    URLConnection.setDefaultUseCaches("ftp", false);
    URL.setURLStreamHandlerFactory(protocol -> protocol.equals("mesh") ? new MeshHandler() : null);
  }

  private static final class MeshHandler extends URLStreamHandler {
    @Override
    protected URLConnection openConnection(URL url) throws IOException {
      throw new IOException("it only has a port");
    }

    @Override
    protected int getDefaultPort() {
      return 77;
    }
  }

  private static void setUpRegistries() throws NamingException {
    ImageIO.setUseCache(false);
    IIORegistry.getDefaultInstance().registerServiceProvider(new GridFormat());
    NamingManager.setInitialContextFactoryBuilder(_ -> _ -> null);
    NamingManager.setObjectFactoryBuilder((_, _) -> (_, _, _, _) -> "built");
    DriverManager.setLoginTimeout(9);
    ResourceBundle.getBundle(Texts.class.getName());
    LogManager.getLogManager().addConfigurationListener(() -> EVENTS.add("configured"));
    Thread.currentThread().getThreadGroup().setMaxPriority(7);
    Level _ = new Level("AUDIT", 850) {};
    ZoneRulesProvider.registerProvider(
        new ZoneRulesProvider() {
          @Override
          protected Set<String> provideZoneIds() {
            return Set.of("Lab/Clock");
          }

          @Override
          protected ZoneRules provideRules(String zone, boolean forCaching) {
            return ZoneOffset.ofHours(5).getRules();
          }

          @Override
          protected NavigableMap<String, ZoneRules> provideVersions(String zone) {
            return new TreeMap<>();
          }
        });
  }

  private static Cleaner.Cleanable setUpCleanups() {
    OWNERS.addAll(List.of(new Object(), new Object(), new Object(), new Mortal()));
    CLEANER.register(OWNERS.get(0), () -> EVENTS.add("kept cleaner"));
    Cleaner.create().register(OWNERS.get(1), () -> EVENTS.add("dropped cleaner"));
    CLEANER.register(new Object(), () -> EVENTS.add("garbage")).clean();
    return CLEANER.register(OWNERS.get(2), () -> EVENTS.add("explicit"));
  }

  @SuppressWarnings("InvalidZoneId") // The program has registered it.
  private static void reportSettings() throws Exception {
    print(
        "ImageIO", ImageIO.getUseCache(), List.of(ImageIO.getWriterFormatNames()).contains("grid"));
    print(
        "JNDI",
        NamingManager.hasInitialContextFactoryBuilder(),
        NamingManager.getObjectInstance("plain", null, null, null));
    print(
        "security",
        KeyStore.getDefaultType(),
        Security.getProviders()[0].getName(),
        Security.getProvider("SunRsaSign"),
        MessageDigest.getInstance("Length").digest(new byte[6])[0],
        HttpsURLConnection.getDefaultHostnameVerifier().verify("trusted", null),
        ObjectInputFilter.Config.getSerialFilterFactory().getClass().getNestHost().getSimpleName());
    print(
        "network",
        Authenticator.requestPasswordAuthentication(null, 0, "", "", "").getUserName(),
        ((CookieManager) CookieHandler.getDefault())
            .getCookieStore()
            .get(SITE)
            .getFirst()
            .getValue(),
        ((InetSocketAddress) ProxySelector.getDefault().select(SITE).getFirst().address())
            .getPort(),
        HttpURLConnection.getFollowRedirects(),
        URLConnection.getDefaultUseCaches("ftp"),
        URI.create("mesh://grid").toURL().getDefaultPort());
    print(
        "registries",
        DriverManager.getLoginTimeout(),
        ResourceBundle.getBundle(Texts.class.getName()).getString("unit"),
        Level.parse("AUDIT").intValue(),
        LOGGER.getName(),
        Thread.currentThread().getThreadGroup().getMaxPriority(),
        ZoneId.of("Lab/Clock").normalized());
  }

  private static String useBroken() {
    try {
      Broken.use();
      return "worked";
    } catch (LinkageError e) {
      return e.getClass().getSimpleName() + " (" + e.getCause().getMessage() + ")";
    }
  }

  private static List<String> read(String archive) throws IOException {
    List<String> entries = new ArrayList<>();
    try (FileSystem zip = FileSystems.newFileSystem(Path.of(archive))) {
      for (int step = 0; step < 3; step++) {
        entries.add(Files.readString(zip.getPath("step-" + step)));
      }
    }
    return entries;
  }

  private static void print(String topic, Object... values) {
    System.out.println(topic + ": " + Arrays.toString(values));
  }
}
