package ir

// Thaw returns a program that can be changed, with the same IDs. Its snapshots share nodes with s. An operand whose
// definition is missing, as it can be in the middle of a pass, becomes a placeholder.
func (s *Snapshot) Thaw() *Program {
	t := thawer{program: &Program{Trailer: s.Trailer, last: s.last, embedded: s.embedded}, values: make([]*Value, s.last.value+1), blocks: make([]*Block, s.last.value+1)}
	t.program.root = t.op(s.Root)
	var operands []*Value
	for _, op := range t.ops {
		operands = operands[:0]
		for _, id := range op.frozen.Operands {
			if t.values[id] == nil {
				t.values[id] = &Value{typ: None, id: id}
			}
			operands = append(operands, t.values[id])
		}
		op.linkOperands(operands)
		op.setSuccessors(Map(op.frozen.Successors, t.block))
		op.program, op.dirty = t.program, false
	}
	return t.program
}

type thawer struct {
	program *Program
	values  []*Value
	blocks  []*Block
	ops     []*Op // innermost first, which gives uses the order that parsing gives
}

func (t *thawer) op(node *Node) *Op {
	op := allocateOp(len(node.Results))
	op.def, op.attrs, op.loc = node.Def, node.Attrs, node.Loc
	op.id, op.origin, op.frozen = node.ID, node.Origin, node
	t.define(op.results, node.Results)
	for _, blocks := range node.Regions {
		region := op.AddRegion()
		for _, frozen := range blocks {
			block := t.block(frozen.ID)
			block.args = newValues(len(frozen.Args), nil, block)
			t.define(block.args, frozen.Args)
			region.Insert(nil, block)
			for _, child := range frozen.Ops {
				block.Append(t.op(child))
			}
		}
	}
	t.ops = append(t.ops, op)
	return op
}

func (t *thawer) block(id ID) *Block {
	if t.blocks[id] == nil {
		t.blocks[id] = &Block{id: id}
	}
	return t.blocks[id]
}

func (t *thawer) define(values []*Value, definitions []Definition) {
	for i, value := range values {
		value.id, value.typ, value.loc = definitions[i].ID, definitions[i].Type, definitions[i].Loc
		t.values[value.id] = value
	}
}
