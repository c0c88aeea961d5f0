package mpi;

import io.dogear.messaging.collective.construct.Constructions;

/** A communicator between two groups. Messages go to, and come from, ranks of the remote one. */
public final class Intercomm extends Comm {
  Intercomm() {}

  @Override
  public Intercomm dup() {
    return duplicate(OpenMpi.dup, new Intercomm(), null);
  }

  @Override
  public Intercomm iDup() {
    return startDuplicate(new Intercomm());
  }

  @Override
  public Intercomm dupWithInfo(Info info) {
    return duplicate(OpenMpi.dupWithInfo, new Intercomm(), Info.copyOf(info));
  }

  @Override
  public Intercomm clone() {
    return duplicate(OpenMpi.clone, new Intercomm(), null);
  }

  /** The number of ranks in the remote group. */
  public int getRemoteSize() {
    return communicator(OpenMpi.getRemoteSize).peers().size();
  }

  /** The number of ranks in the remote group. */
  public int Remote_size() {
    return communicator(MpiJava.Remote_size).peers().size();
  }

  /** The remote group. */
  public Group getRemoteGroup() {
    return new Group(communicator(OpenMpi.getRemoteGroup).peers());
  }

  /** The remote group. */
  public Group Remote_group() {
    return new Group(communicator(MpiJava.Remote_group).peers());
  }

  /** Makes one communicator of both groups, in which the group that passes true comes last. */
  public Intracomm merge(boolean high) {
    return Creation.create(OpenMpi.merge, this, new Intracomm(), merged(high));
  }

  /** Makes one communicator of both groups, in which the group that passes true comes last. */
  public Intracomm Merge(boolean high) {
    return Creation.create(MpiJava.Merge, this, new Intracomm(), merged(high));
  }

  private static Creation.Recipe merged(boolean high) {
    return (engine, parent) -> Constructions.merge(engine, parent, high);
  }
}
