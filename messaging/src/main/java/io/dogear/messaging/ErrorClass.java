package io.dogear.messaging;

/** The error classes that Dogear raises, with Open MPI's numbers, which become exit codes. */
public enum ErrorClass {
  BUFFER(1),
  COUNT(2),
  TYPE(3),
  TAG(4),
  COMM(5),
  RANK(6),
  REQUEST(7),
  ROOT(8),
  GROUP(9),
  OP(10),
  TOPOLOGY(11),
  DIMS(12),
  ARG(13),
  UNKNOWN(14),
  TRUNCATE(15),
  OTHER(16),
  INTERN(17),
  IN_STATUS(18),
  PENDING(19),
  ACCESS(20),
  AMODE(21),
  ASSERT(22),
  BAD_FILE(23),
  BASE(24),
  DISP(26),
  FILE_EXISTS(28),
  FILE(30),
  INFO_KEY(31),
  INFO_NOKEY(32),
  INFO_VALUE(33),
  INFO(34),
  IO(35),
  KEYVAL(36),
  LOCKTYPE(37),
  NO_MEM(39),
  NOT_SAME(40),
  NO_SPACE(41),
  NO_SUCH_FILE(42),
  PORT(43),
  QUOTA(44),
  READ_ONLY(45),
  RMA_SYNC(47),
  SIZE(49),
  UNSUPPORTED_DATAREP(51),
  UNSUPPORTED_OPERATION(52),
  WIN(53),
  RMA_RANGE(68),
  RMA_ATTACH(69),
  RMA_FLAVOR(70);

  private final int code;

  ErrorClass(int code) {
    this.code = code;
  }

  /** The value of this class's {@code MPI.ERR_} constant. */
  public int code() {
    return code;
  }

  /** The class with this code, or {@link #UNKNOWN}. */
  public static ErrorClass of(int code) {
    for (ErrorClass candidate : values()) {
      if (candidate.code == code) {
        return candidate;
      }
    }
    return UNKNOWN;
  }
}
