package mpi;

import io.dogear.messaging.collective.construct.Constructions;

/** A communicator between two groups. Messages go to, and come from, ranks of the remote one. */
public final class Intercomm extends Comm {
  Intercomm() {}

  @Override
  public Intercomm dup() {
    return duplicate("dup", new Intercomm(), null);
  }

  @Override
  public Intercomm iDup() {
    return startDuplicate(new Intercomm());
  }

  @Override
  public Intercomm dupWithInfo(Info info) {
    return duplicate("dupWithInfo", new Intercomm(), Info.copyOf(info));
  }

  @Override
  public Intercomm clone() {
    return duplicate("clone", new Intercomm(), null);
  }

  /** The number of ranks in the remote group. */
  public int getRemoteSize() {
    return communicator("getRemoteSize").peers().size();
  }

  /** The same, in mpiJava's dialect. */
  public int Remote_size() {
    return communicator("Remote_size").peers().size();
  }

  /** The remote group. */
  public Group getRemoteGroup() {
    return new Group(communicator("getRemoteGroup").peers());
  }

  /** The same, in mpiJava's dialect. */
  public Group Remote_group() {
    return new Group(communicator("Remote_group").peers());
  }

  /** One communicator of both groups, in which the one that says {@code high} comes last. */
  public Intracomm merge(boolean high) {
    return Creation.create(
        "merge",
        this,
        new Intracomm(),
        (engine, parent) -> Constructions.merge(engine, parent, high));
  }

  /** The same, in mpiJava's dialect. */
  public Intracomm Merge(boolean high) {
    return Creation.create(
        "Merge",
        this,
        new Intracomm(),
        (engine, parent) -> Constructions.merge(engine, parent, high));
  }
}
