package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// vertex is an op in a program's flow of data.
type vertex struct {
	*ir.Node
	index           int
	parent, partner *vertex
	terminator      *vertex // of its last block
	// inputs has an entry for each operand. Values are followed into the regions that yield them, so that wrapping ops
	// in an island or a cluster, or unwrapping them, leaves the flow as it was.
	inputs []end
	users  []end
	// name is a number for the op's name, and content a hash of that and its attributes.
	name, content hash
	// scope is a number for the symbol that it lies in.
	scope hash
	// These hash all that leads to the op and all that follows from it: by name only, and by content.
	above, below [2]hash

	// The rest is set by [numbers.outlineOf].
	block *ir.BlockNode
	// last is the index of the last op inside it, or its own.
	last int
	// unwritten marks an op that the text leaves out, since it follows from its holder.
	unwritten bool
}

// end is an op's result or operand. For a block argument, it is the op that holds it, with a negative index.
type end struct {
	*vertex
	port int
	// value is the result or the argument.
	value ir.ID
}

type hash uint64

func (h hash) and(more hash) hash {
	h = (h ^ more) * 0x9e3779b97f4a7c15
	return h ^ h>>31 + 0x632be59bd9b4e019
}

// numbers gives interned things and names the same numbers in both programs.
type numbers struct {
	names map[string]hash
	attrs map[*ir.Attr]hash
}

func number[K comparable](table map[K]hash, key K) hash {
	n, known := table[key]
	if !known {
		n = hash(len(table) + 1).and(0)
		table[key] = n
	}
	return n
}

// flowOf lists a program's ops in the order of its text.
func (n numbers) flowOf(snapshot *ir.Snapshot) []*vertex {
	return n.flowThrough(snapshot, func(*ir.Node) bool { return false })
}

// flowThrough also follows values through the casts that isCast picks, which count as no users.
func (n numbers) flowThrough(snapshot *ir.Snapshot, isCast func(*ir.Node) bool) []*vertex {
	var flow []*vertex
	sources, yielded := make([]end, snapshot.MaxValueID()+1), make([]ir.ID, snapshot.MaxValueID()+1)
	var visit func(node *ir.Node, parent *vertex)
	visit = func(node *ir.Node, parent *vertex) {
		v := &vertex{Node: node, index: len(flow), parent: parent, name: number(n.names, node.Name())}
		v.content, flow = v.name, append(flow, v)
		for _, attr := range node.Attrs {
			v.content = v.content.and(number(n.names, attr.Name)).and(number(n.attrs, attr.Value))
		}
		if symbol := node.Attrs.Get("sym_name"); symbol != nil {
			v.scope = number(n.attrs, symbol)
		} else if parent != nil {
			v.scope = parent.scope
		}
		if parent != nil && node.Def.Has(ir.Terminator) {
			parent.terminator = v
		}
		passed := passedOn(node)
		if isCast(node) {
			passed = node.Operands
		}
		for i, result := range node.Results {
			if sources[result.ID] = (end{v, i, result.ID}); i < len(passed) {
				yielded[result.ID] = passed[i]
			}
		}
		for _, region := range node.Regions {
			for _, block := range region {
				for i, arg := range block.Args {
					sources[arg.ID] = end{v, -1 - i, arg.ID}
				}
				for _, child := range block.Ops {
					visit(child, v)
				}
			}
		}
	}
	visit(snapshot.Root, nil)
	for _, v := range flow {
		if v.parent != nil && v.Def.Has(ir.Terminator) && passedOn(v.parent.Node) != nil {
			continue
		}
		v.inputs = make([]end, 0, len(v.Operands))
		for i, value := range v.Operands {
			for hops := 0; yielded[value] != 0 && hops < 8; hops++ {
				value = yielded[value]
			}
			if source := sources[value]; source.vertex != nil {
				if v.inputs = append(v.inputs, source); source.port >= 0 && !isCast(v.Node) {
					source.users = append(source.users, end{v, i, value})
				}
			}
		}
	}
	hashFlow(flow)
	return flow
}

// passedOn returns the values that an op merely hands out of its one block, or nil.
func passedOn(node *ir.Node) []ir.ID {
	if len(node.Results) == 0 || len(node.Regions) != 1 || len(node.Regions[0]) != 1 {
		return nil
	}
	if block := node.Regions[0][0]; len(block.Args) == 0 && len(block.Ops) > 0 && block.Ops[len(block.Ops)-1].Def.Has(ir.Terminator) {
		return block.Ops[len(block.Ops)-1].Operands
	}
	return nil
}

func hashFlow(flow []*vertex) {
	for _, v := range flow {
		v.above = [2]hash{v.name, v.content}
		for _, input := range v.inputs {
			for i := range v.above {
				if v.above[i] = v.above[i].and(hash(input.port)); input.port >= 0 {
					v.above[i] = v.above[i].and(input.above[i])
				}
			}
		}
	}
	for _, v := range slices.Backward(flow) {
		var sums [2]hash // users have no order
		for _, user := range v.users {
			for i := range sums {
				sums[i] += user.below[i].and(hash(user.port))
			}
		}
		v.below = [2]hash{v.name.and(sums[0]), v.content.and(sums[1])}
	}
}
