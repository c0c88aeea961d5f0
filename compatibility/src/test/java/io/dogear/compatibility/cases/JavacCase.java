package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

@Library(
    name = "javac in memory",
    use = "The compiler, and classes of one name that it has compiled into several loaders")
public final class JavacCase implements SteppedUse {
  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final List<IntSupplier> counters = new ArrayList<>();

  private static final class MemoryLoader extends ClassLoader {
    final Map<String, ByteArrayOutputStream> classFiles = new HashMap<>();

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (!classFiles.containsKey(name)) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = classFiles.get(name).toByteArray();
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  @Override
  public Object step(int step) throws Exception {
    if (step % 2 == 0) {
      counters.add(
          compile(
              """
              public class Counter implements java.util.function.IntSupplier {
                static int count;
                public int getAsInt() { return count += %d; }
              }
              """
                  .formatted(step + 1)));
    }
    return counters.stream().map(IntSupplier::getAsInt).toList();
  }

  private IntSupplier compile(String text) throws Exception {
    MemoryLoader loader = new MemoryLoader();
    try (JavaFileManager files =
        new ForwardingJavaFileManager<>(compiler.getStandardFileManager(null, null, null)) {
          @Override
          public JavaFileObject getJavaFileForOutput(
              Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
              @Override
              public OutputStream openOutputStream() {
                return loader.classFiles.computeIfAbsent(name, _ -> new ByteArrayOutputStream());
              }
            };
          }
        }) {
      List<JavaFileObject> source =
          List.of(SimpleJavaFileObject.forSource(URI.create("memory:///Counter.java"), text));
      if (!compiler.getTask(null, files, null, null, null, source).call()) {
        throw new IllegalStateException("the source does not compile");
      }
    }
    return loader.loadClass("Counter").asSubclass(IntSupplier.class).getConstructor().newInstance();
  }
}
