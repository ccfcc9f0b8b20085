package engine

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/web/protocol"
)

// workbench is a step in the form that specs take, for the editor's questions. Nothing changes it.
type workbench struct {
	*state
	root *ir.Op
	ops  map[ir.ID]*ir.Op
}

func (e *Engine) workbench(step int) *workbench {
	s := e.state(e.step(step).After)
	return e.workbenches.get(s, func() *workbench {
		b := &workbench{s, s.Thaw().Root(), map[ir.ID]*ir.Op{}}
		for op := range b.root.Walk() {
			b.ops[op.ID()] = op
		}
		return b
	})
}

func (b *workbench) op(handle protocol.Handle) *ir.Op { return b.ops[ir.ID(handle.Op)] }

// inside returns the block that a handle names, or that has its argument; and that argument.
func (b *workbench) inside(handle protocol.Handle) (*ir.Block, *ir.Value) {
	if b.op(handle) == nil {
		return nil, nil
	}
	isNamed := func(v *ir.Value) bool { return v.ID() == ir.ID(handle.Value) }
	for _, block := range editing.Blocks(b.op(handle)) {
		if at := slices.IndexFunc(block.Args(), isNamed); at >= 0 {
			return block, block.Arg(at)
		}
		if block.ID() == ir.ID(handle.Value) || handle.Value == protocol.Body {
			return block, nil
		}
	}
	return nil, nil
}

// values returns those that a box gives: its argument, or the results that are seen outside its island.
func (b *workbench) values(handle protocol.Handle) []*ir.Value {
	op := b.op(handle)
	block, argument := b.inside(handle)
	switch {
	case argument != nil:
		return ir.Values(argument)
	case op == nil || block != nil:
		return nil
	}
	isControl := func(v *ir.Value) bool { return v.Type() == executor.ControlType }
	return slices.DeleteFunc(slices.Clone(editing.Drawn(op).Results()), isControl)
}

// spot returns where new ops go: into a block or an op without results that is picked, behind any other op, and with
// nothing picked into the main function.
func (b *workbench) spot(handle protocol.Handle) editing.Spot {
	op := cmp.Or(b.op(handle), b.root)
	block, _ := b.inside(handle)
	if op.Has(ir.SymbolTable) {
		op, block = cmp.Or(mainOf(op), op), nil
	}
	holdsOps := op.Body() != nil && !op.Has(ir.ImplicitBody) && (op.NumResults() == 0 || op.Is(executor.Graph))
	if block == nil && holdsOps {
		block = op.Body()
	}
	if block == nil {
		return editing.Behind(op)
	}
	if only := block.Last(); only != nil && only.Prev().Is(executor.Graph) {
		block = only.Prev().Body() // that is all that the function holds
	}
	return editing.Spot{Block: block}
}

// mainOf returns the function @main of a module, or else the last that has a body, or nil.
func mainOf(module *ir.Op) (main *ir.Op) {
	for _, block := range editing.Blocks(module) {
		for op := range block.Ops() {
			if op.Body() != nil && op.Has(ir.IsolatedFromAbove) && !op.Has(ir.SymbolTable) &&
				ir.SymbolName(main) != "main" {
				main = op
			}
		}
	}
	return main
}

// aim gives an edit that names no op the place that goes with a box.
func (b *workbench) aim(edit *project.Edit, near protocol.Handle) {
	spot := b.spot(near)
	op := spot.After
	switch {
	case spot.Block == nil:
		op = b.root
	case edit.Kind == project.AddArgument:
		op = spot.Block.Parent()
		op = cmp.Or(op.Enclosing(funcs.Func), op)
	case edit.Kind == project.AddFunction:
		op = cmp.Or(ir.SymbolTableOf(spot.Block.Parent()), b.root)
	case op == nil:
		op = spot.Block.Parent()
		edit.Inside = 1 + slices.Index(editing.Blocks(op), spot.Block)
	}
	edit.Op, edit.OpName = protocol.ID(op.ID()), op.Name()
}

func last(handles []protocol.Handle) (handle protocol.Handle) {
	if len(handles) > 0 {
		handle = handles[len(handles)-1]
	}
	return handle
}

// visible lists the values that an op at a spot can use: those before it, the nearest first, and then those after it,
// which an edit would move up.
func visible(spot editing.Spot) (values []*ir.Value) {
	const limit = 300
	var later []*ir.Value
	usable := func(op *ir.Op) []*ir.Value {
		return slices.DeleteFunc(slices.Clone(op.Results()), editing.IsHole)
	}
	var holder *ir.Op
	for block, at := spot.Block, spot.After; block != nil; block, at = holder.Block(), holder {
		for op := cmp.Or(at, block.Last()); op != nil && len(values) < limit; op = op.Prev() {
			if op != holder {
				values = append(values, usable(op)...)
			}
		}
		values = append(values, block.Args()[:min(limit, len(block.Args()))]...)
		if entry := block.Region().Entry(); entry != block {
			values = append(values, visible(editing.Spot{Block: entry})...)
			break
		}
		for op := at; op != nil && op.Next() != nil && len(later) < limit; op = op.Next() {
			later = append(later, usable(op.Next())...)
		}
		if holder = block.Parent(); holder.Has(ir.IsolatedFromAbove) {
			break
		}
	}
	return append(values, later...)
}

func (b *workbench) describe(values []*ir.Value) []protocol.Value {
	return ir.Map(values, func(v *ir.Value) protocol.Value { return b.operand(v.ID()) })
}

// candidates lists the values that an operand of an op could be.
func (e *Engine) candidates(place protocol.Place) ([]protocol.Value, error) {
	b := e.workbench(place.Step)
	op := b.ops[ir.ID(place.Op)]
	if op == nil || op.Block() == nil {
		return nil, nil
	}
	if op.Has(ir.IsolatedFromAbove) && op.NumOperands() == 0 && op.Body() != nil {
		return b.describe(op.Body().Args()), nil // for an edit that has lost one of them
	}
	drawn := editing.Drawn(op)
	values := visible(editing.Spot{Block: drawn.Block(), After: drawn})
	return b.describe(slices.DeleteFunc(values, func(v *ir.Value) bool { return v.Def() == drawn })), nil
}

// addSlots tells the inspector what the operands of an op are called, and where it takes more.
func (s *state) addSlots(described *protocol.Op, node *ir.Node) {
	op := outline(node)
	described.OpenSlots = editing.OpenSlots(op)
	hasBody := len(node.Regions) > 0 && len(node.Regions[0]) > 0
	described.TakesArguments = hasBody && !op.Has(ir.SymbolTable|ir.ImplicitBody|ir.Chooses) &&
		op.Dialect() != "tf_executor"
	for i, id := range node.Operands {
		row := &described.Operands[i]
		if owner := s.value(id).owner; owner != nil {
			row.Hole = ub.IsUnconnected(owner.Def, owner.Attrs)
		}
		if slot := editing.SlotOf(op, i); slot != nil {
			row.Slot, row.Required = slot.Name, slot.Arity == ir.One
		}
	}
}

// outline returns an op with as many parts as a node has, so that a selection need not wait for the program to thaw.
func outline(node *ir.Node) *ir.Op {
	op := ir.NewOp(ir.State{
		Def: node.Def, Attrs: node.Attrs,
		Operands:   ir.Map(node.Operands, func(ir.ID) *ir.Value { return ir.Placeholder(ir.Unknown) }),
		Types:      ir.Map(node.Results, func(result ir.Definition) *ir.Type { return result.Type }),
		Successors: ir.Map(node.Successors, func(ir.ID) *ir.Block { return ir.NewBlock() }),
	})
	for range node.Regions {
		op.AddRegion()
	}
	return op
}
