package bytecode

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// The parts that an op may have, as the bits of its mask.
const (
	hasAttrs = 1 << iota
	hasResults
	hasOperands
	hasSuccessors
	hasRegions
	hasUseOrders
	hasProperties
)

// opReader builds the tree of ops.
type opReader struct {
	*cursor
	// values are those of the regions that are open, up to the nearest isolated one. One that was only used so far is
	// a placeholder.
	values []*ir.Value
	region openRegion
	levels int
	ops    int
	// room is how many more regions, blocks and values there can be, since each takes a byte.
	room uint64
}

// openRegion is the innermost region that is being read.
type openRegion struct {
	owner     *ir.Op
	blocks    []*ir.Block
	nextValue int
}

// readModule puts the file's op into a module, unless it is one.
func (d *decoder) readModule() *ir.Op {
	c := d.sections[opSection]
	r := &opReader{cursor: c, room: uint64(c.left())}
	module := ir.NewOp(ir.State{Def: ir.Lookup(ir.ModuleName)})
	body := module.AddRegion().AddBlock()
	r.block(body)
	r.finish()
	d.dropCasts()
	if body.Len() == 1 && body.First().Is(ir.ModuleName) {
		return body.First().Detach()
	}
	return module
}

func (r *opReader) reserve(count uint64, what string) int {
	if count > r.room {
		r.fail("the file is too small for %d more %s", count, what)
	}
	r.room -= count
	return int(count)
}

func (r *opReader) block(block *ir.Block) {
	ops, hasArgs := r.flagged()
	if hasArgs {
		for range r.count() {
			t, hasLocation := r.flaggedSince(withElidedLocations, true)
			argument := block.AddArg(r.typeAt(t))
			if argument.SetLoc(unknownLocation); hasLocation {
				argument.SetLoc(r.location())
			}
		}
		r.define(block.Args())
		if r.d.version >= withUseOrders && r.bool() {
			r.skipUseOrders(len(block.Args()))
		}
	}
	for range r.fitting(ops) {
		r.op(block)
	}
}

// skipUseOrders leaves the uses in the order that parsing gives, in which every pass finds them.
func (r *opReader) skipUseOrders(values int) {
	orders := 1
	if values > 1 {
		orders = r.count()
	}
	for range orders {
		if values > 1 {
			r.uint()
		}
		uses, _ := r.flagged()
		repeat(r.fitting(uses), r.uint)
	}
}

func (r *opReader) define(values []*ir.Value) {
	for _, value := range values {
		if r.region.nextValue >= len(r.values) {
			r.fail("this region defines more values than it declares")
		}
		if early := r.values[r.region.nextValue]; early != nil {
			early.ReplaceUses(value)
		}
		r.values[r.region.nextValue] = value
		r.region.nextValue++
	}
}

func (r *opReader) operand() *ir.Value {
	value := pick(r.cursor, r.values, r.uint(), "value")
	if *value == nil {
		*value = ir.Placeholder(ir.Unknown)
	}
	r.spend(int64(len((*value).Type().String())))
	return *value
}

func (r *opReader) successor() *ir.Block { return *pick(r.cursor, r.region.blocks, r.uint(), "block") }

func (r *opReader) op(block *ir.Block) {
	if r.ops++; r.ops > syntax.MaxOps {
		r.fail("the file has more than %d ops, which is the limit", syntax.MaxOps)
	}
	name := *pick(r.cursor, r.d.opNames, r.uint(), "op name")
	if r.spend(int64(len(name.name))); name.name == "" {
		r.fail("an op needs a name")
	}
	mask := r.byte()
	state := ir.State{Loc: ir.Loc{Attr: r.location()}}
	if mask&hasAttrs != 0 {
		state.Attrs = r.attrOf(ir.DictAttr, "the op's dictionary").Entries()
	}
	var properties *ir.Attr
	if mask&hasProperties != 0 {
		properties = r.properties(name)
	}
	isIsolated := r.parts(&state, mask)
	op := r.build(name.name, properties, state)
	block.Append(op)
	r.define(op.Results())
	if len(op.Regions()) > 0 {
		r.regions(op, isIsolated)
	}
}

// parts reads the types of an op's results, its operands and successors, and how many regions it has.
func (r *opReader) parts(state *ir.State, mask byte) (isIsolated bool) {
	if mask&hasResults != 0 {
		state.Types = list(r.cursor, r.typ)
	}
	if mask&hasOperands != 0 {
		state.Operands = list(r.cursor, r.operand)
	}
	if mask&hasSuccessors != 0 {
		state.Successors = list(r.cursor, r.successor)
	}
	if mask&hasUseOrders != 0 && r.d.version >= withUseOrders {
		r.skipUseOrders(len(state.Types))
	}
	if mask&hasRegions == 0 {
		return false
	}
	count, isIsolated := r.flagged()
	state.Regions = repeat(r.reserve(count, "regions"), func() *ir.Region { return &ir.Region{} })
	return isIsolated
}

func (r *opReader) build(name string, properties *ir.Attr, state ir.State) *ir.Op {
	if upgraded, attrs, isPortable := r.upgrade(name, properties, state.Attrs); isPortable {
		name, properties, state.Attrs = upgraded, nil, attrs
		r.d.isPortable = true
	}
	op := syntax.DumpedOp(name, properties, state)
	if op.Is(castOp) {
		r.d.casts = append(r.d.casts, op)
	}
	return op
}

func (r *opReader) regions(op *ir.Op, isIsolated bool) {
	if r.levels++; r.levels > syntax.MaxNesting {
		r.fail(tooDeep, syntax.MaxNesting)
	}
	outer, values, region := r.cursor, r.values, r.region
	if isIsolated {
		r.values = nil
	}
	if isIsolated && r.d.version >= withRegionSections {
		var id byte
		if id, r.cursor = r.section(); id != opSection {
			r.fail("expected a section of ops")
		}
	}
	for _, each := range op.Regions() {
		r.fill(each)
	}
	if r.cursor != outer {
		r.finish()
	}
	if isIsolated {
		r.values = values
	}
	r.cursor, r.region = outer, region
	r.levels--
}

func (r *opReader) fill(region *ir.Region) {
	blocks := r.reserve(r.uint(), "blocks")
	if blocks == 0 {
		return
	}
	first := len(r.values)
	r.values = append(r.values, make([]*ir.Value, r.reserve(r.uint(), "values"))...)
	for range blocks {
		region.AddBlock()
	}
	r.region = openRegion{owner: region.Parent(), blocks: region.Blocks(), nextValue: first}
	for _, block := range region.Blocks() {
		r.block(block)
	}
	if missing := len(r.values) - r.region.nextValue; missing > 0 {
		r.fail("this region declares %d values that it does not define", missing)
	}
	r.values = r.values[:first]
}
