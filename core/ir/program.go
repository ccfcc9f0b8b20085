package ir

import (
	"maps"
	"slices"
)

// ID names an op, a block or a value for as long as its program lives, across moves and snapshots. Ops are numbered
// apart from blocks and values, and densely, so a slice can serve as a table of them. 0 is none.
type ID uint32

// EventKind says what happened to an op.
type EventKind uint8

// Inserted is told for the outermost op only, and Erased for each op, innermost first, while it still has its operands.
// Replaced comes before the op's uses are redirected.
const (
	Inserted EventKind = iota
	Moved
	Modified
	Replaced
	Erased
)

// Event is one change to a program.
type Event struct {
	Kind EventKind
	Op   *Op
	// With holds the values that take the place of a Replaced op's results.
	With []*Value
}

// Trailer is what a file holds besides its ops.
type Trailer struct {
	// Resources are the entries of the file's {-# ... #-} section.
	Resources []Resource
	// Source is nil for a program that was not parsed.
	Source *Source
	// Dumped says that another compiler printed the program. That may be newer, and have ops that Passlens lacks.
	Dumped bool
	// Model says that the program was read from a model file. A listing "as read" then only names its weights.
	Model bool
	// Notation names the dialect in whose own text the program was written. It is "" for MLIR.
	Notation string
}

// Program owns a tree of ops. It gives each an ID when it joins the tree, and tells its listeners of every change.
type Program struct {
	Trailer   *Trailer
	root      *Op
	last      lastIDs
	changes   int
	listeners []func(Event)
	embedded  map[*Attr]*Node
	parsed    *Source // if this very program was parsed, and not thawed
	// edited has the results of recent changes to dictionaries.
	edited map[attrEdit]Attrs
}

type attrEdit struct {
	first  *NamedAttr
	length int
	NamedAttr
}

// with is [Attrs.With], but ops that shared a dictionary go on sharing it if a pass does the same to each.
func (p *Program) with(attrs Attrs, name string, value *Attr) Attrs {
	const mostEdits = 1024
	if p == nil || len(attrs) == 0 || attrs.Get(name) == value {
		return attrs.With(name, value)
	}
	edit := attrEdit{&attrs[0], len(attrs), NamedAttr{name, value}}
	if result, isKnown := p.edited[edit]; isKnown {
		return result
	}
	if p.edited == nil || len(p.edited) == mostEdits {
		p.edited = map[attrEdit]Attrs{}
	}
	result := attrs.With(name, value)
	p.edited[edit] = result
	return result
}

type lastIDs struct{ op, value ID }

// NewProgram makes a program of a tree that belongs to none yet.
func NewProgram(root *Op) *Program {
	p := &Program{root: root, Trailer: &Trailer{}}
	p.adoptOp(root)
	return p
}

// Root returns the outermost op, a builtin.module.
func (p *Program) Root() *Op { return p.root }

// Changes counts the changes so far. If two calls agree, nothing changed between them.
func (p *Program) Changes() int { return p.changes }

// MaxOpID returns the highest ID that an op has had.
func (p *Program) MaxOpID() ID { return p.last.op }

// MaxValueID returns the highest ID that a value or a block has had.
func (p *Program) MaxValueID() ID { return p.last.value }

// Listen calls listener on each change until stop is called. Listeners stop in the reverse order of their start.
func (p *Program) Listen(listener func(Event)) (stop func()) {
	before := p.listeners
	p.listeners = append(slices.Clip(before), listener)
	return func() { p.listeners = before }
}

// Embed records that the string text holds module, a tree of clones that is in no block. The module's ops get IDs of
// this program, so that their history goes on inside the attribute.
func (p *Program) Embed(text *Attr, module *Op) {
	p.adoptOp(module)
	embedded := map[*Attr]*Node{text: module.freeze()}
	maps.Copy(embedded, p.embedded)
	p.embedded = embedded
}

// Find returns the op that has id, or nil. It walks the whole tree.
func (p *Program) Find(id ID) *Op {
	for op := range p.root.Walk() {
		if op.id == id {
			return op
		}
	}
	return nil
}

// ResetUseOrder puts the uses of each value in the order that parsing gives. Some passes depend on that order, so this
// makes a pass do the same to a running program as to its text or its snapshot.
func (p *Program) ResetUseOrder() {
	for op := range p.root.WalkPost() {
		op.RenewUses()
	}
}

// RenewUses makes op the newest user of its operands.
func (op *Op) RenewUses() {
	for i := range op.operands {
		operand := &op.operands[i]
		operand.link(operand.value)
	}
}

func (p *Program) adoptOp(op *Op) {
	if op.program == p {
		return
	}
	p.last.op++
	op.program, op.id, op.dirty = p, p.last.op, true
	for _, result := range op.results {
		p.adoptValue(result)
	}
	for _, region := range op.regions {
		for _, block := range region.Blocks() {
			p.adoptBlock(block)
		}
	}
}

func (p *Program) adoptBlock(block *Block) {
	if p == nil {
		return
	}
	if block.id == 0 {
		p.last.value++
		block.id = p.last.value
	}
	for _, argument := range block.args {
		p.adoptValue(argument)
	}
	for op := block.first; op != nil; op = op.next {
		p.adoptOp(op)
	}
}

func (p *Program) adoptValue(value *Value) {
	if p != nil && value.id == 0 {
		p.last.value++
		value.id = p.last.value
	}
}

// IsChecked reports whether nothing has changed in or inside op since MarkChecked.
func (op *Op) IsChecked() bool { return op.checked }

// MarkChecked lets the verifier note an isolated op that is valid, so that it need not look again after the next pass.
func (op *Op) MarkChecked() { op.checked = true }

// touch marks op and what holds it as different from their snapshots, and as not checked.
func (op *Op) touch() {
	for ; op != nil; op = op.Parent() {
		op.dirty, op.checked = true, false
	}
}

func (op *Op) notify(kind EventKind, with ...*Value) {
	if op == nil || op.program == nil {
		return
	}
	if kind == Modified {
		op.touch()
	}
	op.program.changes++
	for _, listener := range op.program.listeners {
		listener(Event{kind, op, with})
	}
}
