package io.dogear.messaging.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A barrier in a collective call on a file, at which the ranks compare their arguments and learn a
 * few numbers from each other. It fails with one and the same error on all ranks if any rank has
 * had a fault, or if the ranks disagree.
 *
 * <p>Each rank's row holds the call, its fault's error class and the length of the fault's text,
 * the two arguments that must be equal, and then the numbers. The lowest rank with a fault
 * broadcasts the text afterwards.
 */
final class FileAgreement extends CompositeOperation {
  private static final int CALL = 0;
  private static final int ERROR_CLASS = 1;
  private static final int TEXT_BYTES = 2;
  private static final int ARGUMENTS = 3;
  private static final int NUMBERS = 5;
  private static final int ROW = 13;

  private @Nullable Communicator comm;
  private Collective exchange = new Collective();
  private long[] rows = {};

  /** This rank's fault, and then that of {@link #culprit}. */
  private byte[] text = {};

  /** The rank whose text is being broadcast, or -1. */
  private int culprit = -1;

  /** Starts an agreement. There are at most two arguments and eight numbers. */
  static FileAgreement start(
      Engine engine,
      Communicator comm,
      FileCollective call,
      @Nullable MpiErrorException fault,
      long[] arguments,
      long[] numbers) {
    FileAgreement agreement = new FileAgreement();
    long[] row = new long[ROW];
    row[CALL] = call.code;
    if (fault != null) {
      agreement.text = Objects.toString(fault.getMessage()).getBytes(UTF_8);
      row[ERROR_CLASS] = fault.errorClass().code();
      row[TEXT_BYTES] = agreement.text.length;
    }
    System.arraycopy(arguments, 0, row, ARGUMENTS, arguments.length);
    System.arraycopy(numbers, 0, row, NUMBERS, numbers.length);
    agreement.comm = comm;
    agreement.rows = new long[ROW * comm.size()];
    agreement.exchange.send().set(row, 0, ROW, TypeMap.of(Primitive.LONG));
    agreement.exchange.receive().set(agreement.rows, 0, ROW, TypeMap.of(Primitive.LONG));
    agreement.exchange.start(engine, comm, CollectiveKind.ALLGATHER, 0, null);
    engine.start(agreement);
    return agreement;
  }

  int ranks() {
    return rows.length / ROW;
  }

  /** One of the numbers that a rank gave. */
  long number(int rank, int index) {
    return cell(rank, NUMBERS + index);
  }

  private long cell(int rank, int column) {
    return rows[rank * ROW + column];
  }

  @Override
  protected boolean advance(Engine engine) {
    if (!exchange.isComplete()) {
      return false;
    }
    MpiErrorException failure = exchange.failure();
    if (failure != null) {
      fail(failure);
    } else if (culprit >= 0) {
      fail(faultOfCulprit());
    } else {
      judge(engine);
    }
    return true;
  }

  private void judge(Engine engine) {
    int other = firstDiffering(CALL);
    if (other >= 0) {
      disagree(
          "rank 0 %s, but rank %d %s; all ranks must make the same collective calls on a file, in the same order"
              .formatted(call(0).action, other, call(other).action));
      return;
    }
    culprit = cell(0, ERROR_CLASS) != 0 ? 0 : firstDiffering(ERROR_CLASS);
    if (culprit >= 0) {
      Communicator all = requireNonNull(comm);
      text = culprit == all.rank() ? text : new byte[(int) cell(culprit, TEXT_BYTES)];
      exchange.receive().set(text, 0, text.length, TypeMap.of(Primitive.BYTE));
      exchange.start(engine, all, CollectiveKind.BROADCAST, culprit, null);
      return;
    }
    for (int column = ARGUMENTS; column < NUMBERS; column++) {
      other = firstDiffering(column);
      if (other >= 0) {
        disagree(
            call(0).difference(column - ARGUMENTS, cell(0, column), other, cell(other, column)));
        return;
      }
    }
    complete();
  }

  private FileCollective call(int rank) {
    return FileCollective.of(cell(rank, CALL));
  }

  private int firstDiffering(int column) {
    for (int rank = 1; rank < ranks(); rank++) {
      if (cell(rank, column) != cell(0, column)) {
        return rank;
      }
    }
    return -1;
  }

  private void disagree(String how) {
    fail(new MpiErrorException(ErrorClass.NOT_SAME, how));
  }

  private MpiErrorException faultOfCulprit() {
    boolean everywhere = IntStream.range(0, ranks()).allMatch(rank -> cell(rank, ERROR_CLASS) != 0);
    String where = everywhere ? "" : " (found by rank " + culprit + " of the file's ranks)";
    return new MpiErrorException(
        ErrorClass.of((int) cell(culprit, ERROR_CLASS)), new String(text, UTF_8) + where);
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return exchange.awaitedPeers(worldRanks);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(comm, "communicator");
    out.writeReference(exchange, "collective");
    out.writeReference(rows, "arguments of all ranks");
    out.writeReference(text, "error");
    out.writeInt(culprit);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    comm = in.read(Communicator.class);
    exchange = in.read(Collective.class);
    rows = in.read(long[].class);
    text = in.read(byte[].class);
    culprit = in.readInt();
  }
}
