package io.dogear.image.jdk.io;

import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.util.List;

/** The adapters for the objects behind which a file is open. */
public final class IoAdapters {
  private IoAdapters() {}

  /** The adapters for one checkpoint or restore. */
  public static List<Adapter> of(ProgramFiles files) {
    return List.of(
        new DescriptorAdapter(files),
        new StreamAdapter(),
        new ChannelAdapter(files, false),
        new ChannelAdapter(files, true),
        new LockAdapter(),
        new MappingAdapter(files),
        new Format1MappingAdapter(files));
  }
}
