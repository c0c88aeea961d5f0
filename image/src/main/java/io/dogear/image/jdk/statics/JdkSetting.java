package io.dogear.image.jdk.statics;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One piece of the JDK's static state. Its values are saved in the heap, so a value that can't be
 * restored declines the checkpoint like any other object.
 *
 * @param name identifies the setting in a checkpoint, and is the path to it in a message
 * @param owner the class that holds the setting. It is not initialised for the sake of a
 *     checkpoint, since its initialiser may read properties that the program has yet to set
 * @param reader gives the values from the initialised owner, or none if a new JVM has the same
 * @param writer installs those values in a new JVM
 */
record JdkSetting(
    String name,
    String owner,
    Function<Class<?>, List<? extends @Nullable Object>> reader,
    Consumer<List<@Nullable Object>> writer) {

  /** A static field, which is saved unless its value is one that the JDK gives it by itself. */
  static JdkSetting field(String owner, String field, Predicate<@Nullable Object> isDefault) {
    return field(
        owner, field, isDefault, value -> JdkInternals.set(JdkInternals.type(owner), field, value));
  }

  /** A static field that takes more than an assignment to restore. */
  static JdkSetting field(
      String owner,
      String field,
      Predicate<@Nullable Object> isDefault,
      Consumer<@Nullable Object> setter) {
    return new JdkSetting(
        owner + "." + field,
        owner,
        type -> {
          Object value = JdkInternals.get(type, field);
          return isDefault.test(value) ? List.of() : Collections.singletonList(value);
        },
        values -> setter.accept(values.getFirst()));
  }

  /** State that is a list of things, which a restore registers one by one. */
  static <T> JdkSetting each(
      String name,
      String owner,
      Function<Class<?>, List<? extends @Nullable Object>> reader,
      Class<T> type,
      Consumer<T> register) {
    return new JdkSetting(
        name,
        owner,
        reader,
        values -> values.forEach(value -> register.accept(type.cast(requireNonNull(value)))));
  }

  /** State that is a map, which is saved as a key and then its value for each entry. */
  static JdkSetting pairs(
      String name,
      String owner,
      Supplier<Map<Object, Object>> reader,
      BiConsumer<Object, Object> put) {
    return new JdkSetting(
        name,
        owner,
        _ ->
            reader.get().entrySet().stream()
                .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                .toList(),
        values -> {
          for (int i = 0; i < values.size(); i += 2) {
            put.accept(requireNonNull(values.get(i)), requireNonNull(values.get(i + 1)));
          }
        });
  }

  /** The values to save. */
  List<? extends @Nullable Object> read() {
    Class<?> type = JdkInternals.initialisedType(owner);
    return type == null ? List.of() : reader.apply(type);
  }
}
