package io.dogear.itests.manual;

import static io.dogear.itests.manual.ManualPage.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.itests.manual.ManualPage.CodeBlock;
import io.dogear.itests.manual.ManualPage.ShellCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the commands and compiles the snippets in the code blocks of the README and the users'
 * pages. An indented block holds commands, and a sample of output goes in a fenced block of the
 * language {@code text}. {@link #ONLY_PARSED} lists the commands that are not run here.
 */
class ManualTest {
  private record Exemption(String start, String reason) {}

  /** Bash parses these commands, and Dogear parses the arguments that they give to it. */
  private static final List<Exemption> ONLY_PARSED =
      List.of(
          new Exemption("dogear run .*--launcher ", "needs a cluster; see LauncherTest"),
          new Exemption("sbatch ", "needs a cluster; see SlurmTest"),
          new Exemption("mpirun ", "shows what users typed before Dogear"),
          new Exemption("dogear run .*jacocoagent", "needs JaCoCo; see the module compatibility"),
          new Exemption(
              "kotlinc |dogear run .*(kotlin-stdlib|groovy).jar",
              "needs another language; see the module compatibility"),
          new Exemption("mvn ", "would start a build inside this build"),
          new Exemption(
              "(bin/)?dogear demo|tar -xzf dist/|ln -s ~/opt/",
              "needs a packaged build; see InstallingTest"),
          new Exemption("benchmarks/run|.* org.openjdk.jmh.Main ", "is a long benchmark"));

  private static final Pattern RUNNABLE =
      Pattern.compile("((bin/)?dogear|java|javac|jcmd|jfr|export|mkdir|echo|while) ");

  @TempDir Path home;

  private static Optional<Exemption> exemption(ShellCommand command) {
    return ONLY_PARSED.stream()
        .filter(each -> Pattern.compile(each.start()).matcher(command.line()).lookingAt())
        .findFirst();
  }

  static Stream<ManualPage> pagesWithCommands() throws IOException {
    return ManualPage.forUsers().stream().filter(page -> !page.commands().isEmpty());
  }

  static Stream<ManualPage> pagesWithJava() throws IOException {
    return ManualPage.forUsers().stream().filter(page -> !page.code("java").isEmpty());
  }

  private static List<String> untestable(ManualPage page) {
    List<String> known = List.of(ManualPage.SHELL, ManualPage.TEXT, "java", "xml");
    return Stream.concat(
            page.blocks().stream()
                .filter(block -> !known.contains(block.language()))
                .map(CodeBlock::code),
            page.commands().stream()
                .filter(command -> exemption(command).isEmpty())
                .map(ShellCommand::line)
                .filter(line -> !RUNNABLE.matcher(line).lookingAt()))
        .toList();
  }

  @Test
  void everyBlockIsOfAKindThatIsTested() throws IOException {
    for (ManualPage page : ManualPage.forUsers()) {
      assertThat(untestable(page))
          .as("%s: teach this test to run these, or fence a sample of output with ```text", page)
          .isEmpty();
    }
  }

  @Test
  void anUnknownCommandOrLanguageIsNoticed() {
    String text = "Type:\n\n    dogear list a.job\n    frobnicate\n\n```python\npass\n```\n";
    assertThat(untestable(new ManualPage(home, text))).containsExactly("pass\n", "frobnicate");
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (ManualPage page : ManualPage.all()) {
      for (String link : page.links()) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
        if (!Files.exists(target)
            || (parts.length == 2 && !ManualPage.read(target).anchors().contains(parts[1]))) {
          broken.add(page + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    List<ManualPage> pages = ManualPage.all();
    assertThat(pages.stream().skip(1))
        .allSatisfy(page -> assertThat(pages.getFirst().text()).contains("](docs/" + page + ") |"));
  }

  @Test
  void everyMavenDependencyNamesAModuleOfThisVersion() throws IOException {
    Pattern dependency =
        Pattern.compile(
            """
            <dependency>
              <groupId>io.dogear</groupId>
              <artifactId>dogear-(\\w+)</artifactId>
              <version>\\Q%s\\E</version>
              <scope>(provided|test)</scope>
            </dependency>
            """
                .formatted(System.getProperty("dogear.version")));
    for (ManualPage page : ManualPage.forUsers()) {
      for (String xml : page.code("xml")) {
        assertThat(dependency.matcher(xml).replaceAll("")).as("%s", page).isBlank();
        assertThat(dependency.matcher(xml).results())
            .allSatisfy(each -> assertThat(ROOT.resolve(each.group(1) + "/pom.xml")).exists());
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("pagesWithJava")
  void theSnippetsCompile(ManualPage page) throws Exception {
    for (String snippet : page.code("java")) {
      SnippetCompiler.check(snippet, Files.createTempDirectory(home, "snippet"));
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("pagesWithCommands")
  void theCommandsRun(ManualPage page, TestReporter reporter) throws IOException {
    List<ShellCommand> commands = page.commands();
    try (ReadersShell shell = new ReadersShell(home)) {
      shell.addStandIns();
      for (int i = 0; i < commands.size(); i++) {
        ShellCommand command = commands.get(i);
        Optional<Exemption> exemption = exemption(command);
        if (exemption.isPresent()) {
          shell.parse(command.line());
          reporter.publishEntry(command.line(), "only parsed: it " + exemption.get().reason());
        } else {
          shell.type(command, i + 1 < commands.size() ? commands.get(i + 1).line() : "");
        }
      }
      shell.stop();
    }
  }

  @Test
  @Tag("slow")
  void aWrongCommandOrSnippetFails() throws IOException {
    try (ReadersShell shell = new ReadersShell(home)) {
      assertThatThrownBy(() -> shell.parse("dogear run --lancher=srun -jar heat.jar"))
          .hasMessageContaining("--lancher");
      assertThatThrownBy(() -> shell.type(new ShellCommand("dogear list nowhere", List.of()), ""))
          .hasMessageContaining("there is no job directory");
    }
    assertThatThrownBy(() -> SnippetCompiler.check("state.pont();", home))
        .hasMessageContaining("pont");
    assertThatThrownBy(() -> SnippetCompiler.check("int one = 1;\nassert one == 2;", home))
        .hasCauseInstanceOf(AssertionError.class);
  }
}
