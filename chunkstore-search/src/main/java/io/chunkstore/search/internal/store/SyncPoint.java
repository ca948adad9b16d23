package io.chunkstore.search.internal.store;

import static java.util.Objects.requireNonNull;

import io.chunkstore.search.internal.vector.Center;
import io.chunkstore.search.internal.vector.Vectors;
import io.chunkstore.spi.Schemas;
import io.delta.kernel.types.StructType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What an index equals. It is the user data of a Lucene commit, and so changes atomically with the
 * rows.
 */
public record SyncPoint(
    String cursor,
    long version,
    StructType schema,
    Center center,
    Optional<String> reconciliation) {
  private static final String FORMAT = "1";

  static SyncPoint decode(String index, Map<String, String> data) {
    if (!FORMAT.equals(data.get("format"))) {
      throw IndexErrors.newerFormat(index, data.get("format"));
    }
    Function<String, String> field = name -> requireNonNull(data.get(name), name);
    return new SyncPoint(
        field.apply("cursor"),
        Long.parseLong(field.apply("version")),
        Schemas.fromJson(field.apply("schema")),
        new Center(
            Vectors.fromText(field.apply("center")),
            Integer.parseInt(field.apply("centerSamples"))),
        Optional.ofNullable(data.get("reconciliation")));
  }

  public Map<String, String> encode() {
    Map<String, String> data = new HashMap<>();
    data.put("format", FORMAT);
    data.put("cursor", cursor);
    data.put("version", Long.toString(version));
    data.put("schema", Schemas.toJson(schema));
    data.put("center", Vectors.toText(center.mean()));
    data.put("centerSamples", Integer.toString(center.samples()));
    reconciliation.ifPresent(reason -> data.put("reconciliation", reason));
    return data;
  }
}
