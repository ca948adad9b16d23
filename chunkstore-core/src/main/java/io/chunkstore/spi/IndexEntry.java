package io.chunkstore.spi;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * A search index as the catalog lists it.
 *
 * @param name its full name
 * @param id which no other index has had
 * @param definition whatever its creator needs in order to open it again
 * @param folder where its files go; empty for a store in memory
 */
public record IndexEntry(
    String name, String id, Map<String, String> definition, Optional<Path> folder) {}
