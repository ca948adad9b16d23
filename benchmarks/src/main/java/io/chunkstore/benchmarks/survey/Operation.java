package io.chunkstore.benchmarks.survey;

import java.util.function.Consumer;

/**
 * One thing that a user does to a table.
 *
 * @param prepare runs before the clock starts
 * @param sql the same as {@code fluent}; empty if there is no such statement
 */
record Operation(
    String title,
    Consumer<Fixture> prepare,
    Consumer<Fixture> fluent,
    String sql,
    boolean needsDisk) {
  static Operation timed(String title, Consumer<Fixture> fluent) {
    return timed(title, fluent, "");
  }

  static Operation timed(String title, Consumer<Fixture> fluent, String sql) {
    return new Operation(title, fixture -> {}, fluent, sql, false);
  }

  /** A statement that has no fluent form. */
  static Operation sqlOnly(String title, String sql) {
    return timed(title, fixture -> fixture.run(sql));
  }

  Operation after(Consumer<Fixture> preparation) {
    return new Operation(title, preparation, fluent, sql, needsDisk);
  }

  /** A store in memory writes no real file. */
  Operation onlyOnDisk() {
    return new Operation(title, prepare, fluent, sql, true);
  }
}
