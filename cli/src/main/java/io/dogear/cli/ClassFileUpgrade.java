package io.dogear.cli;

import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A step of the build, which adds stack maps to the libraries that were compiled for Java 5, such
 * as ASM and picocli. The JVM leaves a class without stack maps out of the {@link StartupCache},
 * and every class that extends it too.
 */
public final class ClassFileUpgrade {
  private static final String NOTICE =
      """
      Dogear's build has added stack maps to the class files in this jar, and has marked the files
      as Java 7's. The code is otherwise as its authors released it.
      """;

  private static final ClassTransform UPGRADE =
      ClassTransform.dropping(element -> element instanceof ClassFileVersion)
          .andThen(ClassTransform.endHandler(out -> out.withVersion(ClassFile.JAVA_7_VERSION, 0)))
          .andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));

  private ClassFileUpgrade() {}

  /** Upgrades the jars in the directory that is the argument. They must be on the class path. */
  public static void main(String[] arguments) throws IOException {
    for (Path jar : PrivateFiles.list(Path.of(arguments[0]))) {
      upgrade(jar);
    }
  }

  /** Rewrites the jar if it has classes for Java 5. */
  static void upgrade(Path jar) throws IOException {
    ClassFile classFiles = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      List<Path> classes = entries.filter(entry -> entry.toString().endsWith(".class")).toList();
      for (Path entry : classes) {
        ClassModel model = classFiles.parse(entry);
        if (model.majorVersion() == ClassFile.JAVA_5_VERSION) {
          byte[] upgraded = classFiles.transformClass(model, UPGRADE);
          for (VerifyError error : classFiles.verify(upgraded)) {
            throw new IOException("could not upgrade " + entry + " in " + jar, error);
          }
          Files.write(entry, upgraded);
          Files.writeString(zip.getPath("/NOTICE-DOGEAR.txt"), NOTICE);
        }
      }
    }
  }
}
