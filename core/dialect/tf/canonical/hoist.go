package canonical

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// The elementwise ops that TensorFlow moves across a concat or an unpack, to run once and not once for each part.
var (
	hoistedUnary  = []string{"tf.Log1p", "tf.Neg"}
	hoistedBinary = []string{"tf.AddV2", "tf.Sub", "tf.Mul", "tf.RealDiv"}
	// neutralScalars let a part without the op join in.
	neutralScalars = map[string]int64{"tf.Sub": 0, "tf.Mul": 1, "tf.RealDiv": 1}
)

var hoistPatterns = []rewrite.Pattern{
	rewrite.On("concatenate before a unary op", concatBeforeUnary, "tf.ConcatV2"),
	rewrite.On("concatenate before a binary op", concatBeforeBinary, "tf.ConcatV2"),
	rewrite.On("unpack after a unary op", unpackAfterUnary, "tf.Unpack"),
}

func concatBeforeUnary(r *rewrite.Rewriter, concat *ir.Op) bool {
	parts, axis := concat.Inputs("values"), concat.Input("axis")
	first := concat.Input("values").Def()
	isOther := func(part *ir.Value) bool { return !part.Def().Is(first.Name()) }
	if !first.Is(hoistedUnary...) || slices.ContainsFunc(parts, isOther) {
		return r.Decline("the parts do not all come from one kind of unary op")
	}
	sources := ir.Map(parts, func(part *ir.Value) *ir.Value { return part.Def().Input("x") })
	joined := r.Value("tf.ConcatV2", append(sources, axis), resultType(concat), placement(concat)...)
	return replaceInPlace(r, concat, first.Name(), ir.Values(joined))
}

// concatBeforeBinary turns concat(x0 × s0, x1 × s1) into concat(x0, x1) × pack(s0, s1), for columns x and scalars s.
func concatBeforeBinary(r *rewrite.Rewriter, concat *ir.Op) bool {
	parts, axisValue := concat.Inputs("values"), concat.Input("axis")
	first, axis := concat.Input("values").Def(), opspec.Constant(axisValue)
	if !first.Is(hoistedBinary...) || axis.Len() != 1 || axis.IntAt(0) < 0 || !resultType(concat).HasRank() {
		return r.Decline("the first part does not come from a binary op, or the axis is not known")
	}
	isColumn := func(v *ir.Value) bool { return int64(v.Type().Rank()) == axis.IntAt(0)+1 && v.Type().Dim(-1) == 1 }
	column, others := 0, 0
	if !isColumn(first.Operand(0)) {
		column = 1
	}
	for _, part := range parts {
		def := part.Def()
		if !def.Is(first.Name()) && isColumn(part) {
			others++
		} else if !def.Is(first.Name()) || !isColumn(def.Operand(column)) || def.Operand(1-column).Type().Rank() != 0 {
			return r.Decline("the parts are not all columns that are combined with a scalar")
		}
	}
	neutral, hasNeutral := neutralScalars[first.Name()]
	canJoinIn := hasNeutral && resultType(concat).Elem() == ir.F32 && (column == 0 || first.Has(ir.Commutative))
	if others > 0 && (2*others >= len(parts) || !canJoinIn) {
		return r.Decline("%d of the parts do not come from %s", others, first.Name())
	}
	var columns, scalars []*ir.Value
	for _, part := range parts {
		if def := part.Def(); def.Is(first.Name()) {
			columns, scalars = append(columns, def.Operand(column)), append(scalars, def.Operand(1-column))
		} else {
			columns, scalars = append(columns, part), append(scalars, scalarConstant(r, ir.F32, neutral))
		}
	}
	operands := make([]*ir.Value, 2)
	for side := range operands {
		if side == column {
			along := scalarConstant(r, axisValue.Type().Elem(), axis.IntAt(0))
			operands[side] = r.Value("tf.ConcatV2", append(columns, along), resultType(concat), placement(concat)...)
		} else {
			attrs := append(placement(concat), ir.Named("axis", ir.Int64(0)))
			operands[side] = r.Value("tf.Pack", scalars, resultType(concat).WithShape(int64(len(parts))), attrs...)
		}
	}
	return replaceInPlace(r, concat, first.Name(), operands)
}

func unpackAfterUnary(r *rewrite.Rewriter, unpack *ir.Op) bool {
	users := unpack.Users()
	isOther := func(user *ir.Op) bool { return !user.Is(users[0].Name()) }
	if len(users) == 0 || !users[0].Is(hoistedUnary...) || slices.ContainsFunc(users, isOther) {
		return r.Decline("the parts do not all go to one kind of unary op")
	}
	whole := r.Value(users[0].Name(), unpack.Operands(), unpack.Input("value").Type(), placement(unpack)...)
	attrs := append(placement(unpack), ir.Named("axis", ir.Int64(unpack.Attr("axis").Int())))
	parts := r.Op("tf.Unpack", ir.Values(whole), unpack.ResultTypes(), attrs...)
	for _, user := range users {
		user.Replace(parts.Result(user.Input("x").Index()))
	}
	return r.Erase()
}
