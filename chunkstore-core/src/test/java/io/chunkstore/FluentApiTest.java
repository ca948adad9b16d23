package io.chunkstore;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the builders and frames have in common, and the corners in which they follow Spark. */
class FluentApiTest extends StoreTest {
  private final DataFrame rows = frame("id INT, zone STRING", Row.of(1, "n"), Row.of(2, "s"));

  @Test
  void dropIgnoresNamesThatAreMissingOrRepeatedAndExceptDoesNot() {
    assertThat(rows.drop("ZONE", "zone", "absent").columns()).containsExactly("id");
    assertThat(rows.alias("r").drop("absent").where("r.id = 2").collect())
        .containsExactly(Row.of(2, "s"));

    rows.writeTo("t").create();
    assertThat(store.readStream().table("t").drop("id", "absent").schema().fieldNames())
        .containsExactly("zone");
    assertRefused(
        "UNRESOLVED_COLUMN.WITH_SUGGESTION", () -> store.sql("SELECT * EXCEPT (absent) FROM t"));
  }

  @Test
  void aViewHidesATableFromTheReaderAsFromSql() {
    rows.writeTo("t").create();
    rows.where("id = 1").createOrReplaceTempView("t");

    assertThat(store.read().table("T").collect()).containsExactly(Row.of(1, "n"));
    assertThat(store.read().table("default.t").count()).isEqualTo(2);
    assertThat(
            assertRefused(
                "UNSUPPORTED_FEATURE",
                () -> store.read().option("versionAsOf", 0).table("t").show()))
        .hasMessageContaining("temporary view");
  }

  @Test
  void aNullPropertyOrOptionIsRefusedByName() {
    ChunkTable table = rows.writeTo("t").create();

    for (Runnable write :
        new Runnable[] {
          () -> rows.writeTo("u").tableProperty("team", null).create(),
          () -> table.cloneTo("u").tableProperty("team", null).create(),
          () -> table.alter().setProperty("team", null).execute(),
          () -> rows.write().option("team", null).saveAsTable("u")
        }) {
      assertThat(assertRefused("INVALID_PARAMETER_VALUE", write)).hasMessageContaining("team");
    }
    assertThat(store.catalog().listTables()).containsExactly("workspace.default.t");
  }

  @Test
  void everyWriteTakesAMapOfOptions() {
    Map<String, Object> batch = Map.of("txnAppId", "nightly", "txnVersion", 1);
    DataFrame chunk = chunks(chunk("a1", "Text."));
    ChunkTable table = chunkTable();

    assertThat(chunk.writeTo("chunks").options(batch).append().committed()).isTrue();
    assertThat(
            chunk.writeTo("chunks").options(batch).merge().whenMatchedDelete().execute().skipped())
        .isTrue();
    assertThat(
            table
                .ingest(List.of(SourceDocument.of("b.md", "More.")))
                .options(batch)
                .execute()
                .skipped())
        .isTrue();

    AutoCdcFlow flow =
        store.createAutoCdcFlow("t").source(rows).keys("zone").sequenceBy("id").options(batch);
    assertThat(flow.execute().committed()).isTrue();
    assertThat(flow.execute().skipped()).isTrue();
  }

  @Test
  void aWritersMergeTakesNamedParameters() {
    ChunkTable table = rows.writeTo("t").create();

    rows.writeTo("t")
        .merge("t.id = s.id AND t.zone = :zone", Map.of("zone", "n"))
        .whenMatchedDelete()
        .execute();

    assertThat(table.toDF().collect()).containsExactly(Row.of(2, "s"));
  }

  @Test
  void aWriteOfFilesTellsOfNoVersion(@TempDir Path folder) {
    try (ChunkStore onDisk = ChunkStore.open(folder.resolve("warehouse"))) {
      DataFrameWriter writer = onDisk.sql("SELECT * FROM range(2)").write().mode("ignore");
      String export = folder.resolve("export").toString();

      assertThat(writer.json(export)).hasToString("2 rows written to files");
      assertThat(writer.json(export)).hasToString("no files written");
    }
  }
}
