package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** The part of a {@link File} that one rank sees, as {@link File#setView} describes it. */
public final class FileView {
  private long displacement;
  private Datatype etype;
  private Datatype fileType;
  private String representation;

  FileView() {
    this(0, MPI.BYTE, MPI.BYTE, "native");
  }

  /** A description of a view. It changes no file. */
  public FileView(long disp, Datatype etype, Datatype fileType, String datarep) {
    this.displacement = disp;
    this.etype = etype;
    this.fileType = fileType;
    this.representation = datarep;
  }

  /** Where in the file the view begins, in bytes. */
  public long getDisp() {
    return displacement;
  }

  /** The elementary type, which is the unit of offsets. */
  public Datatype getEType() {
    return etype;
  }

  /** The type whose copies, one extent apart, mark the bytes that the rank sees. */
  public Datatype getFileType() {
    return fileType;
  }

  /** The name of the data representation. */
  public String getDataRep() {
    return representation;
  }

  void saveRecord(RecordWriter out) {
    out.writeLong(displacement);
    out.writeReference(etype, "elementary type");
    out.writeReference(fileType, "file type");
    out.writeReference(representation, "data representation");
  }

  @SuppressWarnings("NullAway") // A program may have passed null to the constructor.
  void loadRecord(RecordReader in) {
    displacement = in.readLong();
    etype = in.readNullable(Datatype.class);
    fileType = in.readNullable(Datatype.class);
    representation = in.readNullable(String.class);
  }
}
