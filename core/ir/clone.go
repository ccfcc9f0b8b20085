package ir

import "cmp"

// Mapping says which value stands for which in a copy. Cloning adds to it.
type Mapping map[*Value]*Value

// Get returns what stands for value, which by default is value itself.
func (m Mapping) Get(value *Value) *Value {
	if mapped := m[value]; mapped != nil {
		return mapped
	}
	return value
}

// GetAll returns what stands for each value.
func (m Mapping) GetAll(values []*Value) []*Value { return Map(values, m.Get) }

// Set maps each value of from to the one at its place in to.
func (m Mapping) Set(from, to []*Value) {
	for i := range min(len(from), len(to)) {
		m[from[i]] = to[i]
	}
}

// Clone returns a deep copy that is in no block. Each op of it has its source as origin. The mapping may be nil.
func (op *Op) Clone(mapping Mapping) *Op {
	c := newCloner(mapping)
	clone := c.op(op)
	c.finish()
	return clone
}

// CloneInto appends copies of r's blocks to another region. Block arguments that are already mapped are left out.
func (r *Region) CloneInto(target *Region, mapping Mapping) {
	c, copied := newCloner(mapping), &Region{}
	c.region(r, copied)
	c.finish()
	target.TakeBlocks(copied)
}

// cloner sets operands last, because a use may come before its definition in the text.
type cloner struct {
	values Mapping
	blocks map[*Block]*Block
	pairs  [][2]*Op
}

func newCloner(mapping Mapping) *cloner {
	if mapping == nil {
		mapping = Mapping{}
	}
	return &cloner{values: mapping, blocks: map[*Block]*Block{}}
}

func (c *cloner) op(source *Op) *Op {
	clone := NewOp(State{Def: source.def, Loc: source.loc, Types: source.ResultTypes(), Attrs: source.attrs})
	clone.origin = source.identity()
	for _, region := range source.regions {
		c.region(region, clone.AddRegion())
	}
	c.values.Set(source.results, clone.results)
	c.pairs = append(c.pairs, [2]*Op{source, clone})
	return clone
}

func (c *cloner) region(source, target *Region) {
	for _, block := range source.Blocks() {
		copied := target.AddBlock()
		c.blocks[block] = copied
		for _, argument := range block.args {
			if mapped := c.values[argument]; mapped == nil || target.owner != nil {
				c.values[argument] = copied.AddArg(argument.typ)
				c.values[argument].loc = argument.loc
			}
		}
		for op := block.first; op != nil; op = op.next {
			copied.Append(c.op(op))
		}
	}
}

func (c *cloner) finish() {
	for _, pair := range c.pairs {
		source, clone := pair[0], pair[1]
		clone.linkOperands(c.values.GetAll(source.Operands()))
		clone.setSuccessors(Map(source.Successors(), func(block *Block) *Block { return cmp.Or(c.blocks[block], block) }))
	}
}
