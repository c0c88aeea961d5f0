package io.dogear.cli.command;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.IGetter;
import picocli.CommandLine.Model.ISetter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * Adds options to a command by calls. The options of {@code dogear run} are declared so, because
 * every job would wait while the JVM generates the classes that read annotations and set fields.
 *
 * <p>An option is written as the help shows it, such as {@code "-n, -np=N"}. Its target is called
 * only if the user gives the option.
 */
public final class OptionTable {
  private final CommandSpec command;

  OptionTable(CommandSpec command) {
    this.command = command;
  }

  public CommandSpec command() {
    return command;
  }

  /** An option without a value. */
  public void flag(String form, Consumer<Boolean> target, String help) {
    command.addOption(option(form, boolean.class, target, help).build());
  }

  public void text(String form, Consumer<String> target, String help) {
    command.addOption(option(form, String.class, target, help).build());
  }

  public void number(String form, Consumer<Integer> target, String help) {
    command.addOption(option(form, int.class, target, help).build());
  }

  public void path(String form, Consumer<Path> target, String help) {
    value(form, Path.class, Path::of, target, help);
  }

  public <T> void value(
      String form, Class<T> type, ITypeConverter<T> converter, Consumer<T> target, String help) {
    command.addOption(option(form, type, target, help).converters(converter).build());
  }

  /** An option that may be repeated. The target gets all values so far. */
  public <T> void repeated(
      String form, ITypeConverter<T> converter, Consumer<List<T>> target, String help) {
    command.addOption(option(form, List.class, target, help).converters(converter).build());
  }

  /** The same for words, of which one option may give several, with commas between them. */
  public void words(String form, Consumer<List<String>> target, String help) {
    command.addOption(option(form, List.class, target, help).splitRegex(",").build());
  }

  /** An option that may be repeated, and takes what it wants of the words that follow. */
  public void raw(String form, IParameterConsumer reader, String help) {
    command.addOption(option(form, List.class, _ -> {}, help).parameterConsumer(reader).build());
  }

  /** The first word that belongs to no option, and all words after it. */
  public void rest(String label, Consumer<List<String>> target, String help) {
    Binding<List<String>> binding = new Binding<>(target);
    command.parser().stopAtPositional(true);
    command.addPositional(
        PositionalParamSpec.builder()
            .paramLabel(label)
            .hideParamSyntax(true)
            .type(List.class)
            .arity("0..1")
            .description(help)
            .hasInitialValue(false)
            .getter(binding)
            .setter(binding)
            .build());
  }

  private static OptionSpec.Builder option(
      String form, Class<?> type, Consumer<?> target, String help) {
    String[] namesAndLabel = form.split("=", 2);
    Binding<?> binding = new Binding<>(target);
    return OptionSpec.builder(namesAndLabel[0].replace(" ", "").split(",", -1))
        .paramLabel(namesAndLabel.length == 2 ? namesAndLabel[1] : "")
        .type(type)
        .description(help)
        .hasInitialValue(false)
        .getter(binding)
        .setter(binding);
  }

  /** Keeps an option's value for picocli, and passes the value on. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // picocli's signatures
  private static final class Binding<V> implements IGetter, ISetter {
    private final Consumer<V> target;
    private @Nullable Object value;

    Binding(Consumer<V> target) {
      this.target = target;
    }

    @Override
    public <T> @Nullable T get() {
      return (T) value;
    }

    @Override
    public <T> @Nullable T set(T given) {
      T previous = get();
      value = given;
      target.accept((V) given);
      return previous;
    }
  }
}
