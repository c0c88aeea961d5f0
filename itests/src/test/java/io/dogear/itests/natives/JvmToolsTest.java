package io.dogear.itests.natives;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.Location;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequestManager;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.consumer.RecordingFile;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(JobsExtension.class)
class JvmToolsTest {
  /** Records an event for each step, which is open across the step's MPI call. */
  public static final class Stepper {
    @Name("test.Step")
    static final class StepEvent extends Event {
      int step;
    }

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      try (PrintStream log = new PrintStream("log-" + MPI.COMM_WORLD.getRank(), UTF_8)) {
        for (int step = 0; step < 6; step++) {
          StepEvent event = new StepEvent();
          event.begin();
          MPI.COMM_WORLD.barrier();
          event.step = step;
          event.commit();
          log.print(step);
          System.out.print(step);
        }
      }
      MPI.Finalize();
    }
  }

  /** Runs {@link Stepper} as a plug-in. */
  public static final class StepperLoader extends ClassLoader {
    StepperLoader() {
      super(StepperLoader.class.getClassLoader());
    }

    public static void main(String[] args) throws Exception {
      StepperLoader loader = new StepperLoader();
      String name = StepperLoader.class.getName().replace("Loader", "");
      loader.define(name + "$StepEvent");
      loader.define(name).getMethod("main", String[].class).invoke(null, (Object) args);
    }

    private Class<?> define(String name) throws IOException {
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] file = in.readAllBytes();
        return defineClass(name, file, 0, file.length);
      }
    }
  }

  @Test
  void recordingsHoldEveryEventAcrossAStop(Jobs jobs) throws Exception {
    Job job = jobs.of(2, Stepper.class).with("-J-XX:StartFlightRecording=filename=run.jfr");
    job.run("--every", "never", "--at", "0:4:stop").expect(75);
    List<Integer> first = steps(job, "run.jfr");
    List<Integer> other = steps(job, "run-rank-1.jfr");
    assertThat(first).isNotEmpty();

    job.run("--every", "never").expect(0);
    assertThat(job.events("declined")).isEmpty();
    assertThat(steps(job, "run-until-checkpoint-1.jfr")).isEqualTo(first);
    assertThat(Stream.concat(first.stream(), steps(job, "run.jfr").stream()))
        .containsExactly(0, 1, 2, 3, 4, 5);
    assertThat(Stream.concat(other.stream(), steps(job, "run-rank-1.jfr").stream()))
        .containsExactly(0, 1, 2, 3, 4, 5);
    assertThat(job.home().resolve("log-1")).hasContent("012345");
  }

  private static List<Integer> steps(Job job, String file) throws IOException {
    return RecordingFile.readAllEvents(job.home().resolve(file)).stream()
        .filter(event -> event.getEventType().getName().equals("test.Step"))
        .map(event -> event.getInt("step"))
        .sorted()
        .toList();
  }

  @Test
  void aDebuggerFollowsTheJobThroughAKill(Jobs jobs) throws Exception {
    ListeningConnector connector =
        Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket"))
            .findAny()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("localAddress").setValue("127.0.0.1");
    arguments.get("port").setValue("0");
    arguments.get("timeout").setValue("60000");
    String port = connector.startListening(arguments).replaceFirst(".*:", "");
    String agent = "-J-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port;
    Job job = jobs.of(1, Stepper.class);
    try {
      Run run = job.start(agent, "--every", "never", "--at", "0:4:kill");
      List<Integer> hits = new ArrayList<>();
      for (int attempt = 0; attempt < 2; attempt++) {
        hits.add(countPrints(connector.accept(arguments), false));
      }
      run.awaitExit().expect(0);
      assertThat(hits.getFirst()).isGreaterThanOrEqualTo(2);
      assertThat(hits.getLast()).as("in the resumed frame").isEqualTo(4);

      for (Class<?> main : List.of(Stepper.class, StepperLoader.class)) {
        Run swapped = jobs.of(1, main).start(agent, "--every", "never", "--at", "0:4");
        countPrints(connector.accept(arguments), true);
        assertThat(swapped.awaitExit().expect(0).err())
            .containsPattern("declined.*-agentlib:jdwp has rewritten class .*Stepper");
      }
    } finally {
      connector.stopListening(arguments);
    }
    assertThat(job.output(0)).isEqualTo("012345");

    Result clash =
        jobs.of(2, Stepper.class)
            .run("-J-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:" + port);
    assertThat(clash.expect(2).err()).contains("{rank}");
  }

  /** Counts how often the JVM comes to a breakpoint on the line that prints, until the JVM ends. */
  private static int countPrints(VirtualMachine jvm, boolean swapsCode) throws Exception {
    EventRequestManager requests = jvm.eventRequestManager();
    ClassPrepareRequest loading = requests.createClassPrepareRequest();
    loading.addClassFilter(Stepper.class.getName());
    loading.enable();
    int hits = 0;
    try {
      while (true) {
        EventSet events = jvm.eventQueue().remove();
        for (Object event : events) {
          if (event instanceof ClassPrepareEvent prepared && swapsCode) {
            try (InputStream in = Stepper.class.getResourceAsStream("JvmToolsTest$Stepper.class")) {
              jvm.redefineClasses(Map.of(prepared.referenceType(), in.readAllBytes()));
            }
          } else if (event instanceof ClassPrepareEvent prepared) {
            List<Location> lines = prepared.referenceType().allLineLocations();
            int print = lines.stream().mapToInt(Location::lineNumber).max().orElseThrow() - 4;
            for (Location line : prepared.referenceType().locationsOfLine(print)) {
              requests.createBreakpointRequest(line).enable();
            }
          }
          hits += event instanceof BreakpointEvent ? 1 : 0;
        }
        events.resume();
      }
    } catch (VMDisconnectedException e) {
      return hits;
    }
  }

  @Test
  void anAgentThatRewritesTheProgramIsNamed(Jobs jobs) throws Exception {
    Job watched = jobs.of(1, Stepper.class);
    String agent = "-J-javaagent:" + agentJar(watched.home());
    watched.run(agent + "=none", "--every", "never", "--at", "0:4:kill").expect(0);
    assertThat(watched.events("resuming")).hasSize(1);
    assertThat(watched.output(0)).isEqualTo("012345");

    Job rewritten = jobs.of(1, Stepper.class);
    assertThat(rewritten.run(agent + "=Stepper", "--every", "never", "--at", "0:4").expect(0).err())
        .containsPattern("declined.*Java agent tracer.jar has rewritten class .*Stepper");
    assertThat(rewritten.output(0)).isEqualTo("<0><1><2><3><4><5>");
  }

  /** An agent that sends the calls of {@code System.out.print} to a class in its own jar. */
  private static Path agentJar(Path directory) throws IOException {
    Path source =
        Files.writeString(
            directory.resolve("Tracer.java"),
            """
            import java.lang.classfile.*;
            import java.lang.classfile.instruction.FieldInstruction;
            import java.lang.constant.ClassDesc;
            import java.lang.instrument.*;

            public class Tracer implements ClassFileTransformer {
              public static final java.io.PrintStream out = new Brackets();
              static String suffix;

              static class Brackets extends java.io.PrintStream {
                Brackets() { super(System.out); }
                @Override public void print(int value) { System.out.print("<" + value + ">"); }
              }

              public static void premain(String argument, Instrumentation jvm) {
                suffix = argument;
                jvm.addTransformer(new Tracer());
              }

              @Override
              public byte[] transform(
                  ClassLoader loader, String name, Class<?> old, java.security.ProtectionDomain domain, byte[] bytes) {
                return !name.endsWith(suffix) ? null : ClassFile.of().transformClass(
                    ClassFile.of().parse(bytes),
                    ClassTransform.transformingMethodBodies((code, element) -> {
                      if (element instanceof FieldInstruction field && field.name().equalsString("out")) {
                        code.getstatic(ClassDesc.of("Tracer"), "out", field.typeSymbol());
                      } else {
                        code.with(element);
                      }
                    }));
              }
            }
            """);
    Path classes = directory.resolve("agent");
    Path manifest = Files.writeString(directory.resolve("manifest"), "Premain-Class: Tracer\n");
    Path jar = directory.resolve("tracer.jar");
    tool("javac", "-proc:none", "-d", classes, source);
    tool("jar", "cfm", jar, manifest, "-C", classes, ".");
    return jar;
  }

  private static void tool(String name, Object... arguments) {
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
        .isZero();
  }
}
