package io.chunkstore.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.chunkstore.ChunkStore;
import io.chunkstore.Row;
import io.chunkstore.spark.testing.SparkOracle;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one writer leaves in the log folder must not trip the other. */
class StaleLogFilesTest {
  @TempDir Path folder;

  @Test
  void neitherHadoopsChecksumNorAStaleHintDoesHarm() throws IOException {
    String table = "delta.`" + folder.resolve("t") + "`";
    Path hint = folder.resolve("t/_delta_log/_last_checkpoint");
    try (ChunkStore store = ChunkStore.open(folder.resolve("warehouse"))) {
      store.sql("CREATE TABLE " + table + " (n INT) TBLPROPERTIES (delta.checkpointInterval = 2)");
      IntConsumer insert = n -> store.sql("INSERT INTO " + table + " VALUES (" + n + ")");
      IntStream.of(1, 2).forEach(insert);
      byte[] stale = Files.readAllBytes(hint);
      var hadoop = FileSystem.getLocal(new Configuration());
      var hadoopHint = new org.apache.hadoop.fs.Path(hint.toUri());
      try (OutputStream out = hadoop.create(hadoopHint, true)) {
        out.write(stale);
      }
      assertThat(hint.resolveSibling("._last_checkpoint.crc")).exists();

      IntStream.of(3, 4).forEach(insert);
      try (InputStream in = hadoop.open(hadoopHint)) {
        assertThat(new String(in.readAllBytes(), UTF_8)).contains("\"version\":4");
      }

      Files.write(hint, stale);
      // What a writer that was killed while it had the turn leaves.
      Path claim = Files.writeString(hint.resolveSibling(".chunkstore-turn-v1.tmp"), "writer");
      DeltaLog.clearCache();
      SparkOracle.sql("INSERT INTO " + table + " SELECT sum(n) FROM " + table);
      Files.delete(claim);
      assertThat(store.sql("SELECT sum(n) FROM " + table).collect()).containsExactly(Row.of(20L));
    }
  }
}
