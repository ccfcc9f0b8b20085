package tflite

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const (
	yield = "tfl.yield"
	// leftOut stands for an optional input in place of a tensor's index.
	leftOut = -1
	// textPerByte is how much text of a type counts as one decoded byte each time that the type is used.
	textPerByte = 16
	// maxDepth leaves room for the module, the function, and a control node around each subgraph.
	maxDepth = syntax.MaxNesting/2 - 8
)

// graph is a subgraph that is being turned into a block.
type graph struct {
	*model
	index           int
	table           table
	tensors         tables
	inputs, outputs []int
	block           *ir.Block
	// values has that of each tensor that is made so far, and of leftOut.
	values map[int]*ir.Value
	// isConstant marks the tensors that were read before any operator wrote them.
	isConstant map[int]bool
}

func (m *model) newGraph(index int, subgraph table) *graph {
	g := &graph{model: m, index: index, table: subgraph, tensors: subgraph.tables(subgraphTensors, "tensor")}
	g.values, g.isConstant = map[int]*ir.Value{}, map[int]bool{}
	g.inputs, g.outputs = g.indexes(subgraph, subgraphInputs), g.indexes(subgraph, subgraphOutputs)
	return g
}

// indexes returns a vector of those of tensors.
func (g *graph) indexes(holder table, slot int) []int {
	return ir.Map(holder.ints(slot, i32), func(index int64) int { return g.tensors.check(holder, index) })
}

func (g *graph) function(module *ir.Block) *ir.Op {
	fn := funcs.New(ir.AtEnd(module), g.names[g.index], nil, nil)
	fn.SetLoc(ir.Loc{Attr: ir.Location(ir.NamedLocation, g.names[g.index])})
	g.build(fn.Region(0), nil, funcs.Return)
	funcs.SyncType(fn)
	return fn
}

// inline makes a region of the subgraph whose index a table holds.
func (g *graph) inline(region *ir.Region, holder table, subgraph int64, captured []*ir.Value) {
	index := g.subgraphs.check(holder, subgraph)
	g.isInlined[index] = true
	g.depth++
	if g.depth > maxDepth {
		holder.failf("a subgraph contains itself, or they nest more than %d deep, which is the limit", maxDepth)
	}
	defer g.enter("subgraph", index)()
	g.newGraph(index, g.subgraphs.get(index)).build(region, captured, "stablehlo.return")
	g.depth--
}

// build adds the block. The first inputs are the captured values, and the others become arguments.
func (g *graph) build(region *ir.Region, captured []*ir.Value, terminator string) {
	g.block = region.AddBlock()
	for i, index := range g.inputs {
		if g.values[index] != nil {
			g.table.failf("tensor %d is an input twice", index)
		}
		if i < len(captured) {
			g.define(index, captured[i])
			continue
		}
		argument := g.block.AddArg(g.typeOf(index))
		argument.SetLoc(g.location(index).Attr)
		g.define(index, argument)
	}
	order := g.newOrder()
	for i, operator := range g.table.tables(subgraphOperators, "operator").all() {
		outputs := g.indexes(operator, operatorOutputs)
		op := g.operator(operator, outputs)
		results := order.enforce(int64(i), op).Results()
		for k, index := range outputs {
			if g.isConstant[index] {
				operator.failf("it writes tensor %d, which has been read before; the operators are out of order", index)
			}
			g.define(index, results[k])
		}
	}
	g.add(terminator, ir.Loc{}, ir.Map(g.outputs, g.valueOf), nil)
	for _, op := range g.block.OpList() {
		if op.Is(quantizedConstant) {
			widenRange(op)
		}
	}
}

func (g *graph) add(name string, loc ir.Loc, operands []*ir.Value, results []*ir.Type, attrs ...ir.NamedAttr) *ir.Op {
	g.countOps(g.table, 1)
	op := ir.AtEnd(g.block).Op(name, operands, results, attrs...)
	op.SetLoc(loc)
	return op
}

// define makes a value that of a tensor. A range that was measured on the tensor goes between them.
func (g *graph) define(index int, value *ir.Value) {
	g.values[index] = value
	parameters := g.tensors.get(index).table(tensorQuantization)
	lows, highs := parameters.floats(quantMin), parameters.floats(quantMax)
	if !value.Type().Elem().IsFloat() || len(lows) == 0 || len(lows) != len(highs) {
		return
	}
	attrs := []ir.NamedAttr{ir.Named("layerStats", ir.DenseVector(ir.F32, lows[0], highs[0]))}
	if len(lows) > 1 {
		var pairs []float64
		for i, low := range lows {
			pairs = append(pairs, low, highs[i])
		}
		attrs = append(attrs,
			ir.Named("axisStats", ir.Dense(ir.Tensor(ir.F32, int64(len(lows)), 2), pairs...)),
			ir.Named("axis", ir.Int64(parameters.int(quantDimension, i32))))
	}
	stats := g.add("quantfork.stats", g.location(index), ir.Values(value), ir.Types(value.Type()), attrs...)
	g.values[index] = stats.Result(0)
}

// valueOf returns that of a tensor. The operators are in order, so one that none has written yet is a constant.
func (g *graph) valueOf(index int) *ir.Value {
	switch {
	case g.values[index] != nil:
	case index == leftOut:
		g.values[index] = g.noValue(ir.Loc{})
	default:
		g.values[index] = g.constant(index).Result(0)
		g.isConstant[index] = !g.tensors.get(index).flag(tensorIsVariable)
	}
	value := g.values[index]
	g.spend(g.table.at, int64(len(value.Type().String()))/textPerByte)
	return value
}

func (g *graph) noValue(loc ir.Loc) *ir.Value {
	return g.add("tfl.no_value", loc, nil, ir.Types(ir.None), ir.Named("value", ir.Unit)).Result(0)
}

// location has the names of some tensors.
func (g *graph) location(tensors ...int) ir.Loc {
	var names ir.Set[*ir.Attr]
	for _, index := range tensors {
		if name := g.tensors.get(index).string(tensorName); name != "" {
			names.Add(ir.Location(ir.NamedLocation, name))
		}
	}
	switch names.Len() {
	case 0:
		return ir.Loc{}
	case 1:
		return ir.Loc{Attr: names.Items()[0]}
	}
	return ir.Loc{Attr: ir.Location(ir.FusedLocation, "", names.Items()...)}
}

// order has the control dependencies of a subgraph, by the indexes of its operators.
type order struct {
	// before has an entry for each end of an edge.
	before map[int64]map[int64]bool
	tokens map[int64]*ir.Value
}

func (g *graph) newOrder() order {
	o := order{before: map[int64]map[int64]bool{}, tokens: map[int64]*ir.Value{}}
	if g.index >= len(g.controlEdges) {
		return o
	}
	g.spend(g.table.at, 2*int64(len(g.controlEdges[g.index])))
	count := int64(g.table.tables(subgraphOperators, "operator").len())
	for _, edge := range g.controlEdges[g.index] {
		if edge.from < 0 || edge.from >= edge.to || edge.to >= count {
			g.table.failf("a control dependency leads from operator %d to %d, of %d", edge.from, edge.to, count)
		}
		for _, end := range []int64{edge.from, edge.to} {
			if o.before[end] == nil {
				o.before[end] = map[int64]bool{}
			}
		}
		o.before[edge.to][edge.from] = true
	}
	return o
}

// enforce puts an op into a control node if it is at an end of an edge, and returns that node or else the op.
func (o order) enforce(operator int64, op *ir.Op) *ir.Op {
	before := o.before[operator]
	if before == nil {
		return op
	}
	tokens := ir.Map(slices.Sorted(maps.Keys(before)), func(from int64) *ir.Value { return o.tokens[from] })
	node := ir.Before(op).Op("tfl.control_node", tokens, append(op.ResultTypes(), ir.DialectType("tfl.control")))
	inside := ir.AtEnd(node.AddRegion().AddBlock())
	inside.Insert(op)
	inside.Op(yield, op.Results(), nil)
	o.tokens[operator] = node.Output("control")
	return node
}
