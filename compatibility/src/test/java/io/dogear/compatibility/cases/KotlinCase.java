package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SourceCompiler;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Kotlin with coroutines",
    use = "Coroutines on three dispatchers, a channel, a flow, a mutex, delays and a time-out",
    jars = {"kotlin-stdlib", "kotlinx-coroutines-core-jvm"},
    at = {"0:3", "0:6"})
public final class KotlinCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    return SourceCompiler.KOTLIN.compile("Coroutines.kt", "CoroutinesKt", home, classPath);
  }
}
