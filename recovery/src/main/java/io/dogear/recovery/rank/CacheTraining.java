package io.dogear.recovery.rank;

import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Fills the ranks' start-up cache, which holds the classes that one rank has loaded by its end. A
 * class that the cache lacks makes a rank open jars, and one that no program uses costs nothing.
 */
public final class CacheTraining {
  /** Holds Dogear's class path, in the job from which the cache is made and in no other. */
  public static final String PROPERTY = "dogear.cache.training";

  /** The classes that programs need or not, depending on their calls and on their timing. */
  private static final String CLASS_FILE =
      "((?:mpi|io/dogear/(?:base|datatype|messaging|files|ckpt))/[\\w/$]+)\\.class";

  private CacheTraining() {}

  /** Loads those classes from the jars on the class path, and initialises none. */
  static void loadClassesIfAsked() {
    String classPath = System.getProperty(PROPERTY);
    if (classPath == null) {
      return;
    }
    Pattern classFile = Pattern.compile(CLASS_FILE);
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      try (ZipFile jar = new ZipFile(entry)) {
        for (ZipEntry file : Collections.list(jar.entries())) {
          Matcher name = classFile.matcher(file.getName());
          if (name.matches()) {
            Class.forName(name.group(1).replace('/', '.'), false, RankMain.class.getClassLoader());
          }
        }
      } catch (IOException | ClassNotFoundException | LinkageError _) {
        // The cache is only smaller for it.
      }
    }
  }
}
