package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.LibraryCase;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.tools.ExecFileLoader;

@Library(
    name = "JaCoCo's agent",
    jars = {"org.jacoco.core", "asm(-tree|-commons)?"},
    use = "The coverage of a method that is on the stack, which must be complete at the end")
public final class JacocoCase implements CaseProgram {
  /** Each branch runs in only one of the JVMs. */
  public static final class Covered {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      for (int step = 0; step < 6; step++) {
        switch (step) {
          case 0 -> System.out.println("first");
          case 2 -> System.out.println("middle");
          case 5 -> System.out.println("last");
          default -> System.out.println(step);
        }
        MPI.COMM_WORLD.barrier();
      }
      System.out.println("missed branches: " + missedBranches());
      MPI.Finalize();
    }

    /** Asks the agent, as a report would ask its file. */
    private static int missedBranches() throws Exception {
      Object agent =
          ClassLoader.getSystemClassLoader()
              .loadClass("org.jacoco.agent.rt.RT")
              .getMethod("getAgent")
              .invoke(null);
      byte[] data =
          (byte[])
              agent.getClass().getMethod("getExecutionData", boolean.class).invoke(agent, false);
      ExecFileLoader loader = new ExecFileLoader();
      loader.load(new ByteArrayInputStream(data));
      CoverageBuilder coverage = new CoverageBuilder();
      try (InputStream in = Covered.class.getResourceAsStream("JacocoCase$Covered.class")) {
        new Analyzer(loader.getExecutionDataStore(), coverage).analyzeClass(in, "Covered");
      }
      IClassCoverage covered = coverage.getClasses().iterator().next();
      if (covered.getBranchCounter().getCoveredCount() == 0) {
        throw new AssertionError("JaCoCo has not seen the class as it is in its file");
      }
      return covered.getBranchCounter().getMissedCount();
    }
  }

  @Override
  public List<String> prepare(Path home, String classPath) {
    Path agent = LibraryCase.jars("org.jacoco.agent").getFirst();
    return List.of(
        "-J-javaagent:" + agent + "=output=none,includes=*Case*",
        "-cp",
        classPath,
        Covered.class.getName());
  }
}
