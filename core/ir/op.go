package ir

import "slices"

// Op is an operation. Name, Is, Has, Attr, Parent, Operand and Result accept a nil op, so that matches can be chained.
type Op struct {
	// Each group fills a cache line. A walk over a large program reads only the first.
	def        *OpDef
	next       *Op
	regions    []*Region
	frozen     *Node
	id, origin ID
	dirty      bool
	erased     bool
	checked    bool
	// Scratch is for whatever algorithm is running, and means nothing before or after.
	Scratch uint32

	operands []operand
	results  []*Value
	block    *Block
	order    uint64

	attrs      Attrs
	loc        Loc
	prev       *Op
	program    *Program
	successors *successors
}

// State is everything that makes an op.
type State struct {
	Def        *OpDef
	Loc        Loc
	Operands   []*Value
	Types      []*Type
	Attrs      Attrs
	Successors []*Block
	Regions    []*Region
}

// NewOp makes an op that is in no block yet. Passes use a [Builder] instead, which records where the op came from.
func NewOp(s State) *Op {
	op := allocateOp(len(s.Types))
	op.def, op.attrs, op.loc, op.regions = s.Def, s.Attrs, s.Loc, s.Regions
	op.setSuccessors(s.Successors)
	for _, entry := range s.Def.Defaults {
		if op.attrs.Get(entry.Name) == nil {
			op.attrs = op.attrs.With(entry.Name, entry.Value)
		}
	}
	for i, result := range op.results {
		result.typ = s.Types[i]
	}
	op.linkOperands(s.Operands)
	for _, region := range op.regions {
		region.owner = op
	}
	return op
}

// allocateOp makes an op with results that have no types yet. Most ops have one, which then shares their allocation.
func allocateOp(results int) *Op {
	if results != 1 {
		op := &Op{}
		op.results = newValues(results, op, nil)
		return op
	}
	whole := &struct {
		op     Op
		list   [1]*Value
		result Value
	}{}
	whole.result.def, whole.list[0] = &whole.op, &whole.result
	whole.op.results = whole.list[:]
	return &whole.op
}

// ID returns the op's identity; it is 0 until the op joins a program.
func (op *Op) ID() ID { return op.id }

// Origin returns the op that this one was cloned or made from, or 0.
func (op *Op) Origin() ID { return op.origin }

// SetOrigin records which op this one stands for. It is for ops that were parsed, such as those of an embedded program.
func (op *Op) SetOrigin(id ID) { op.origin = id }

// Program returns the program that the op has joined, or nil.
func (op *Op) Program() *Program { return op.program }

// Def returns what the tables say of the op.
func (op *Op) Def() *OpDef { return op.def }

// Name returns the full name, such as "tf.AddV2".
func (op *Op) Name() string {
	if op == nil {
		return ""
	}
	return op.def.Name
}

// Dialect returns the part of the name before the first dot.
func (op *Op) Dialect() string {
	if op == nil {
		return ""
	}
	return op.def.Dialect
}

// Is reports whether the op has one of these names. A misfit is none of them, since it lacks their parts.
func (op *Op) Is(names ...string) bool {
	return op != nil && slices.Contains(names, op.def.Name) && !op.def.Misfit
}

// Has reports whether the op has any of these traits.
func (op *Op) Has(traits Trait) bool { return op != nil && op.def.Has(traits) }

// Loc returns where the op came from.
func (op *Op) Loc() Loc { return op.loc }

// SetLoc changes the location.
func (op *Op) SetLoc(loc Loc) {
	op.loc = loc
	op.notify(Modified)
}

// Attrs returns the properties and other attributes together.
func (op *Op) Attrs() Attrs { return op.attrs }

// Attr returns one attribute, or nil.
func (op *Op) Attr(name string) *Attr {
	if op == nil {
		return nil
	}
	return op.attrs.Get(name)
}

// HasAttr reports whether the attribute is there.
func (op *Op) HasAttr(name string) bool { return op.Attr(name) != nil }

// SetAttr sets an attribute, or removes it if value is nil.
func (op *Op) SetAttr(name string, value *Attr) { op.SetAttrs(op.program.with(op.attrs, name, value)) }

// RemoveAttr removes attributes.
func (op *Op) RemoveAttr(names ...string) {
	attrs := op.attrs
	for _, name := range names {
		attrs = op.program.with(attrs, name, nil)
	}
	op.SetAttrs(attrs)
}

// SetAttrs replaces all attributes.
func (op *Op) SetAttrs(attrs Attrs) {
	if !slices.Equal(attrs, op.attrs) {
		op.attrs = attrs
		op.notify(Modified)
	}
}

// NumOperands returns the number of operands.
func (op *Op) NumOperands() int { return len(op.operands) }

// Operand returns operand i, or nil if there is none.
func (op *Op) Operand(i int) *Value {
	if op == nil || i < 0 || i >= len(op.operands) {
		return nil
	}
	return op.operands[i].value
}

// Operands returns a copy of the list of operands.
func (op *Op) Operands() []*Value {
	values := make([]*Value, len(op.operands))
	for i := range op.operands {
		values[i] = op.operands[i].value
	}
	return values
}

// OperandTypes returns the type of each operand.
func (op *Op) OperandTypes() []*Type {
	types := make([]*Type, len(op.operands))
	for i := range op.operands {
		types[i] = op.operands[i].value.Type()
	}
	return types
}

// SetOperand changes one operand.
func (op *Op) SetOperand(i int, value *Value) {
	if op.operands[i].value != value {
		op.operands[i].link(value)
		op.notify(Modified)
	}
}

// SetOperands replaces all operands.
func (op *Op) SetOperands(values ...*Value) {
	if !slices.EqualFunc(op.operands, values, func(o operand, v *Value) bool { return o.value == v }) {
		op.linkOperands(values)
		op.notify(Modified)
	}
}

// AddOperands appends operands.
func (op *Op) AddOperands(values ...*Value) {
	count := len(op.operands)
	if len(values) == 0 {
		return
	}
	if count+len(values) > cap(op.operands) {
		old := op.Operands()
		op.linkOperands(nil)
		op.operands = make([]operand, 0, 2*count+len(values))
		op.appendOperands(old)
	}
	op.appendOperands(values)
	op.notify(Modified)
}

// EraseOperands removes the operands that drop picks by index.
func (op *Op) EraseOperands(drop func(i int) bool) {
	var kept []*Value
	for i := range op.operands {
		if !drop(i) {
			kept = append(kept, op.operands[i].value)
		}
	}
	op.SetOperands(kept...)
}

func (op *Op) linkOperands(values []*Value) {
	for i := range op.operands {
		op.operands[i].link(nil)
	}
	if op.operands = nil; len(values) > 0 {
		op.operands = make([]operand, 0, len(values))
		op.appendOperands(values)
	}
}

// appendOperands needs spare capacity, because the lists of uses point into the slice.
func (op *Op) appendOperands(values []*Value) {
	for _, value := range values {
		op.operands = append(op.operands, operand{owner: op, index: int32(len(op.operands))})
		op.operands[len(op.operands)-1].link(value)
	}
}

// NumResults returns the number of results.
func (op *Op) NumResults() int { return len(op.results) }

// Result returns result i, or nil if there is none.
func (op *Op) Result(i int) *Value {
	if op == nil || i < 0 || i >= len(op.results) {
		return nil
	}
	return op.results[i]
}

// Results returns the results. The caller must not change the list.
func (op *Op) Results() []*Value { return slices.Clip(op.results) }

// ResultTypes returns the type of each result.
func (op *Op) ResultTypes() []*Type { return TypesOf(op.results) }

// AddResult appends a result, so that the op keeps its identity where MLIR would build it anew.
func (op *Op) AddResult(t *Type) *Value { return op.InsertResult(len(op.results), t) }

// InsertResult adds a result at index at.
func (op *Op) InsertResult(at int, t *Type) *Value {
	result := &Value{typ: t, def: op}
	op.results = insertValue(op.results, at, result)
	op.program.adoptValue(result)
	op.notify(Modified)
	return result
}

// insertValue leaves the list as earlier callers of Results or Args saw it.
func insertValue(values []*Value, at int, value *Value) []*Value {
	if at < len(values) {
		values = slices.Clip(values)
	}
	values = slices.Insert(values, at, value)
	for i := at; i < len(values); i++ {
		values[i].index = int32(i)
	}
	return values
}

// EraseResults removes the results that drop picks by index. They must be unused.
func (op *Op) EraseResults(drop func(i int) bool) {
	if kept := withoutValues(op.results, drop); len(kept) < len(op.results) {
		op.results = kept
		op.notify(Modified)
	}
}

// Unused reports whether no result has a use.
func (op *Op) Unused() bool {
	return !slices.ContainsFunc(op.results, func(v *Value) bool { return v.firstUse != nil })
}

// Users returns the users of all results, one for each use.
func (op *Op) Users() []*Op {
	var users []*Op
	for _, result := range op.results {
		users = result.appendUsers(users)
	}
	return users
}

// Regions returns the regions. The caller must not change the list.
func (op *Op) Regions() []*Region { return op.regions }

// Region returns region i.
func (op *Op) Region(i int) *Region { return op.regions[i] }

// Body returns the first block of the first region, or nil.
func (op *Op) Body() *Block {
	if op == nil || len(op.regions) == 0 {
		return nil
	}
	return op.regions[0].Entry()
}

// AddRegion appends a region without blocks.
func (op *Op) AddRegion() *Region {
	region := &Region{owner: op}
	op.regions = append(slices.Clip(op.regions), region)
	op.notify(Modified)
	return region
}

// ReplaceUses makes the users of each result use the matching value instead.
func (op *Op) ReplaceUses(with ...*Value) {
	if len(with) != len(op.results) {
		panic("ir: the replacements of " + op.Name() + " do not match its results")
	}
	op.notify(Replaced, with...)
	for i, result := range op.results {
		result.ReplaceUses(with[i])
	}
}

// Replace redirects the uses of the results and erases the op.
func (op *Op) Replace(with ...*Value) {
	op.ReplaceUses(with...)
	op.Erase()
}

// Erase removes the op and all that it holds. Uses of its results that remain must be erased or redirected before the
// pass ends; the verifier reports them.
func (op *Op) Erase() {
	if op.erased {
		return
	}
	for _, region := range op.regions {
		for _, block := range slices.Backward(region.Blocks()) {
			block.eraseOps()
		}
	}
	op.notify(Erased)
	op.linkOperands(nil)
	op.unlinkEdges()
	next := op.next
	op.unlink()
	op.erased, op.next = true, next // a loop that stands on op can go on from there
}

// Erased reports whether the op has been erased.
func (op *Op) Erased() bool { return op.erased }
