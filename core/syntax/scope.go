package syntax

import (
	"strconv"

	"github.com/passlens/passlens/core/ir"
)

// Ref is a use of a value by name: %name or %name#index.
type Ref struct {
	name  string
	index int
	start int
}

func (r Ref) String() string {
	if r.index > 0 {
		return r.name + "#" + strconv.Itoa(r.index)
	}
	return r.name
}

// Same reports whether two uses name one value.
func (r Ref) Same(other Ref) bool { return r.name == other.name && r.index == other.index }

// nameScope holds the values of one isolated region and of those inside it.
type nameScope struct {
	defined definitions
	forward map[string][]forwardRef
	// assumed holds the starts of the names that an unknown op was only assumed to declare.
	assumed map[string][]int
}

// forwardRef is a use that came before its definition.
type forwardRef struct {
	Ref
	standIn *ir.Value
}

func newNameScope() *nameScope {
	return &nameScope{forward: map[string][]forwardRef{}, assumed: map[string][]int{}}
}

// resolve returns the value that ref names. The type is the one that the use gives, or nil if it gives none.
func (p *Parser) resolve(ref Ref, t *ir.Type) *ir.Value {
	if values := p.names.defined.find(ref.name); values != nil {
		return p.pick(values, ref, t)
	}
	standIn := ir.Placeholder(t)
	p.names.forward[ref.name] = append(p.names.forward[ref.name], forwardRef{ref, standIn})
	return standIn
}

func (p *Parser) pick(values []*ir.Value, ref Ref, t *ir.Type) *ir.Value {
	if ref.index >= len(values) {
		p.failAt(ref.start, "there is no %s: %s has %d results", ref, ref.name, len(values))
	}
	value := values[ref.index]
	if t != nil && t != ir.Unknown && p.open[value] {
		value.SetType(t)
		delete(p.open, value)
	} else if t != nil && t != value.Type() && t != ir.Unknown {
		p.failAt(ref.start, "%s is used as %s, but it is defined as %s", ref, t, value.Type())
	}
	return value
}

// TypeOf returns the type of a value that is already defined, or nil.
func (p *Parser) TypeOf(ref Ref) *ir.Type {
	if values := p.names.defined.find(ref.name); ref.index < len(values) {
		return values[ref.index].Type()
	}
	return nil
}

func (p *Parser) define(name Ref, values []*ir.Value) {
	s := p.names
	if s.defined.find(name.name) != nil {
		p.failAt(name.start, "%s is defined twice", name.name)
	}
	p.noteEarlyUses(name.name)
	s.defined.add(p.record.values.add(definition{name.name, values}))
	if len(s.forward) == 0 {
		return
	}
	for _, use := range s.forward[name.name] {
		p.usedEarly = true
		use.standIn.ReplaceUses(p.pick(values, use.Ref, use.standIn.Type()))
	}
	delete(s.forward, name.name)
}

func (p *Parser) checkNames() {
	first := Ref{start: len(p.source)}
	for _, uses := range p.names.forward {
		if uses[0].start < first.start {
			first = uses[0].Ref
		}
	}
	if first.name != "" {
		p.failAt(first.start, "%s is not defined", first.name)
	}
}

// blockScope holds the labels of one region.
type blockScope struct {
	byName map[string]*ir.Block
	// early are the uses that came before their block.
	early []blockUse
}

type blockUse struct {
	Ref
	block *ir.Block
}

func (p *Parser) blockNamed(name string) *ir.Block {
	if p.blocks.byName == nil {
		p.blocks.byName = map[string]*ir.Block{}
	}
	block := p.blocks.byName[name]
	if block == nil {
		block = ir.NewBlock()
		p.blocks.byName[name] = block
	}
	return block
}

// Successor reads ^name.
func (p *Parser) Successor() *ir.Block {
	if p.token.kind != blockToken {
		p.expected("a block, such as ^bb1")
	}
	use := blockUse{Ref{name: p.token.text, start: p.token.start}, p.blockNamed(p.token.text)}
	if p.next(); use.block.Region() == nil {
		p.blocks.early = append(p.blocks.early, use)
	}
	return use.block
}

func (p *Parser) checkBlocks() {
	for _, use := range p.blocks.early {
		if use.block.Region() == nil {
			p.failAt(use.start, "the block %s is not defined", use.name)
		}
	}
}
