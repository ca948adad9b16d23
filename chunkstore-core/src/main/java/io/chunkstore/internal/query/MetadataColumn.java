package io.chunkstore.internal.query;

import io.chunkstore.internal.ast.Expr;
import io.chunkstore.internal.ast.Exprs;
import io.chunkstore.internal.data.BatchStream;
import io.chunkstore.internal.expr.Expression;
import io.chunkstore.internal.expr.Scope;
import io.chunkstore.internal.types.Names;
import io.delta.kernel.types.FieldMetadata;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The column {@code _metadata}, which a table has only for the expressions that name it. */
public final class MetadataColumn {
  public static final String NAME = "_metadata";
  private static final String MARK = "__metadata_col";

  private MetadataColumn() {}

  public static StructField of(StructType fields) {
    return new StructField(
        NAME, fields, false, FieldMetadata.builder().putBoolean(MARK, true).build());
  }

  /** Tells the column, which {@code *} leaves out, from a stored one of the same name. */
  static boolean is(StructField field) {
    return field.getMetadata().contains(MARK);
  }

  /** The input with the column at its end, if it can have one and an expression asks for it. */
  static Planned addIfNamed(Planned input, Stream<Expr> expressions) {
    Relation wide = input.relation().withMetadataColumn();
    if (wide == null
        || Names.indexOf(input.relation().schema(), NAME) >= 0
        || expressions.noneMatch(MetadataColumn::isNamedIn)) {
      return input;
    }
    int position = input.scope().width();
    StructType added = new StructType(List.of(wide.schema().at(position)));
    return new Planned(
        wide, input.scope().concat(Scope.of(input.scope().qualifier(position - 1), added)));
  }

  /** Applies a filter that may name the column, and leaves the input's columns as they were. */
  static Planned filtering(Planned input, Expr condition, UnaryOperator<Planned> filter) {
    Planned wide = addIfNamed(input, Stream.of(condition));
    return wide.scope().width() == input.scope().width()
        ? filter.apply(input)
        : input.with(new Hidden(filter.apply(wide).relation(), input.relation().schema()));
  }

  private static boolean isNamedIn(Expr expr) {
    return Exprs.contains(expr, MetadataColumn::isNamedBy);
  }

  private static boolean isNamedBy(Expr expr) {
    List<String> parts =
        expr instanceof Expr.Name name
            ? name.parts()
            : expr instanceof Expr.Star star ? star.prefix() : List.of();
    return parts.stream().anyMatch(NAME::equalsIgnoreCase);
  }

  private record Hidden(Relation wide, StructType schema) implements Relation {
    @Override
    public BatchStream open(BitSet columns) {
      return wide.open(columns).map(batch -> batch.columnRange(0, schema.length()));
    }

    @Override
    public Relation filter(Expression condition) {
      return new Hidden(wide.filter(condition), schema);
    }

    @Override
    public Relation withMetadataColumn() {
      return wide;
    }
  }
}
