package canonical

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// upgrade says how an old op is spelled with its successor.
type upgrade struct {
	from, to string
	// unless, if set, returns why the op must stay, or "".
	unless func(op *ir.Op) string
	// operands, if set, builds those of the successor.
	operands func(r *rewrite.Rewriter, op *ir.Op) []*ir.Value
	// defaults are attributes that the successor gets unless the old op has them.
	defaults []ir.NamedAttr
}

var (
	alignRightLeft = []ir.NamedAttr{ir.Named("align", ir.String("RIGHT_LEFT"))}
	no             = ir.Bool(false)
)

var upgrades = []upgrade{
	{from: "tf.Add", to: "tf.AddV2", unless: joinsStrings},
	{from: "tf.BatchMatMul", to: "tf.BatchMatMulV2", unless: mayDifferInBatches, defaults: []ir.NamedAttr{
		ir.Named("adj_x", no), ir.Named("adj_y", no), ir.Named("grad_x", no), ir.Named("grad_y", no),
	}},
	{from: "tf.BiasAddV1", to: "tf.BiasAdd", defaults: []ir.NamedAttr{ir.Named("data_format", ir.String("NHWC"))}},
	{from: "tf.Concat", to: "tf.ConcatV2", operands: withAxisLast},
	{from: "tf.Gather", to: "tf.GatherV2", operands: withIndexes(0), defaults: []ir.NamedAttr{
		ir.Named("batch_dims", ir.Int64(0)),
	}},
	{from: "tf.MatrixSetDiag", to: "tf.MatrixSetDiagV3", operands: withIndexes(0), defaults: alignRightLeft},
	{from: "tf.MatrixSetDiagV2", to: "tf.MatrixSetDiagV3", defaults: []ir.NamedAttr{
		ir.Named("align", ir.String("LEFT_LEFT")),
	}},
	{from: "tf.MatrixDiag", to: "tf.MatrixDiagV3", unless: lacksZero, operands: withPadding, defaults: alignRightLeft},
	{from: "tf.BatchToSpace", to: "tf.BatchToSpaceND", unless: lacksRanks, operands: withBlockShape},
	{from: "tf.Variable", to: "tf.VariableV2", defaults: []ir.NamedAttr{
		ir.Named("container", ir.String("")), ir.Named("shared_name", ir.String("")),
	}},
	{from: "tf.QuantizeAndDequantizeV2", to: "tf.QuantizeAndDequantizeV4", defaults: []ir.NamedAttr{
		ir.Named("axis", ir.Int64(-1)), ir.Named("narrow_range", no), ir.Named("num_bits", ir.Int64(8)),
		ir.Named("range_given", no), ir.Named("round_mode", ir.String("HALF_TO_EVEN")),
		ir.Named("signed_input", ir.Bool(true)),
	}},
	{from: "tf.XlaConv", to: "tf.XlaConvV2", defaults: []ir.NamedAttr{ir.Named("batch_group_count", ir.Int64(1))}},
	{from: "tf.XlaReduce", to: "tf.XlaVariadicReduceV2"},
	{from: "tf.XlaVariadicReduce", to: "tf.XlaVariadicReduceV2"},
}

func (u upgrade) pattern() rewrite.Pattern {
	return rewrite.On("upgrade to "+u.to, u.apply, u.from).WithBenefit(-1)
}

var upgradePatterns = []rewrite.Pattern{
	rewrite.On("upgrade to tf.FusedBatchNormV3", func(r *rewrite.Rewriter, op *ir.Op) bool {
		return replaceWithOneMoreResult(r, op, "tf.FusedBatchNormV3", ir.Unranked(ir.F32), op.Attrs())
	}, "tf.FusedBatchNorm"),
	rewrite.On("upgrade to tf.NonMaxSuppressionV4", func(r *rewrite.Rewriter, op *ir.Op) bool {
		attrs := append(placement(op), ir.Named("pad_to_max_output_size", no))
		return replaceWithOneMoreResult(r, op, "tf.NonMaxSuppressionV4", ir.Tensor(resultType(op).Elem()), attrs)
	}, "tf.NonMaxSuppressionV3"),
	rewrite.On("upgrade a table lookup", upgradeTableUser, slices.Sorted(maps.Keys(tableUpgrades))...),
}

func reasonIf(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func joinsStrings(op *ir.Op) string {
	return reasonIf(resultType(op).Elem() == tf.String, "it joins strings")
}

func mayDifferInBatches(op *ir.Op) string {
	isStatic := op.Input("x").Type().IsStatic() && op.Input("y").Type().IsStatic()
	return reasonIf(!isStatic, "the successor would broadcast batches that differ")
}

func lacksZero(op *ir.Op) string {
	return reasonIf(!resultType(op).Elem().Part().HasValues(), "its elements have no zero")
}

func lacksRanks(op *ir.Op) string {
	hasRanks := op.Input("input").Type().Rank() == 4 && op.Input("crops").Type().Rank() == 2
	return reasonIf(!hasRanks, "the ranks of its operands are not known")
}

func withAxisLast(_ *rewrite.Rewriter, op *ir.Op) []*ir.Value {
	return append(op.Inputs("values"), op.Input("concat_dim"))
}

func withPadding(r *rewrite.Rewriter, op *ir.Op) []*ir.Value {
	elem := resultType(op).Elem()
	zero := ir.DenseRaw(ir.Tensor(elem), string(make([]byte, elem.ByteWidth())))
	return append(withIndexes(0, -1, -1)(r, op), tf.Const(r.Builder, zero))
}

func withBlockShape(r *rewrite.Rewriter, op *ir.Op) []*ir.Value {
	shape := tf.Const(r.Builder, ir.Dense(ir.Tensor(ir.I64, 2), op.Attr("block_size").Int()))
	return ir.Values(op.Input("input"), shape, op.Input("crops"))
}

// withIndexes appends i32 constants to an op's operands.
func withIndexes(indexes ...int64) func(r *rewrite.Rewriter, op *ir.Op) []*ir.Value {
	return func(r *rewrite.Rewriter, op *ir.Op) []*ir.Value {
		constants := ir.Map(indexes, func(index int64) *ir.Value { return scalarConstant(r, ir.I32, index) })
		return append(op.Operands(), constants...)
	}
}

func (u upgrade) apply(r *rewrite.Rewriter, op *ir.Op) bool {
	if u.unless != nil && u.unless(op) != "" {
		return r.Decline("%s", u.unless(op))
	}
	operands, successor := op.Operands(), ir.Lookup(u.to)
	if u.operands != nil {
		operands = u.operands(r, op)
	}
	attrs := slices.Concat(u.defaults, successor.PropertiesIn(op.Def().PropertiesIn(op.Attrs())))
	if successor.Has(ir.OperandSegments) {
		attrs = append(attrs, ir.Named(ir.OperandSegmentsAttr, ir.Segments(len(operands)/2, len(operands)/2)))
	}
	return replaceInPlace(r, op, u.to, operands, attrs...)
}

func replaceWithOneMoreResult(r *rewrite.Rewriter, op *ir.Op, name string, extra *ir.Type, attrs []ir.NamedAttr) bool {
	return r.Replace(r.Op(name, op.Operands(), append(op.ResultTypes(), extra),
		attrs...).Results()[:op.NumResults()]...)
}

var tableUpgrades = map[string]string{
	"tf.InitializeTableFromTextFile": "tf.InitializeTableFromTextFileV2",
	"tf.LookupTableSize":             "tf.LookupTableSizeV2",
	"tf.LookupTableFind":             "tf.LookupTableFindV2",
}

// upgradeTableUser moves an op from a table that is a reference to one that is a resource.
func upgradeTableUser(r *rewrite.Rewriter, op *ir.Op) bool {
	old := op.Input("table_handle").Def()
	if !old.Is("tf.HashTable") {
		return r.Decline("the table does not come from tf.HashTable")
	}
	empty := ir.String("")
	table := r.Value("tf.HashTableV2", nil, ir.Tensor(tf.Resource()), slices.Concat(
		[]ir.NamedAttr{ir.Named("container", empty), ir.Named("shared_name", empty),
			ir.Named("use_node_name_sharing", no)},
		old.Def().PropertiesIn(old.Attrs()), placement(old))...)
	var attrs []ir.NamedAttr
	if op.Is("tf.InitializeTableFromTextFile") {
		attrs = append(attrs, ir.Named("delimiter", ir.String("\t")), ir.Named("offset", ir.Int64(0)),
			ir.Named("vocab_size", ir.Int64(-1)))
	}
	attrs = append(attrs, op.Def().PropertiesIn(op.Attrs())...)
	operands := slices.Concat(ir.Values(table), op.Operands()[1:])
	replaceInPlace(r, op, tableUpgrades[op.Name()], operands, attrs...)
	if old.Unused() {
		old.Erase()
	}
	return true
}
