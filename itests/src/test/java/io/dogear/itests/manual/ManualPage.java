package io.dogear.itests.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown page of the manual, with its code blocks, links and headings. */
record ManualPage(Path file, String text) {
  static final Path ROOT = Path.of(System.getProperty("dogear.root"));

  /** A block that names no language holds commands, unless it is one of Dogear's messages. */
  static final String SHELL = "shell";

  /** The language of a block that shows output or a formula. */
  static final String TEXT = "text";

  private static final List<String> FOR_DEVELOPERS = List.of("architecture.md", "developing.md");
  private static final Pattern BLOCK =
      Pattern.compile("(?m)^ *```(\\w*)\\n((?s:.*?))^ *```$|(?<=\\n\\n)((?: {4}.*\\n)+)");
  private static final Pattern LINK = Pattern.compile("\\]\\((?!https?:)([^)]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  record CodeBlock(String language, String code) {}

  /** A command, and the output that the page shows after it if the command has a prompt. */
  record ShellCommand(String line, List<String> shownOutput) {}

  static ManualPage read(Path file) throws IOException {
    return new ManualPage(file, Files.readString(file));
  }

  /** The README and all pages directly under {@code docs}. */
  static List<ManualPage> all() throws IOException {
    List<ManualPage> pages = new ArrayList<>(List.of(read(ROOT.resolve("README.md"))));
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".md")).sorted().toList()) {
        pages.add(read(file));
      }
    }
    return pages;
  }

  static List<ManualPage> forUsers() throws IOException {
    return all().stream().filter(page -> !FOR_DEVELOPERS.contains(page.toString())).toList();
  }

  List<CodeBlock> blocks() {
    return BLOCK.matcher(text).results().map(ManualPage::block).toList();
  }

  private static CodeBlock block(MatchResult match) {
    if (match.group(3) == null) {
      return new CodeBlock(match.group(1).isEmpty() ? SHELL : match.group(1), match.group(2));
    }
    String code = match.group(3).replaceAll("(?m)^ {4}", "");
    return new CodeBlock(code.startsWith("dogear: ") ? TEXT : SHELL, code);
  }

  List<String> code(String language) {
    return blocks().stream()
        .filter(block -> block.language().equals(language))
        .map(CodeBlock::code)
        .toList();
  }

  List<ShellCommand> commands() {
    List<ShellCommand> commands = new ArrayList<>();
    for (String code : code(SHELL)) {
      boolean hasPrompts = code.startsWith("$ ");
      for (String line : code.replace("\\\n", "").lines().toList()) {
        if (hasPrompts && !line.startsWith("$ ")) {
          commands.getLast().shownOutput().add(line);
        } else {
          commands.add(new ShellCommand(line.replaceAll("^\\$ | +# .*", ""), new ArrayList<>()));
        }
      }
    }
    return commands;
  }

  /** The targets of the links that stay inside the project. */
  List<String> links() {
    return LINK.matcher(text).results().map(link -> link.group(1)).toList();
  }

  List<String> anchors() {
    return HEADING
        .matcher(text)
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
