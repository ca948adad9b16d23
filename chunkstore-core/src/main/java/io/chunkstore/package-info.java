/**
 * Text chunks in Delta Lake tables. Start at {@link io.chunkstore.ChunkStore}, which gives {@link
 * io.chunkstore.DataFrame frames} of rows, and at {@link io.chunkstore.ChunkTable}, which changes
 * and follows one table.
 *
 * <p>Nothing is null unless it is marked {@code @Nullable}. Every refusal is a {@link
 * io.chunkstore.ChunkStoreException}. Schemas are Delta Kernel's {@code StructType}.
 *
 * <p>{@link io.chunkstore.spi} is for those who build an index of their own. The packages below
 * {@code io.chunkstore.internal} are not API, and may change in any release.
 */
@NullMarked
package io.chunkstore;

import org.jspecify.annotations.NullMarked;
