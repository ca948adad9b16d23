package io.chunkstore.benchmarks.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The size and the removal of a folder, for JVMs that have no library to ask. */
public final class Folders {
  private static final long LARGE_BYTES = 1 << 19;

  private Folders() {}

  public static long size(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).mapToLong(path -> path.toFile().length()).sum();
    }
  }

  /**
   * Frees most of a folder's space. Small files stay, because ext4 is slow to create a file for a
   * minute after many have been deleted, which would punish an engine for a quick rehearsal.
   */
  public static void deleteLargeFiles(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path :
            paths
                .filter(each -> each.toFile().length() > LARGE_BYTES)
                .filter(Files::isRegularFile)
                .toList()) {
          Files.delete(path);
        }
      }
    }
  }

  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
