package io.dogear.image.jdk.adapter;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.loader.LambdaSite;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Saves a lambda that captures nothing with its {@link LambdaSite}, which keeps its identity. */
final class LambdaAdapter extends Adapter {
  LambdaAdapter() {
    super("constant-lambda/1");
  }

  /** The JDK's classes are not rewritten, so its public lambdas are asked for again. */
  private static @Nullable Object ofJdk(String name) {
    return switch (name) {
      case "Function" -> Function.identity();
      case "UnaryOperator" -> UnaryOperator.identity();
      case "IntUnaryOperator" -> IntUnaryOperator.identity();
      case "LongUnaryOperator" -> LongUnaryOperator.identity();
      case "DoubleUnaryOperator" -> DoubleUnaryOperator.identity();
      case "comparingByKey" -> Map.Entry.<String, String>comparingByKey();
      case "comparingByValue" -> Map.Entry.<String, String>comparingByValue();
      default -> null;
    };
  }

  private static @Nullable String jdkName(Class<?> lambdaClass) {
    Class<?> host = lambdaClass.getNestHost();
    String[] candidates =
        host == Map.class
            ? new String[] {"comparingByKey", "comparingByValue"}
            : new String[] {host.getSimpleName()};
    for (String name : candidates) {
      if (lambdaClass.isInstance(ofJdk(name))) {
        return name;
      }
    }
    return null;
  }

  @Override
  public boolean handles(Class<?> type) {
    return JdkInternals.isLambda(type)
        && (JdkInternals.isJdks(type) ? jdkName(type) != null : LambdaSite.of(type) != null);
  }

  @Override
  public void save(Object lambda, RecordWriter out) {
    LambdaSite site = LambdaSite.of(lambda.getClass());
    out.writeString(site == null ? requireNonNull(jdkName(lambda.getClass())) : site.name());
    out.writeReference(site == null ? null : site.host(), "host");
    out.writeReference(site == null ? null : lambda.getClass(), "class");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String name = in.readString();
    Class<?> host = in.readNullable(Class.class);
    Class<?> lambdaClass = in.readNullable(Class.class);
    if (host != null && lambdaClass != null && JdkInternals.isLambda(lambdaClass)) {
      Object lambda = JdkInternals.allocate(lambdaClass);
      LambdaSite.restore(host, name, lambda);
      return lambda;
    }
    Object jdks = ofJdk(name);
    if (jdks == null) {
      throw in.malformed("there is no lambda '" + name + "'");
    }
    return jdks;
  }
}
