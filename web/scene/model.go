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
	thawed
	// lines are made when first needed.
	lines map[ir.ID]string
	// hasMemory says that some value refers to memory, and hasBlocks that some region has many blocks.
	hasMemory, hasBlocks bool
	// isHLO says that the program is written as HLO, and isCrowded that it is then too large for open fusions.
	isHLO, isCrowded bool
	// backEdges is by a branch and a block.
	backEdges map[[2]ir.ID]bool
	loops     map[*ir.Region]analysis.Loops

	root      *item
	wires     []wire
	functions map[string]*ir.Node
	revealed  map[ir.ID]bool
	lowered   lowered
	held      held
	overview
	*tables
}

// use is an operand or a successor that waits to become a wire.
type use struct {
	user  *item
	value ir.ID
	kind  useKind
	port  int32 // for a formerUse, or the index of a successor
	// more counts the further uses that it stands for, all between the same two parts.
	more   int32
	branch *ir.Node
}

type useKind uint8

const (
	operandUse useKind = iota
	hiddenUse          // by an op inside a folded item
	successorUse
	formerUse // of a removed value, before the step
)

func newModel(snapshot *ir.Snapshot, change Change, options Options, t *tables) *model {
	ops, values := snapshot.MaxOpID(), snapshot.MaxValueID()
	if change.Before != nil {
		ops, values = max(ops, change.Before.MaxOpID()), max(values, change.Before.MaxValueID())
	}
	m := &model{Options: options, snapshot: snapshot, backEdges: map[[2]ir.ID]bool{},
		loops:     map[*ir.Region]analysis.Loops{},
		functions: map[string]*ir.Node{}, revealed: map[ir.ID]bool{},
		tables: t}
	t.resize(int(ops)+1, int(values)+1)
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
	root := snapshot.Root
	if options.Root != 0 {
		if found := snapshot.Find(ir.ID(options.Root)); found != nil {
			root = found
		}
	}
	if m.MostOps > 0 && int(ops) > m.MostOps {
		m.isOverview = m.needsOverview(root)
	}
	m.findSought(root, change)
	m.root = m.addOp(&item{}, root)
	m.root.parent = nil
	if change.Before != nil && change.Diff != nil && !options.HideGhosts {
		m.addGhosts(change)
	}
	return m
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
	return m.addOpAs(parent, node, len(node.Regions) > 0 && m.startsFolded(node))
}

func (m *model) addOpAs(parent *item, node *ir.Node, startsFolded bool) *item {
	it := m.addBox(parent, node)
	switch {
	case it.node != node || isEmpty(node):
	case m.isFolded(node.ID, startsFolded):
		m.fold(it)
	default:
		it.kind = display.Open
		leave := m.enterUnit(node)
		m.addRegions(it)
		leave()
	}
	return it
}

// addBox adds an op without what it holds.
func (m *model) addBox(parent *item, node *ir.Node) *item {
	it := parent.add(&item{node: node})
	m.boxes++
	if op := m.wrapped(node); op != nil {
		yield := node.Regions[0][0].Ops[1]
		it.node, it.mark = op, m.marks[node.ID]&(display.Modified|display.Moved)
		m.itemOf[node.ID], m.itemOf[yield.ID] = it, it
		m.addUses(it, op.Operands, operandUse)
	}
	it.op, it.mark, m.itemOf[it.node.ID] = it.node.ID, it.mark|m.marks[it.node.ID], it
	it.title, it.subtitle = m.captions(it.node)
	m.noteOrigin(it)
	m.addUses(it, node.Operands, operandUse)
	m.addBranches(it, node)
	it.variant = variantOf(it.node, it.subtitle)
	it.givesMany = m.areMany(len(node.Results))
	it.takesMany = m.areMany(max(len(node.Operands), len(it.node.Operands)))
	for _, result := range node.Results {
		switch {
		case result.Type == executor.ControlType:
			m.define(result, it, controlPort)
		case it.givesMany:
			m.define(result, it, 0)
			it.outputs = 1
		default:
			m.define(result, it, it.outputs)
			it.outputs++
		}
	}
	return it
}

func variantOf(node *ir.Node, subtitle string) display.Variant {
	switch {
	case isHole(node):
		return display.Hole
	case isConstant(node) && subtitle != "":
		return display.Constant
	case node.Name() == funcs.Return && len(node.Operands) == 0:
		return display.EmptyReturn
	}
	return display.Usual
}

// define leaves a value that already has a source alone, so that no ghost takes it from a living op.
func (m *model) define(value ir.Definition, it *item, port int) {
	if m.sources[value.ID].item == nil {
		m.sources[value.ID] = source{item: it, port: port, typ: value.Type}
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
		m.hasBlocks = m.hasBlocks || len(region) > 1
		switch {
		case len(region) > 1 && m.isOverview:
			m.addBlockParts(holder, it, r, 0, len(region))
		case len(region) > 1:
			m.addBlocks(holder, it, r, 0, len(region))
		case len(region) == 1:
			m.addBlock(holder, it, region[0], r == 0)
		}
	}
}

func (m *model) addBlock(holder, owner *item, block *ir.BlockNode, isFirst bool) {
	m.addArguments(holder, blockArguments{owner, block, isFirst})
	ops := block.Ops
	if last := len(ops) - 1; last > 0 && isImplicitEnd(owner.node, ops[last]) {
		m.itemOf[ops[last].ID] = owner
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
	switch {
	case m.isOverview && m.weightOfOps(ops) > leafOps:
		m.addInParts(parent, ops)
	case m.Scopes && (parent.node == nil || parent.node.Name() != hlo.Fusion):
		m.addScoped(parent, m.withScopes(ops), "")
	default:
		m.addLowered(parent, ops)
	}
}
