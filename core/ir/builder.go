package ir

// Builder makes ops at one place, each after the one before. They take their location from one op, which the history
// shows as their origin.
type Builder struct {
	block  *Block
	before *Op
	loc    Loc
	origin ID
}

// Before builds in front of op, and from it.
func Before(op *Op) Builder { return Builder{block: op.block, before: op}.From(op) }

// After builds behind op, and from it.
func After(op *Op) Builder { return Builder{block: op.block, before: op.next}.From(op) }

// AtStart builds at the start of a block, from the op that holds it.
func AtStart(block *Block) Builder {
	return Builder{block: block, before: block.first}.From(block.Parent())
}

// AtEnd builds at the end of a block, behind its terminator if it has one, from the op that holds it.
func AtEnd(block *Block) Builder { return Builder{block: block}.From(block.Parent()) }

// AfterValue builds at the first place where value can be used.
func AfterValue(value *Value) Builder {
	if value.def != nil {
		return After(value.def)
	}
	return AtStart(value.block)
}

// From returns a builder at the same place whose ops come from op.
func (b Builder) From(op *Op) Builder {
	if op != nil {
		b.loc, b.origin = op.loc, op.identity()
	}
	return b
}

// identity is what ops made from this one record as their origin.
func (op *Op) identity() ID {
	if op.id == 0 {
		return op.origin
	}
	return op.id
}

// Block returns the block in which ops are built.
func (b Builder) Block() *Block { return b.block }

// Op makes an op. Attributes whose value is nil are left out.
func (b Builder) Op(name string, operands []*Value, results []*Type, attrs ...NamedAttr) *Op {
	op := NewOp(State{Def: Lookup(name), Loc: b.loc, Operands: operands, Types: results, Attrs: MakeAttrs(attrs...)})
	op.origin = b.origin
	return b.Insert(op)
}

// Value makes an op with one result, and returns that.
func (b Builder) Value(name string, operands []*Value, result *Type, attrs ...NamedAttr) *Value {
	return b.Op(name, operands, []*Type{result}, attrs...).results[0]
}

// Insert puts an op, new or from elsewhere, at the builder's place.
func (b Builder) Insert(op *Op) *Op {
	before := b.before
	for before != nil && before.erased {
		before = before.next
	}
	b.block.insert(op, before)
	return op
}

// Clone inserts a deep copy of op. The mapping may be nil.
func (b Builder) Clone(op *Op, mapping Mapping) *Op { return b.Insert(op.Clone(mapping)) }
