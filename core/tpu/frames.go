package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
)

// loopFrame is a TensorFlow 1 loop: the nodes from its Enters to its Exits. The graph itself is the outermost.
type loopFrame struct {
	parent *loopFrame
	nodes  []int
	// order has its nodes, and the first node of each loop inside it, each after what it needs.
	order []int
}

// framing tells which loop each node of a graph is in.
type framing struct {
	nodes  []interp.Step
	index  map[*ir.Op]int
	frames []*loopFrame
	outer  *loopFrame
}

func framingOf(nodes []interp.Step) *framing {
	f := &framing{nodes: nodes, index: map[*ir.Op]int{}, frames: make([]*loopFrame, len(nodes)), outer: &loopFrame{}}
	named := map[string]*loopFrame{}
	for i, node := range nodes {
		f.index[node.Op], f.frames[i] = i, f.frameOfInputs(node)
		switch name := node.Op.Attr("frame_name").Str(); {
		case node.Op.Is(executor.Enter):
			if named[name] == nil {
				named[name] = &loopFrame{parent: f.frames[i]}
			}
			f.frames[i] = named[name]
		case node.Op.Is(executor.Sink):
			f.frames[f.index[node.Op.Input("token").Def()]] = f.frames[i]
		}
	}
	for i, frame := range f.frames {
		for ; frame != nil; frame = frame.parent {
			frame.nodes = append(frame.nodes, i)
		}
	}
	f.arrange(f.outer)
	for _, frame := range named {
		f.arrange(frame)
	}
	return f
}

func (f *framing) frameOfInputs(node interp.Step) *loopFrame {
	for _, read := range node.Reads {
		frame := f.frames[f.index[read.Def()]]
		if read.Def().Is(executor.Exit) {
			frame = frame.parent
		}
		if frame != nil && frame != f.outer && !read.Def().Is(executor.Source) {
			return frame
		}
	}
	return f.outer
}

// within returns the loop directly inside a frame that holds a node. It is the frame for a node of its own, and nil for
// one outside it.
func (f *framing) within(frame *loopFrame, node int) *loopFrame {
	inner := f.frames[node]
	for inner != nil && inner != frame && inner.parent != frame {
		inner = inner.parent
	}
	return inner
}

func (f *framing) arrange(frame *loopFrame) {
	placed := map[int]bool{}
	var place func(node int)
	place = func(node int) {
		inner, members := f.within(frame, node), []int{node}
		if inner != nil && inner != frame {
			members = inner.nodes
		}
		if inner == nil || placed[members[0]] {
			return
		}
		placed[members[0]] = true
		for _, member := range members {
			for _, read := range f.nodes[member].Reads {
				place(f.index[read.Def()])
			}
		}
		frame.order = append(frame.order, members[0])
	}
	for _, node := range frame.nodes {
		place(node)
	}
}

// runFrame runs the nodes of a frame one by one, and again for as long as one hands a value to the next turn.
func (g *graphRun) runFrame(t thread, frame *loopFrame) error {
	carried := map[*ir.Op]interp.Value{}
	for turn := 0; turn == 0 || len(carried) > 0; turn++ {
		next := map[*ir.Op]interp.Value{}
		for _, i := range frame.order {
			var err error
			if inner := g.framing.within(frame, i); inner != frame {
				err = g.runFrame(t, inner)
			} else {
				err = g.runInTurn(t, &g.nodes[i], turn, carried, next)
			}
			if err != nil {
				return err
			}
		}
		carried = next
	}
	return nil
}

// runInTurn runs one node. Carried has what the turn before has left for each Source, and next gets that of this turn.
func (g *graphRun) runInTurn(t thread, node *interp.Step, turn int, carried, next map[*ir.Op]interp.Value) error {
	code, op := t.interpreter(), node.Op
	dead := slices.Repeat([]interp.Value{{Object: missing{}}}, op.NumResults())
	switch {
	case op.Is(executor.Source):
		results := []interp.Value{dead[0], {}, dead[0]}
		if value, isCarried := carried[op]; isCarried {
			results[0], results[2] = value, interp.Value{}
		}
		code.Finish(g.frame, node, results)
	case op.Is(executor.Enter) && turn > 0 && !op.Attr("is_constant").Bool():
		code.Finish(g.frame, node, dead)
	case op.Is(executor.Sink):
		operands, err := code.Operands(g.frame, node, nil)
		if err != nil || slices.ContainsFunc(operands, isMissing) {
			return err
		}
		next[op.Input("token").Def()] = operands[1]
		code.Finish(g.frame, node, nil)
		g.turns[op]++
		if g.turns[op] > code.MaxIterations {
			return code.Fault(op, fmt.Errorf("%w: it has not ended after %d iterations", interp.ErrEndless, turn))
		}
	default:
		return g.runNode(t, node)
	}
	return nil
}
