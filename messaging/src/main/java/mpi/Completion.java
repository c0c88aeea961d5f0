package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every wait and test. A record stores only the method's name, which determines the form. */
final class Completion extends MpiCall {
  private enum Wanted {
    ONE,
    ALL,
    ANY,
    SOME
  }

  /** What each method waits for, whether it blocks, and whether it returns statuses. */
  enum Form {
    WAIT_FOR(OpenMpi.waitFor, Wanted.ONE, true, false),
    WAIT_STATUS(OpenMpi.waitStatus, Wanted.ONE, true, true),
    TEST(OpenMpi.test, Wanted.ONE, false, false),
    TEST_STATUS(OpenMpi.testStatus, Wanted.ONE, false, true),
    GET_STATUS(OpenMpi.getStatus, Wanted.ONE, false, true),
    WAIT_ALL(OpenMpi.waitAll, Wanted.ALL, true, false),
    WAIT_ALL_STATUS(OpenMpi.waitAllStatus, Wanted.ALL, true, true),
    TEST_ALL(OpenMpi.testAll, Wanted.ALL, false, false),
    TEST_ALL_STATUS(OpenMpi.testAllStatus, Wanted.ALL, false, true),
    WAIT_ANY(OpenMpi.waitAny, Wanted.ANY, true, false),
    WAIT_ANY_STATUS(OpenMpi.waitAnyStatus, Wanted.ANY, true, true),
    TEST_ANY(OpenMpi.testAny, Wanted.ANY, false, false),
    TEST_ANY_STATUS(OpenMpi.testAnyStatus, Wanted.ANY, false, true),
    WAIT_SOME(OpenMpi.waitSome, Wanted.SOME, true, false),
    WAIT_SOME_STATUS(OpenMpi.waitSomeStatus, Wanted.SOME, true, true),
    TEST_SOME(OpenMpi.testSome, Wanted.SOME, false, false),
    TEST_SOME_STATUS(OpenMpi.testSomeStatus, Wanted.SOME, false, true),
    MPJ_WAIT(MpiJava.Wait, Wanted.ONE, true, true),
    MPJ_TEST(MpiJava.Test, Wanted.ONE, false, true),
    MPJ_WAIT_ALL(MpiJava.Waitall, Wanted.ALL, true, true),
    MPJ_TEST_ALL(MpiJava.Testall, Wanted.ALL, false, true),
    MPJ_WAIT_ANY(MpiJava.Waitany, Wanted.ANY, true, true),
    MPJ_TEST_ANY(MpiJava.Testany, Wanted.ANY, false, true),
    MPJ_WAIT_SOME(MpiJava.Waitsome, Wanted.SOME, true, true),
    MPJ_TEST_SOME(MpiJava.Testsome, Wanted.SOME, false, true),
    RECEIVE_MATCHED(OpenMpi.mRecv, Wanted.ONE, true, true);

    @SuppressWarnings("ImmutableEnumChecker") // Only enums implement MpiMethod.
    private final MpiMethod method;

    private final Wanted wanted;
    private final boolean blocks;
    private final boolean givesStatus;

    Form(MpiMethod method, Wanted wanted, boolean blocks, boolean givesStatus) {
      this.method = method;
      this.wanted = wanted;
      this.blocks = blocks;
      this.givesStatus = givesStatus;
    }
  }

  private Form form;
  private @Nullable Request[] requests;

  /** No request before this one is pending. */
  private int settled;

  /** The first failure among the requests that this call completes. */
  private @Nullable MpiErrorException failure;

  Completion() {
    this(Form.WAIT_ALL);
  }

  Completion(Form form, @Nullable Request... requests) {
    begin(form.method, null);
    this.form = form;
    this.requests = requests;
  }

  static @Nullable Object await(Form form, @Nullable Request... requests) {
    return Session.await(new Completion(form, requests));
  }

  /** For the forms whose result is never null. */
  static Object result(Form form, @Nullable Request... requests) {
    return Objects.requireNonNull(await(form, requests));
  }

  @Override
  public boolean blocks() {
    return form.blocks;
  }

  @Override
  public boolean isDone(Engine engine) {
    return switch (form.wanted) {
      case ONE, ALL -> nonePending();
      case ANY, SOME -> nextReady(0) >= 0 || nonePending();
    };
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    boolean needsAll = form.wanted == Wanted.ONE || form.wanted == Wanted.ALL;
    return isDone(engine)
        ? CompletionOutlook.OPEN
        : pending()
            .map(request -> request.outlook(engine))
            .reduce(needsAll ? CompletionOutlook::and : CompletionOutlook::or)
            .orElse(CompletionOutlook.OPEN);
  }

  /** A wait for any one request needs only one to fail, and the program may cancel the others. */
  @Override
  public void giveUp(Engine engine) {
    CompletionOutlook worst =
        pending()
            .map(request -> request.outlook(engine))
            .reduce(CompletionOutlook.OPEN, CompletionOutlook::and);
    pending()
        .filter(request -> request.outlook(engine) == worst)
        .limit(form.wanted == Wanted.ALL ? requests.length : 1)
        .forEach(request -> request.giveUp(engine));
  }

  private Stream<Request> pending() {
    return Arrays.stream(requests).filter(Objects::nonNull).filter(Request::isPending);
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    return pending().flatMap(request -> request.awaitedPeers().stream()).toList();
  }

  @Override
  public @Nullable Object finish() {
    Object result =
        switch (form.wanted) {
          case ONE -> nonePending() ? one() : notYet();
          case ALL -> nonePending() ? all() : notYet();
          case ANY -> any();
          case SOME -> some();
        };
    if (failure != null) {
      throw raise(failure);
    }
    return result;
  }

  private @Nullable Object notYet() {
    return form.givesStatus ? null : false;
  }

  private Object one() {
    return form.givesStatus ? status(0) : completeAll();
  }

  private Object all() {
    if (!form.givesStatus) {
      return completeAll();
    }
    Status[] statuses = new Status[requests.length];
    for (int i = 0; i < statuses.length; i++) {
      statuses[i] = status(i);
    }
    return statuses;
  }

  private boolean completeAll() {
    for (int i = 0; i < requests.length; i++) {
      complete(i);
    }
    return true;
  }

  private @Nullable Object any() {
    int index = nextReady(0);
    if (index >= 0) {
      return form.givesStatus ? indexedStatus(index) : (Object) complete(index);
    }
    if (!form.givesStatus) {
      return MPI.UNDEFINED;
    }
    // MPJ Express's programs loop until Testany gives null.
    return nonePending() && form != Form.MPJ_TEST_ANY ? Status.empty() : null;
  }

  private @Nullable Object some() {
    int count = 0;
    int[] indices = new int[requests.length];
    for (int i = nextReady(0); i >= 0; i = nextReady(i + 1)) {
      indices[count++] = i;
    }
    if (count == 0 && nonePending() && form != Form.MPJ_TEST_SOME) {
      return null;
    }
    Status[] statuses = new Status[count];
    for (int i = 0; i < count; i++) {
      statuses[i] = indexedStatus(indices[i]);
    }
    return form.givesStatus ? statuses : Arrays.copyOf(indices, count);
  }

  private boolean nonePending() {
    for (; settled < requests.length; settled++) {
      Request request = requests[settled];
      if (request != null && request.isPending()) {
        return false;
      }
    }
    return true;
  }

  private int nextReady(int from) {
    for (int i = from; i < requests.length; i++) {
      Request request = requests[i];
      if (request != null && request.isReady()) {
        return i;
      }
    }
    return -1;
  }

  private Status indexedStatus(int index) {
    Status status = status(index);
    status.index = index;
    return status;
  }

  private Status status(int index) {
    Request request = requests[index];
    Status status = request == null ? Status.empty() : request.status(method());
    if (form != Form.GET_STATUS) {
      complete(index);
    }
    return status;
  }

  private int complete(int index) {
    Request request = requests[index];
    if (request != null) {
      MpiErrorException outcome = request.complete();
      if (outcome != null && failure == null) {
        failure = outcome;
        begin(form.method, request.comm());
      }
    }
    return index;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    Records.writeAll(out, Arrays.asList(requests), "request");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    form =
        Arrays.stream(Form.values())
            .filter(candidate -> candidate.method.equals(method()))
            .findFirst()
            .orElseThrow(() -> in.malformed(method() + " is not a wait or a test"));
    requests = new Request[in.readCount()];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = in.readNullable(Request.class);
    }
  }
}
