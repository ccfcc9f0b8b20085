package compare

import "github.com/passlens/passlens/core/ir"

// vertex is an op of one of two programs.
type vertex struct {
	*ir.Node
	parent, partner *vertex
	children        []*vertex
	block           *ir.BlockNode
	// region is the index of the parent's region that holds the op, and depth counts the ops around it.
	region, depth int
	// scopes counts the symbols around it, so that no op is paired into or out of an inner program.
	scopes int
	// producers has, for each operand, the op that defines it or that holds its block.
	producers []*vertex
	// name and content stand for the op itself, inputs for its producers, and users for the ops that use its results.
	name, content, inputs, users hash
	// wiring and userNames go by the names of those alone, and so outlast a change that runs through them.
	wiring, userNames hash
}

func verticesOf(snapshot *ir.Snapshot) (all []*vertex) {
	h := newHasher(snapshot)
	owners := make([]*vertex, snapshot.MaxValueID()+1)
	ports := make([]int32, snapshot.MaxValueID()+1)
	var visit func(v *vertex)
	visit = func(v *vertex) {
		v.name, v.content = hashOf(v.Name()), h.content(v.Node)
		all = append(all, v)
		for i, result := range v.Results {
			owners[result.ID], ports[result.ID] = v, int32(i)
		}
		scopes := v.scopes
		if v.symbol() != "" && v.parent != nil {
			scopes++
		}
		for r, region := range v.Regions {
			for _, block := range region {
				for i, argument := range block.Args {
					owners[argument.ID], ports[argument.ID] = v, int32(-1-i)
				}
				for _, op := range block.Ops {
					child := &vertex{Node: op, parent: v, block: block, region: r, depth: v.depth + 1, scopes: scopes}
					v.children = append(v.children, child)
					visit(child)
				}
			}
		}
	}
	visit(&vertex{Node: snapshot.Root})
	for _, v := range all {
		v.producers = ir.Map(v.Operands, func(value ir.ID) *vertex { return owners[value] })
		for i, producer := range v.producers {
			if producer == nil {
				continue
			}
			port := ports[v.Operands[i]]
			v.inputs = v.inputs.and(producer.content).and(hash(port))
			v.wiring = v.wiring.and(producer.name).and(hash(port)).and(hash(v.depth - producer.depth))
			if port >= 0 {
				producer.users += v.content.and(hash(i))
				producer.userNames += v.name.and(hash(i))
			}
		}
	}
	return all
}

func (v *vertex) symbol() string { return v.Attrs.Get(ir.SymbolNameAttr).Str() }

func join(a, b *vertex) { a.partner, b.partner = b, a }

func areFree(a, b *vertex) bool {
	return a != nil && b != nil && a.partner == nil && b.partner == nil && a.scopes == b.scopes
}

// pairInside pairs the symbols in two ops by their names, and all else that they hold as a diff pairs lines. So an op
// keeps its partner when a loop is wrapped around it, or when its block is split.
func pairInside(a, b *vertex) {
	symbols := map[[2]string]*vertex{}
	for _, child := range a.children {
		if child.symbol() != "" {
			symbols[[2]string{child.Name(), child.symbol()}] = child
		}
	}
	for _, child := range b.children {
		if twin := symbols[[2]string{child.Name(), child.symbol()}]; areFree(twin, child) {
			join(twin, child)
			pairInside(twin, child)
		}
	}
	ops := [2][]*vertex{unpairedIn(a, nil), unpairedIn(b, nil)}
	fixed := pairInOrder(ops, false)
	pairMoved(ops)
	from := pair{}
	for _, to := range append(fixed, pair{len(ops[0]), len(ops[1])}) {
		if from[0] < to[0] && from[1] < to[1] {
			pairInOrder([2][]*vertex{ops[0][from[0]:to[0]], ops[1][from[1]:to[1]]}, true)
		}
		from = pair{to[0] + 1, to[1] + 1}
	}
	pairProducers(ops[0], func(a, b *vertex) bool { return a.name == b.name })
}

func unpairedIn(v *vertex, found []*vertex) []*vertex {
	for _, child := range v.children {
		if child.partner == nil {
			found = unpairedIn(child, append(found, child))
		}
	}
	return found
}

// likeness is 0 for ops that neither say the same nor are wired alike, unless they may go byName.
func likeness(a, b *vertex, byName bool) int32 {
	saysSame, isWiredAlike := a.content == b.content, a.wiring == b.wiring
	if a.name != b.name || !areFree(a, b) || !byName && !saysSame && (!isWiredAlike || len(a.Operands) == 0) {
		return 0
	}
	own := points(saysSame, 3) + points(a.depth == b.depth, 1)
	inputs := points(isWiredAlike, 2) + points(a.inputs == b.inputs, 2)
	users := points(a.userNames == b.userNames, 1) + points(a.users == b.users, 2)
	return 1 + own + inputs + users
}

// pairInOrder aligns two lists of ops.
func pairInOrder(ops [2][]*vertex, byName bool) []pair {
	var contexts, contents [2][]hash
	for side := range ops {
		contents[side] = ir.Map(ops[side], func(v *vertex) hash { return v.content })
		contexts[side] = ir.Map(ops[side], func(v *vertex) hash {
			return v.content.and(v.inputs).and(v.users).and(hash(v.depth))
		})
	}
	score := func(i, j int) int32 { return likeness(ops[0][i], ops[1][j], byName) }
	pairs := align(pair{len(ops[0]), len(ops[1])}, score, contexts, contents)
	for _, p := range pairs {
		join(ops[0][p[0]], ops[1][p[1]])
	}
	return pairs
}

// pairMoved pairs ops that say the same in another place: those that paired ops use, and then those that are the only
// ones with their inputs.
func pairMoved(ops [2][]*vertex) {
	pairProducers(ops[0], func(a, b *vertex) bool { return a.content == b.content })
	alike := map[hash][2][]*vertex{}
	for side := range ops {
		for _, v := range ops[side] {
			if key := v.content.and(v.inputs); v.partner == nil {
				group := alike[key]
				group[side] = append(group[side], v)
				alike[key] = group
			}
		}
	}
	for _, group := range alike {
		if len(group[0]) == 1 && len(group[1]) == 1 && areFree(group[0][0], group[1][0]) {
			join(group[0][0], group[1][0])
		}
	}
}

// pairProducers goes from the last op to the first, so that it follows chains.
func pairProducers(ops []*vertex, fit func(a, b *vertex) bool) {
	for i := len(ops) - 1; i >= 0; i-- {
		user := ops[i]
		if user.partner == nil || len(user.producers) != len(user.partner.producers) {
			continue
		}
		for k, a := range user.producers {
			if b := user.partner.producers[k]; areFree(a, b) && fit(a, b) {
				join(a, b)
			}
		}
	}
}
