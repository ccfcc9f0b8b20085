package scene

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/web/scene/display"
)

// model is what a picture will show: a tree of items, and the wires between them.
type model struct {
	Options
	snapshot *ir.Snapshot
	// The program, its ops and their lines are made when first needed.
	program *ir.Program
	ops     []*ir.Op
	lines   map[ir.ID]string
	// hasMemory says that some value refers to memory, and hasBlocks that some region has many blocks.
	hasMemory, hasBlocks bool
	// isHLO says that the program is written as HLO, and isCrowded that it is then too large for open fusions.
	isHLO, isCrowded bool
	// backEdges is by a branch and a block.
	backEdges map[[2]ir.ID]bool

	root      *item
	wires     []wire
	functions map[string]*ir.Node
	revealed  map[ir.ID]bool
	lowered   lowered
	held      held
	// By op ID.
	marks  []display.Mark
	itemOf []*item
	// By value or block ID.
	sources []source
	uses    []use
}

// use is an operand or a successor that waits to become a wire.
type use struct {
	user   *item
	value  ir.ID
	kind   useKind
	port   int // for a formerUse, or the index of a successor
	branch *ir.Node
}

type useKind uint8

const (
	operandUse useKind = iota
	hiddenUse          // by an op inside a folded item
	successorUse
	formerUse // of a removed value, before the step
)

func newModel(snapshot *ir.Snapshot, change Change, options Options) *model {
	ops, values := snapshot.MaxOpID(), snapshot.MaxValueID()
	if change.Before != nil {
		ops, values = max(ops, change.Before.MaxOpID()), max(values, change.Before.MaxValueID())
	}
	m := &model{Options: options, snapshot: snapshot, backEdges: map[[2]ir.ID]bool{},
		functions: map[string]*ir.Node{}, revealed: map[ir.ID]bool{},
		marks: make([]display.Mark, ops+1), itemOf: make([]*item, ops+1), sources: make([]source, values+1)}
	if m.Name == nil {
		m.Name, m.FormerName = history.Names(snapshot), history.Names(cmp.Or(change.Before, snapshot))
	}
	if m.Survey == nil {
		m.Survey = sdy.NewSurvey(snapshot, nil)
	}
	m.isHLO = IsHLO(snapshot)
	m.isCrowded = m.isHLO && holdsMoreThan(snapshot.Root, fewOps)
	m.markChanges(change.Diff)
	if !options.HideGhosts {
		m.lowered = indexLowerings(change.Lowerings)
	}
	m.listFunctions(snapshot.Root)
	m.held.find(snapshot.Root)
	if options.Reveal != 0 {
		m.reveal(snapshot.Root)
	}
	root := snapshot.Root
	if options.Root != 0 {
		if found := snapshot.Find(ir.ID(options.Root)); found != nil {
			root = found
		}
	}
	m.root = m.addOp(&item{}, root)
	m.root.parent = nil
	if change.Before != nil && change.Diff != nil && !options.HideGhosts {
		m.addGhosts(change)
	}
	return m
}

// thawed returns the program in the form that specs and analyses take.
func (m *model) thawed() *ir.Program {
	if m.program == nil {
		m.program = m.snapshot.Thaw()
		m.ops = make([]*ir.Op, len(m.itemOf))
		for op := range m.program.Root().Walk() {
			m.ops[op.ID()] = op
		}
	}
	return m.program
}

func (m *model) opOf(node *ir.Node) *ir.Op {
	m.thawed()
	return m.ops[node.ID]
}

func (m *model) listFunctions(table *ir.Node) {
	for node := range table.Children() {
		if name := symbolName(node); name != "" && m.functions[name] == nil {
			m.functions[name] = node
		}
		if node.Def.Has(ir.SymbolTable) {
			m.listFunctions(node)
		}
	}
}

func (m *model) reveal(node *ir.Node) bool {
	found := node.ID == ir.ID(m.Reveal)
	for child := range node.Children() {
		if m.reveal(child) {
			m.revealed[node.ID], m.revealed[child.ID], found = true, true, true
		}
	}
	return found
}

func (m *model) isFolded(id ir.ID, usually bool) bool {
	folded, chosen := m.Folded[uint32(id)]
	return (folded || !chosen && usually) && (!m.revealed[id] || id == ir.ID(m.Reveal))
}

// wrapped returns the op of an island that is drawn as that op, or nil.
func (m *model) wrapped(island *ir.Node) *ir.Node {
	if m.SplitIslands || island.Name() != executor.Island || len(island.Regions) != 1 || len(island.Regions[0]) != 1 {
		return nil
	}
	ops := island.Regions[0][0].Ops
	if len(ops) != 2 || len(ops[0].Regions) > 0 ||
		!slices.EqualFunc(ops[0].Results, ops[1].Operands, func(result ir.Definition, id ir.ID) bool { return result.ID == id }) {
		return nil
	}
	return ops[0]
}

func (m *model) addOp(parent *item, node *ir.Node) *item {
	it := m.addBox(parent, node)
	switch {
	case it.node != node || isEmpty(node):
	case m.isFolded(node.ID, m.startsFolded(node)):
		m.fold(it)
	default:
		it.kind = display.Open
		m.addRegions(it)
	}
	return it
}

// addBox adds an op without what it holds.
func (m *model) addBox(parent *item, node *ir.Node) *item {
	it := parent.add(&item{node: node})
	if op := m.wrapped(node); op != nil {
		yield := node.Regions[0][0].Ops[1]
		it.node, it.hidden, it.mark = op, []ir.ID{node.ID, yield.ID}, m.marks[node.ID]&(display.Modified|display.Moved)
		m.itemOf[node.ID], m.itemOf[yield.ID] = it, it
		m.addUses(it, op.Operands, operandUse)
	}
	it.op, it.mark, m.itemOf[it.node.ID] = it.node.ID, it.mark|m.marks[it.node.ID], it
	it.title, it.subtitle = m.captions(it.node)
	m.noteOrigin(it)
	m.addUses(it, node.Operands, operandUse)
	m.addBranches(it, node)
	switch {
	case isHole(it.node):
		it.variant = display.Hole
	case isConstant(it.node) && it.subtitle != "":
		it.variant = display.Constant
	case node.Name() == funcs.Return && len(node.Operands) == 0:
		it.variant = display.EmptyReturn
	}
	for _, result := range node.Results {
		port := controlPort
		if result.Type != executor.ControlType {
			port = it.outputs
			it.outputs++
		}
		m.define(result, it, port)
	}
	return it
}

// define leaves a value that already has a source alone, so that no ghost takes it from a living op.
func (m *model) define(value ir.Definition, it *item, port int) {
	if m.sources[value.ID].item == nil {
		m.sources[value.ID] = source{it, port, value.Type}
		m.hasMemory = m.hasMemory || analysis.IsAddress(value.Type)
	}
}

func (m *model) addUses(user *item, values []ir.ID, kind useKind) {
	for _, value := range values {
		m.uses = append(m.uses, use{user: user, value: value, kind: kind})
	}
}

func isEmpty(node *ir.Node) bool {
	for range node.Children() {
		return false
	}
	return true
}

func (m *model) fold(it *item) {
	it.kind = display.Folded
	for child := range it.node.Children() {
		m.hide(it, child)
	}
	switch {
	case it.node.Name() == hlo.Fusion:
		it.title += fusionSummary(it.node)
	case hasCombiner(it.node) && onlyOp(it.node) != "":
		it.title += " (" + onlyOp(it.node) + ")"
	case !it.node.Def.Has(ir.ImplicitBody):
		it.subtitle = countOps(len(it.hidden))
	}
	if loop := m.loopTitle(it.node); loop != "" {
		it.subtitle = display.Shorten(loop, subtitleLimit) + ", " + it.subtitle
	}
}

// hide lets a folded item stand for an op and all that it holds.
func (m *model) hide(it *item, op *ir.Node) {
	for node := range op.Walk() {
		it.hidden, m.itemOf[node.ID] = append(it.hidden, node.ID), it
		if m.addUses(it, node.Operands, hiddenUse); m.marks[node.ID] != 0 && it.mark&(display.Added|display.Removed) == 0 {
			it.mark |= display.Within
		}
	}
}

func (m *model) addRegions(it *item) {
	regions := it.node.Regions
	for r, region := range regions {
		holder := it
		if len(regions) > 1 && len(region) > 0 {
			key := itemKey{it.op, region[0].ID}
			if len(region) > 1 {
				key.op |= display.ScopeBit // Its first block has the plain key.
			}
			holder = it.add(&item{itemKey: key, owner: it.op, kind: display.Block, title: regionTitle(it.node, r), rank: r + 1})
			m.sources[region[0].ID] = source{item: holder}
		}
		if len(region) > 1 {
			m.addBlocks(holder, it, r)
		} else if len(region) == 1 {
			m.addBlock(holder, it, region[0], r == 0)
		}
	}
}

func (m *model) addBlock(holder, owner *item, block *ir.BlockNode, isFirst bool) {
	arguments := make([]*item, len(block.Args))
	for i, arg := range block.Args {
		arguments[i] = holder.add(&item{itemKey: itemKey{owner.op, arg.ID}, kind: display.Argument, outputs: 1})
		arguments[i].title = ArgumentTitle(owner.node, i, isFirst, m.Name(arg.ID))
		m.define(arg, arguments[i], 0)
	}
	m.lineUp(owner, arguments, isFirst)
	ops := block.Ops
	if last := len(ops) - 1; last > 0 && isImplicitEnd(owner.node, ops[last]) {
		owner.hidden, m.itemOf[ops[last].ID] = append(owner.hidden, ops[last].ID), owner
		ops = ops[:last]
	}
	if owner.node.Def.Has(ir.SymbolTable) && m.addComputations(holder, ops) {
		return
	}
	m.addOps(holder, ops)
}

// isImplicitEnd reports whether an op only ends a region, and so is left out of its parent's text.
func isImplicitEnd(parent, op *ir.Node) bool {
	return len(op.Operands)+len(op.Attrs) == 0 && op.Name() == opspec.OfDef(parent.Def).Terminator
}

func (m *model) addOps(parent *item, ops []*ir.Node) {
	if m.Scopes && (parent.node == nil || parent.node.Name() != hlo.Fusion) {
		m.addScoped(parent, m.withScopes(ops), "")
		return
	}
	m.addLowered(parent, ops)
}
