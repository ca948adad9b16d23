package io.chunkstore.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.chunkstore.ChunkStore;
import io.chunkstore.ChunkTable;
import io.chunkstore.Row;
import io.chunkstore.spark.testing.SparkOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark reads the files that chunkstore writes, and the other way round. */
class FilesWithSparkTest {
  private static final String SCHEMA =
      "n INT, text STRING, price DECIMAL(10,2), day DATE, seen TIMESTAMP";
  private static final String ROWS =
      """
      SELECT n, text, CAST(n * 1.25 AS DECIMAL(10,2)) AS price, DATE'2024-03-05' AS day,
        TIMESTAMP'2024-03-05 10:20:30.123' AS seen
      FROM VALUES (1, 'say "é",\\nand \\\\ more'), (2, NULL), (3, '- 007') AS v(n, text)
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json", "parquet"})
  void eachReadsWhatTheOtherWrites(String format) {
    String ours = folder.resolve("ours").toString();
    String theirs = folder.resolve("theirs").toString();
    boolean csv = format.equals("csv");
    List<Row> expected = SparkOracle.sql(ROWS);
    try (ChunkStore store = ChunkStore.open(folder.resolve("warehouse"))) {
      store.sql(ROWS).write().format(format).partitionBy("n").save(ours);
      Dataset<org.apache.spark.sql.Row> read =
          SparkOracle.spark()
              .read()
              .format(format)
              .schema(SCHEMA)
              .options(csv ? Map.of("escape", "\"", "multiLine", "true") : Map.<String, String>of())
              .load(ours);
      assertThat(SparkOracle.rows(read.select("n", "text", "price", "day", "seen")))
          .containsExactlyInAnyOrderElementsOf(expected);

      SparkOracle.spark().sql(ROWS).write().format(format).partitionBy("n").save(theirs);
      assertThat(
              store
                  .read()
                  .format(format)
                  .schema(SCHEMA)
                  .options(csv ? Map.of("escape", "\\") : Map.of())
                  .load(theirs)
                  .collect())
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void sparkWritesToATableThatHasLoadedFilesAndTheRecordStays() throws IOException {
    Path file = Files.writeString(folder.resolve("a.csv"), "n\n1\nx\n");
    try (ChunkStore store = ChunkStore.open(folder.resolve("warehouse"))) {
      store.sql("CREATE TABLE t (n INT) TBLPROPERTIES ('delta.checkpointInterval' = '2')");
      ChunkTable table = ChunkTable.forName(store, "t");
      table
          .copyInto(file.toString())
          .fileFormat("csv")
          .copyOption("deadLetterTable", "bad")
          .execute();
      SparkOracle.sql("INSERT INTO delta.`" + table.location() + "` VALUES (2)");
      assertThat(SparkOracle.sql("SELECT n FROM delta.`" + table.location() + "`"))
          .containsExactlyInAnyOrder(Row.of(1), Row.of(2));
      assertThat(Path.of(table.location(), "_delta_log", "00000000000000000002.checkpoint.parquet"))
          .exists();
    }
    try (ChunkStore store = ChunkStore.open(folder.resolve("warehouse"))) {
      assertThat(
              ChunkTable.forName(store, "t")
                  .copyInto(file.toString())
                  .fileFormat("csv")
                  .execute()
                  .skippedFiles())
          .isEqualTo(1);
    }
  }
}
