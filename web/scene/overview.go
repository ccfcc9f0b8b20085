package scene

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// overview is the state of a picture that folds a large program into parts, so that its cost follows what is open.
type overview struct {
	// isOverview says that the program has more ops than may be drawn.
	isOverview bool
	// inviting are the ops that are or hold a change, if the changes are few enough to open the way to them.
	inviting map[ir.ID]bool
	// boxes and ghosts count those so far.
	boxes, ghosts int
}

const (
	// fewChanges is the most that a step may have for its parts to open by themselves.
	fewChanges = 100
	// mostSymbols is the most functions of a module that have a box each.
	mostSymbols = 60
	// smallOp is the greatest weight of an op that starts open beside parts.
	smallOp = 12
	// partLimit is the most characters in a line of a part.
	partLimit  = 36
	partsInRow = 3
)

// needsOverview also counts the ops that start folded, as those in fusions do, if there are very many.
func (m *model) needsOverview(root *ir.Node) bool {
	weight := int(m.weigh(root))
	return weight > m.MostOps || 3*weight > m.MostOps && root.Size() > 2*m.MostOps
}

// weigh fills in the weights, and returns that of a node.
func (m *model) weigh(node *ir.Node) int32 {
	weight := int32(1)
	if len(node.Regions) > 0 && m.wrapped(node) == nil {
		for child := range node.Children() {
			weight += m.weigh(child)
		}
		if weight <= leafOps && m.startsFolded(node) {
			weight = 1
		}
	}
	m.weights[node.ID] = weight
	return weight
}

func (m *model) weightOfOps(ops []*ir.Node) (weight int) {
	for _, op := range ops {
		weight += int(m.weights[op.ID])
	}
	return weight
}

// addInParts adds ops that are too many to be drawn at once.
func (m *model) addInParts(parent *item, ops []*ir.Node) {
	var end []*ir.Node
	if last := len(ops) - 1; ops[last].Def.Has(ir.Terminator) && last > 0 {
		ops, end = ops[:last], ops[last:]
	}
	m.addMembers(parent, part{members: m.membersOf(ops)}, "")
	m.addLowered(parent, end)
}

// addMembers adds what an open part shows.
func (m *model) addMembers(parent *item, whole part, path string) {
	members := whole.members
	total := weightOf(members)
	isNoSymbol := func(m member) bool { return symbolName(m.op) == "" }
	var parts []part
	switch {
	case whole.split != nil:
		parts = slices.Clone(whole.split())
	case total <= leafOps:
		m.addOps(parent, opsOf(members))
		return
	case len(members) <= mostSymbols && !slices.ContainsFunc(members, isNoSymbol):
		parts = ir.Map(members, func(one member) part { return stretch([]member{one}) })
	default:
		parts = split(members)
	}
	var dominant *ir.Node
	if at := dominantIn(members); at >= 0 {
		dominant = members[at].op
	}
	var inOrder []*item
	for _, p := range slices.DeleteFunc(parts, func(p part) bool { return len(p.members) == 0 }) {
		if op := p.members[0].op; len(p.members) == 1 {
			m.addBeside(parent, op, op == dominant)
		} else if it := m.addPart(parent, p, path, 10*weightOf(p.members) >= 9*total); !p.isScope {
			inOrder = append(inOrder, it)
			it.rank = len(inOrder)
		}
	}
	// Parts that need nothing of each other would make one long row.
	for i := partsInRow; i < len(inOrder) && symbolName(members[0].op) == ""; i++ {
		m.holdInOrder(inOrder[i-partsInRow], inOrder[i])
	}
}

// addBeside adds an op that stands among parts.
func (m *model) addBeside(parent *item, op *ir.Node, isDominant bool) {
	isOpen := isDominant || m.weights[op.ID] <= smallOp && symbolName(op) == "" || m.inviting[op.ID] && m.hasRoom()
	m.addOpAs(parent, op, !isOpen || m.startsFolded(op))
}

func (m *model) hasRoom() bool { return m.boxes < m.MostOps/2 }

func (m *model) addPart(parent *item, p part, path string, isDominant bool) *item {
	ops := opsOf(p.members)
	path += p.key + "/"
	it := m.addPartBox(parent, ops, path, p.title)
	if p.title == "" {
		it.title, it.subtitle = it.subtitle, tellingOps(p.members, partLimit)
	} else {
		it.subtitle += ": " + tellingOps(p.members, partLimit-len(it.subtitle))
	}
	if m.opensPart(it, ops, isDominant) {
		m.addMembers(it, p, path)
	} else {
		m.foldPart(it, ops)
	}
	return it
}

func (m *model) addPartBox(parent *item, ops []*ir.Node, path, title string) *item {
	it := m.addGroup(parent, ops, "part "+path, "")
	it.variant, it.title, it.subtitle = display.Part, display.Shorten(title, partLimit), countOps(m.weightOfOps(ops))
	return it
}

func (m *model) opensPart(it *item, ops []*ir.Node, usually bool) bool {
	isInviting := func(op *ir.Node) bool { return m.inviting[op.ID] }
	usually = usually || len(m.inviting) > 0 && m.hasRoom() && slices.ContainsFunc(ops, isInviting)
	return !m.isFolded(it.op, !usually)
}

// foldPart lets a box stand for some ops, with one port for all their values.
func (m *model) foldPart(it *item, ops []*ir.Node) {
	it.kind, it.givesMany, it.takesMany, it.hides = display.Folded, true, true, ops
	for _, op := range ops {
		var constant *ir.Node
		if shown := cmp.Or(m.wrapped(op), op); len(shown.Operands) == 0 && isConstant(shown) {
			constant = shown
		}
		for _, result := range op.Results {
			m.defineHidden(result, it, 0)
			m.sources[result.ID].constant = constant
		}
		m.hide(it, op)
	}
}

// addArgumentParts adds the arguments of a block from first up to end, which are too many to be drawn.
func (m *model) addArgumentParts(holder *item, arguments blockArguments, first, end int) {
	path := "arguments " + strconv.Itoa(int(arguments.block.ID)) + " " + strconv.Itoa(first) + " " + strconv.Itoa(end)
	it := m.addPartBox(holder, nil, path, counted(end-first, "argument"))
	it.subtitle = "numbers " + display.Number(first) + " to " + display.Number(end-1)
	switch {
	case m.isFolded(it.op, true):
		it.kind, it.givesMany, it.arguments = display.Folded, true, &arguments
		for _, argument := range arguments.block.Args[first:end] {
			m.defineHidden(argument, it, 0)
		}
	case end-first <= manyPorts:
		for i := first; i < end; i++ {
			m.define(arguments.block.Args[i], m.addArgument(it, arguments, i), 0)
		}
	default:
		size := max(roundUp(end-first, fanOut), 2*fanOut)
		for at := first; at < end; at += size {
			m.addArgumentParts(it, arguments, at, min(at+size, end))
		}
	}
}

// addBlockParts adds the blocks of a region from first up to end.
func (m *model) addBlockParts(parent, owner *item, r, first, end int) {
	blocks := owner.node.Regions[r]
	weight := 0
	for _, block := range blocks[first:end] {
		weight += m.weightOfOps(block.Ops)
	}
	if weight <= leafOps || end-first == 1 {
		m.addBlocks(parent, owner, r, first, end)
		return
	}
	size := roundUp(end-first, min(fanOut, 1+2*weight/leafOps))
	for from := first; from < end; from += size {
		to := min(from+size, end)
		var ops []*ir.Node
		for _, block := range blocks[from:to] {
			ops = append(ops, block.Ops...)
		}
		title := m.blockName(blocks[from].ID, from)
		if to-from > 1 {
			title += " … " + m.blockName(blocks[to-1].ID, to-1)
		}
		it := m.addPartBox(parent, ops, "blocks "+strconv.Itoa(r)+" "+strconv.Itoa(from)+" "+strconv.Itoa(to), title)
		it.subtitle = counted(to-from, "block") + ", " + it.subtitle
		if m.opensPart(it, ops, 10*m.weightOfOps(ops) >= 9*weight) {
			m.addBlockParts(it, owner, r, from, to)
		} else {
			m.foldBlocks(it, blocks[from:to], ops)
		}
	}
}

func (m *model) foldBlocks(it *item, blocks []*ir.BlockNode, ops []*ir.Node) {
	for _, block := range blocks {
		m.sources[block.ID] = source{item: it}
		for _, argument := range block.Args {
			m.defineHidden(argument, it, 0)
		}
	}
	m.foldPart(it, ops)
	for _, op := range ops {
		m.addBranches(it, op)
	}
}
