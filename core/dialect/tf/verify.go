package tf

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
)

func init() {
	dialect.RegisterChecks("tf", checkOperandCount)
	dialect.RegisterChecks("tf.Const", dialect.Counts(dialect.Exactly(0), dialect.Exactly(1)), dialect.Needs(ir.NoAttr, "value"))
	dialect.RegisterChecks("tf.TPUPartitionedInputV2", dialect.Counts(dialect.AtLeast(1), dialect.Exactly(1)))
	dialect.RegisterChecks("tf.TPUAnnotateTensorsWithDynamicShape", func(_ *dialect.Verifier, op *ir.Op) error {
		return dialect.Exactly(op.NumOperands()).Check(op, "results", op.NumResults())
	})
	dialect.RegisterChecks("tf.If", calling(1, "then_branch", "else_branch"))
	dialect.RegisterChecks("tf.Case", calling(1, "branches"))
	dialect.RegisterChecks("tf.While", calling(0, "cond", "body"))
	for _, call := range []string{"tf.PartitionedCall", "tf.StatefulPartitionedCall", "tf.TPUPartitionedCall", "tf.LegacyCall"} {
		dialect.RegisterChecks(call, dialect.Calls("f"))
	}
	dialect.RegisterChecks("tf.IfRegion", dialect.Bodies(dialect.Exactly(2), "tf.Yield"), checkYields)
	dialect.RegisterChecks("tf.CaseRegion", dialect.Bodies(dialect.AtLeast(1), "tf.Yield"), checkYields)
	dialect.RegisterChecks("tf.WhileRegion", dialect.Bodies(dialect.Exactly(2), "tf.Yield"), checkWhileRegion)
}

func checkOperandCount(_ *dialect.Verifier, op *ir.Op) error {
	// The table leaves the column empty both for ops without operands and for those that it knows little of.
	operands := op.Def().Operands
	if len(operands) == 0 {
		return nil
	}
	count := dialect.Exactly(len(operands))
	for _, operand := range operands {
		if operand.Variadic {
			count = dialect.AtLeast(count.Least - 1)
		}
	}
	return count.Check(op, "operands", op.NumOperands())
}

// calling checks that the functions in some attributes take the op's operands, less the first few.
func calling(skipped int, attrs ...string) dialect.Check {
	exist := dialect.Calls(attrs...)
	return func(v *dialect.Verifier, op *ir.Op) error {
		if err := exist(v, op); err != nil {
			return err
		}
		for _, name := range attrs {
			for _, reference := range append([]*ir.Attr{op.Attr(name)}, op.Attr(name).Elems()...) {
				if reference.Kind() != ir.SymbolAttr {
					continue
				}
				if takes := len(v.Symbol(op, reference).Attr("function_type").Type().Inputs()); takes != op.NumOperands()-skipped {
					return op.Errorf("passes %d values to %s, which takes %d", op.NumOperands()-skipped, reference, takes)
				}
			}
		}
		return nil
	}
}

func checkYields(_ *dialect.Verifier, op *ir.Op) error {
	for i, region := range op.Regions() {
		if yielded := region.Entry().Last().NumOperands(); yielded != op.NumResults() {
			return op.Errorf("has %d results, but region #%d yields %d", op.NumResults(), i, yielded)
		}
	}
	return nil
}

func checkWhileRegion(_ *dialect.Verifier, op *ir.Op) error {
	cond, body, count := op.Region(0).Entry(), op.Region(1).Entry(), op.NumOperands()
	if len(cond.Args()) != count || len(body.Args()) != count || body.Last().NumOperands() != count || op.NumResults() != count {
		return op.Errorf("has %d operands, so it needs as many results, arguments in each region, and values from its body", count)
	}
	if cond.Last().NumOperands() == 0 {
		return op.Errorf("needs a value from its condition")
	}
	return nil
}
