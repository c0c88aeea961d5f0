package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.ImageRun.Saved;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The jars and directories from which a program loads plug-ins. */
@ExtendWith(InOwnJvm.class)
class PluginFilesTest {
  @TempDir Path directory;

  @Test
  void aClassThatIsStillToLoadMustBeTheSameInADirectory() throws Exception {
    Path plugin = plugin("old");
    String classes = host(plugin, "");
    Saved image = ImageRun.fresh(classes, "p.Main", _ -> true).images.getFirst();
    Files.delete(plugin.resolve("q/Early.class"));

    assertThat(ImageRun.resumed(classes, "p.Main", image, _ -> false).log).containsExactly("old");

    Files.write(
        plugin.resolve("q/Late.class"), Files.readAllBytes(plugin("new").resolve("q/Late.class")));
    assertThatThrownBy(() -> ImageRun.resumed(classes, "p.Main", image, _ -> false))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("Late.class, which has changed");
  }

  @Test
  void aJarMayBeBuiltAgainButNotChanged() throws Exception {
    Path jar = jar(plugin("old"));
    String classes = host(jar, "");
    Saved image = ImageRun.fresh(classes, "p.Main", _ -> true).images.getFirst();
    jar(plugin("old"));

    assertThat(ImageRun.resumed(classes, "p.Main", image, _ -> false).log).containsExactly("old");

    jar(plugin("new"));
    assertThatThrownBy(() -> ImageRun.resumed(classes, "p.Main", image, _ -> false))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("plugin.jar, which has changed");
  }

  @Test
  void anOpenJarThatHasBeenDeletedDeclines() throws Exception {
    String classes = host(jar(plugin("old")), "file.delete();");

    assertThatThrownBy(() -> ImageRun.fresh(classes, "p.Main", _ -> true))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContainingAll("plugin.jar, which has been replaced or deleted", "local 'early'");
  }

  @Test
  void aClosedLoaderStaysClosedAndNeedsNoJar() throws Exception {
    String classes = host(jar(plugin("old")), "loader.close(); file.delete();");
    ImageRun run = ImageRun.fresh(classes, "p.Main", _ -> true);

    assertThat(run.log).containsExactly("no q/Late");
    assertThat(ImageRun.resumed(classes, "p.Main", run.images.getFirst(), _ -> false).log)
        .isEqualTo(run.log);
  }

  @Test
  void aClassInAModuleLayerDeclinesByName() throws Exception {
    Path classes =
        Programs.compileMain(
            directory,
            """
        arm();
        var finder = java.lang.module.ModuleFinder.of(java.nio.file.Path.of("%s"));
        var boot = ModuleLayer.boot();
        var modules = boot.configuration().resolve(finder, java.lang.module.ModuleFinder.of(), java.util.Set.of("plugin"));
        Class<?> early = boot.defineModulesWithOneLoader(modules, null).findLoader("plugin").loadClass("q.Early");
        stop();
        log(early);
        """
                .formatted(jar(plugin("old"))),
            Map.of());

    assertThatThrownBy(() -> ImageRun.fresh("" + classes, "p.Main", _ -> true))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContainingAll("q.Early", "local 'early'", "URLClassLoader");
  }

  private Path plugin(String text) throws IOException {
    return Programs.compile(
        directory,
        25,
        Map.of(
            "Early",
            "package q; public class Early { public String toString() { return Late.text(); } }",
            "Late",
            "package q; class Late { static String text() { return \"" + text + "\"; } }"));
  }

  private Path jar(Path classes) throws IOException {
    Path jar = directory.resolve("plugin.jar");
    Files.deleteIfExists(jar);
    List<String> arguments = List.of("cf", jar.toString(), "-C", classes.toString(), ".");
    assertThat(
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, arguments.toArray(String[]::new)))
        .isZero();
    return jar;
  }

  /** A program that loads one class of a plug-in before it is saved, and another afterwards. */
  private String host(Path plugin, String beforeStop) throws IOException {
    String body =
        """
        arm();
        var file = new java.io.File("%s");
        var loader = new java.net.URLClassLoader(new java.net.URL[] {file.toURI().toURL()});
        Object early = loader.loadClass("q.Early").getConstructor().newInstance();
        %s
        stop();
        try { log(early); } catch (NoClassDefFoundError e) { log("no " + e.getMessage()); }
        """
            .formatted(plugin, beforeStop);
    return Programs.compileMain(directory, body, Map.of()).toString();
  }
}
