package io.dogear.image.jdk.statics;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import javax.imageio.ImageIO;
import javax.imageio.spi.IIORegistry;

/** What a program has set in ImageIO, whose classes stay unloaded unless the program uses them. */
final class ImageIoSettings {
  private ImageIoSettings() {}

  static JdkSetting cache() {
    return new JdkSetting(
        "ImageIO.setUseCache",
        "javax.imageio.ImageIO",
        _ -> Arrays.asList(ImageIO.getUseCache(), ImageIO.getCacheDirectory()),
        values -> {
          ImageIO.setUseCache((Boolean) requireNonNull(values.getFirst()));
          // The directory may have belonged to the batch job that has ended.
          if (values.get(1) instanceof File directory && directory.isDirectory()) {
            ImageIO.setCacheDirectory(directory);
          }
        });
  }

  /** The plug-ins that the program has registered by hand. A new JVM finds the others itself. */
  static JdkSetting plugIns() {
    return JdkSetting.each(
        "IIORegistry.registerServiceProvider",
        "javax.imageio.spi.IIORegistry",
        _ -> registeredByHand(),
        Object.class,
        plugIn -> IIORegistry.getDefaultInstance().registerServiceProvider(plugIn));
  }

  private static List<Object> registeredByHand() {
    IIORegistry registry = IIORegistry.getDefaultInstance();
    List<Object> plugIns = new ArrayList<>();
    registry
        .getCategories()
        .forEachRemaining(
            category ->
                registry
                    .getServiceProviders(category, true)
                    .forEachRemaining(
                        plugIn -> {
                          if (JdkInternals.isPrograms(plugIn) && !isService(plugIn, category)) {
                            plugIns.add(plugIn);
                          }
                        }));
    return plugIns;
  }

  private static boolean isService(Object plugIn, Class<?> category) {
    return ServiceLoader.load(category, plugIn.getClass().getClassLoader()).stream()
        .anyMatch(service -> service.type() == plugIn.getClass());
  }
}
