package io.dogear.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.Type;

class ClassFileUpgradeTest {
  @TempDir Path home;

  private Path copyOfAsm() throws IOException {
    String jar = Type.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return Files.copy(Path.of(jar), home.resolve("asm.jar"));
  }

  @Test
  void anUpgradedLibraryPassesTheNewVerifierAndWorks() throws Exception {
    Path jar = copyOfAsm();
    ClassFileUpgrade.upgrade(jar);

    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null);
        var in = loader.getResourceAsStream("org/objectweb/asm/Type.class")) {
      assertThat(ClassFile.of().parse(in.readAllBytes()).majorVersion())
          .isEqualTo(ClassFile.JAVA_7_VERSION);
      assertThat(
              loader
                  .loadClass(Type.class.getName())
                  .getMethod("getDescriptor", Class.class)
                  .invoke(null, int[].class))
          .isEqualTo("[I");
      assertThat(loader.getResource("NOTICE-DOGEAR.txt")).isNotNull();
    }
  }

  @Test
  void aSecondUpgradeChangesNothing() throws IOException {
    Path jar = copyOfAsm();
    ClassFileUpgrade.upgrade(jar);
    var modified = Files.getLastModifiedTime(jar);
    ClassFileUpgrade.upgrade(jar);

    assertThat(Files.getLastModifiedTime(jar)).isEqualTo(modified);
  }
}
