package io.dogear.compatibility.cases;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.spi.FileSystemProvider;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.prefs.Preferences;

@Library(
    name = "JDK: services, logging and MXBeans",
    use =
        "A `ServiceLoader` in mid-iteration, a `ClassValue`, a `System.Logger`, preferences and MXBeans",
    options = {
      "-J-Djava.util.logging.SimpleFormatter.format=%4$s:%5$s%n",
      "-J-Djava.util.prefs.userRoot=."
    })
public final class JdkServicesCase implements SteppedUse {

  private static final ClassValue<List<Integer>> STEPS_SEEN =
      new ClassValue<>() {
        @Override
        protected List<Integer> computeValue(Class<?> type) {
          return new ArrayList<>();
        }
      };

  private final ServiceLoader<FileSystemProvider> providers =
      ServiceLoader.load(FileSystemProvider.class);
  private final Iterator<FileSystemProvider> unread = providers.iterator();
  private final System.Logger log = System.getLogger("solver");
  private final List<BufferPoolMXBean> pools =
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);
  private final HotSpotDiagnosticMXBean hotSpot =
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
  private final MemoryUsage heapAtStart = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
  private final ProtectionDomain domain = getClass().getProtectionDomain();
  private final Preferences settings;
  private final RuntimeMXBean proxy;

  public JdkServicesCase() throws Exception {
    // Otherwise only the first run would log that it has made this directory.
    Files.createDirectories(Path.of(".java/.userPrefs"));
    settings = Preferences.userRoot().node("solver");
    proxy =
        ManagementFactory.newPlatformMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(),
            ManagementFactory.RUNTIME_MXBEAN_NAME,
            RuntimeMXBean.class);
  }

  @Override
  public Object step(int step) {
    STEPS_SEEN.get(getClass()).add(step);
    log.log(System.Logger.Level.WARNING, "step {0}", step);
    return List.of(
        STEPS_SEEN.get(getClass()),
        step % 3 == 0 ? unread.next().getScheme() : "",
        pools.getFirst().getName(),
        hotSpot.getVMOption("MaxJavaStackTraceDepth").getValue(),
        heapAtStart.getUsed() > 0,
        settings.equals(Preferences.userRoot().node("solver")),
        proxy.getSpecVersion(),
        domain.getCodeSource().getLocation());
  }

  @Override
  public Object finish() {
    providers.reload();
    return providers.stream().count();
  }
}
