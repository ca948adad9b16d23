/**
 * Lets a Spark cluster write the same tables as the embedded library: start at {@link
 * io.chunkstore.spark.SparkChunkTable}.
 */
@NullMarked
package io.chunkstore.spark;

import org.jspecify.annotations.NullMarked;
