package tpu

import (
	"slices"
	"sort"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Convention carries one way to call a function through the steps that change its signature: those that turn tensors
// into memrefs, results into arguments, and memrefs into the pointers and numbers of llvm. The zero Convention knows of
// no earlier step.
type Convention struct {
	// Origin is the step that the arguments are to be made for.
	Origin *ir.Snapshot

	// typ is the last type that the function had before it was an llvm.func.
	typ *ir.Type
	// given counts the arguments that the caller gives. The others are room for results.
	given int
	// results say where those of the origin are found now.
	results []outlet
	// returned has, for each result of typ, the argument that it is, or -1.
	returned []int
	// wholeResults are those that the function last had in a program for several partitions that was not partitioned.
	wholeResults []outline
	// function is its name.
	function string
}

// Function returns the name that the function has in the step, or "" for the zero Convention.
func (c Convention) Function() string { return c.function }

// outlet is one of a function's results, or what it leaves in an argument.
type outlet struct {
	index      int
	isArgument bool
}

// ConventionAt returns that of a function at a step of a run, whose IR is given. For "" it is the entry function.
func ConventionAt(run history.Run, index int, last *ir.Snapshot, name string) (c Convention) {
	if !MayBeLowered(last) {
		return Convention{Origin: last}
	}
	if gridOf(last.Root.Attrs).Partitions > 1 {
		return partitionedConvention(run, index, last, name)
	}
	var earlier *ir.Snapshot
	for i := range index + 1 {
		step := last
		if i < index {
			step = run.Alone(i).After
		}
		if step == earlier {
			continue
		}
		earlier = step
		if fn, err := function(step.Thaw().Root(), name); err == nil {
			c = c.Next(step, fn)
		} else {
			c = Convention{Origin: step}
		}
	}
	return c
}

// partitionedConvention reads only the steps that it takes to find the last one before partitioning.
func partitionedConvention(run history.Run, index int, last *ir.Snapshot, name string) Convention {
	c := Convention{Origin: last}
	root := last.Thaw().Root()
	if !isPartitioned(root) || name != "" && name != EntryName(root) {
		return c
	}
	first := sort.Search(index, func(i int) bool { return isPartitioned(run.Alone(i).After.Thaw().Root()) })
	if first > 0 {
		if fn, err := entryFunction(run.Alone(first - 1).After.Thaw().Root()); err == nil && fn.Is(funcs.Func) {
			c.wholeResults = resultOutlines(fn)
		}
	}
	return c
}

// MayBeLowered reports whether earlier steps can have a bearing on how the functions of a step are called.
func MayBeLowered(step *ir.Snapshot) bool {
	if gridOf(step.Root.Attrs).Partitions > 1 {
		return true
	}
	for node := range step.Root.Children() {
		if node.Name() == llvm.Func || slices.ContainsFunc(node.Attrs.Get("function_type").Type().Inputs(), (*ir.Type).IsMemRef) {
			return true
		}
	}
	return false
}

// Next returns the convention after a step, in which the function is fn.
func (c Convention) Next(step *ir.Snapshot, fn *ir.Op) Convention {
	c.function = funcs.Name(fn)
	if !fn.Is(funcs.Func) {
		if c.typ == nil {
			c.Origin = step
		}
		return c
	}
	if module := fn.Parent(); gridOf(module.Attrs()).Partitions > 1 && !isPartitioned(module) {
		c.wholeResults = resultOutlines(fn)
	}
	t := funcs.Type(fn)
	moved, fits := c.movedResults(t)
	if !fits {
		c = c.anew(t)
		c.Origin = step
	} else {
		c.results = ir.Map(c.results, func(o outlet) outlet {
			if o.isArgument {
				return o
			}
			return moved[o.index]
		})
	}
	c.typ, c.returned = t, returnedArguments(fn)
	return c
}

// anew returns the convention of a type that is no lowering of the last.
func (c Convention) anew(t *ir.Type) Convention {
	c = Convention{typ: t, given: len(t.Inputs()), wholeResults: c.wholeResults, function: c.function}
	for i := range t.Results() {
		c.results = append(c.results, outlet{index: i})
	}
	return c
}

// movedResults says where each result of the last type is in a new one. It is false for a type that is no lowering.
func (c Convention) movedResults(t *ir.Type) (moved []outlet, fits bool) {
	before, inputs := c.typ.Inputs(), t.Inputs()
	if c.typ == nil || len(inputs) < len(before) || !slices.EqualFunc(before, inputs[:len(before)], holdSame) {
		return nil, false
	}
	gone, room := len(c.typ.Results())-len(t.Results()), inputs[len(before):]
	kept := 0
	for i, result := range c.typ.Results() {
		switch {
		case gone > 0 && len(room) > 0 && room[0].IsMemRef() && holdSame(result, room[0]):
			moved = append(moved, outlet{len(inputs) - len(room), true})
			gone, room = gone-1, room[1:]
		case gone > 0 && len(inputs) == len(before) && c.returned[i] >= 0:
			moved = append(moved, outlet{c.returned[i], true})
			gone--
		default:
			moved = append(moved, outlet{index: kept})
			kept++
		}
	}
	return moved, gone == 0 && len(room) == 0
}

// holdSame reports whether b is a, or a memref of the same numbers.
func holdSame(a, b *ir.Type) bool {
	return a == b || b.IsMemRef() && a.IsShaped() && asTensor(a) == asTensor(b)
}

func returnedArguments(fn *ir.Op) []int {
	returned := slices.Repeat([]int{-1}, len(funcs.Type(fn).Results()))
	for i, value := range ReturnOf(fn).Operands() {
		for value.Def().Is("memref.cast") {
			value = value.Def().Operand(0)
		}
		if value.Type().IsMemRef() && i < len(returned) {
			returned[i] = slices.Index(fn.Body().Args(), value)
		}
	}
	return returned
}

// of returns the convention by which a function is called.
func (c Convention) of(fn *ir.Op) Convention {
	switch {
	case fn.Is(funcs.Func) && funcs.Type(fn) != c.typ:
		return c.anew(funcs.Type(fn))
	case c.typ == nil:
		return c.anew(raisedType(fn))
	}
	return c
}
