package io.dogear.image.loader;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.lang.reflect.Field;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the names in a saved heap stand for in a build that has changed since. A compiler numbers
 * lambdas and anonymous classes, so an edit may give their old names to others.
 *
 * @param classes the new binary name of each class whose name is another
 * @param methods the new name of each such method, by {@link #member} of its new class and old name
 * @param lambdaSites the start of a {@link LambdaSite}'s new name, by {@link #siteKey}
 * @param newFields the {@link #member} of each instance field that no saved object has
 */
public record BuildMapping(
    Map<String, String> classes,
    Map<String, String> methods,
    Map<String, String> lambdaSites,
    Set<String> newFields) {
  /** For the build that took the checkpoint. */
  public static final BuildMapping NONE = new BuildMapping(Map.of(), Map.of(), Map.of(), Set.of());

  /** Ends the new name of what has no counterpart, so that the name means nothing. */
  public static final String GONE = "-gone";

  private static final int WORDS_OF_A_SITE = 7;

  /** The mapping of a program's loader, and {@link #NONE} for any other loader. */
  public static BuildMapping of(@Nullable ClassLoader loader) {
    return loader instanceof ProgramLoader program ? program.mapping : NONE;
  }

  /** Has a loader's restore use this mapping. */
  public void install(ProgramLoader loader) {
    loader.mapping = this;
  }

  /** Names a field or a method of the class of this binary name. */
  public static String member(String className, String name) {
    return String.join(".", className, name);
  }

  /** Names a site: its new class, the old start of its name, and its target's old name. */
  public static String siteKey(String className, String start, String target) {
    return String.join(" ", className, start, target);
  }

  /** The name that a saved class has now. */
  public String className(String saved) {
    return classes.getOrDefault(saved, saved);
  }

  /** The name that a saved method has now, given the class that it is in now. */
  public String methodName(String owner, String saved) {
    return methods.getOrDefault(member(owner, saved), saved);
  }

  /**
   * The name that a saved member of a class has now. Only the bodies of lambdas get other names.
   */
  public static String memberName(Class<?> owner, String saved) {
    return of(owner.getClassLoader()).methodName(owner.getName(), saved);
  }

  /** Whether saved objects have a value for this field. */
  public boolean wasSaved(Field field) {
    return !newFields.contains(member(field.getDeclaringClass().getName(), field.getName()));
  }

  /** A saved list of field types and names, with the types as they are called now. */
  public String signature(String saved) {
    return classes.isEmpty() ? saved : renamed(saved, "(?<=^|, |\\[L)[^ ;\\[]+");
  }

  /** The name that a saved {@link LambdaSite} has now. */
  String siteName(Class<?> host, String saved) {
    String[] words = saved.split(" ", -1);
    if (words.length != WORDS_OF_A_SITE
        || (lambdaSites.isEmpty() && methods.isEmpty() && classes.isEmpty())) {
      return saved;
    }
    String start = String.join(" ", words[0], words[1], words[2]);
    String target = words[5].replace(CallRewriter.BRIDGE, "");
    String owner = className(words[4].replace('/', '.'));
    return String.join(
        " ",
        lambdaSites.getOrDefault(siteKey(host.getName(), start, target), start),
        words[3],
        owner.replace('.', '/'),
        methodName(owner, words[5]),
        renamed(words[6], "(?<=L)[^;]+"));
  }

  private String renamed(String text, String classNames) {
    return Pattern.compile(classNames)
        .matcher(text)
        .replaceAll(
            found -> {
              String name = classes.get(found.group().replace('/', '.'));
              boolean internal = found.group().contains("/");
              return Matcher.quoteReplacement(
                  name == null ? found.group() : internal ? name.replace('.', '/') : name);
            });
  }

  public void write(Encoder out) {
    for (Map<String, String> names : List.of(classes, methods, lambdaSites)) {
      out.putList(
          List.copyOf(names.entrySet()),
          entry -> out.putString(entry.getKey()).putString(entry.getValue()));
    }
    out.putList(List.copyOf(newFields), out::putString);
  }

  public static BuildMapping read(Decoder in) {
    return new BuildMapping(
        readNames(in), readNames(in), readNames(in), Set.copyOf(in.getList(in::getString)));
  }

  private static Map<String, String> readNames(Decoder in) {
    Map<String, String> names = new HashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      names.put(in.getString(), in.getString());
    }
    return names;
  }
}
