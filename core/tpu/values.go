package tpu

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// replicated is a value that has a tensor for each replica or partition, among ops that run in lockstep.
type replicated struct{ lanes []interp.Value }

func (r *replicated) Type() *ir.Type { return r.lanes[0].Object.Type() }

// missing is the value on the side of a graph's Switch that was not taken.
type missing struct{}

func (missing) Type() *ir.Type { return ir.None }

func isMissing(v interp.Value) bool { return v.Object == missing{} }

func hasLanes(v interp.Value) bool {
	_, isReplicated := v.Object.(*replicated)
	return isReplicated
}

// lanesOf returns what each replica has of a value. One that all share has one lane.
func lanesOf(v interp.Value) []interp.Value {
	if r, isReplicated := v.Object.(*replicated); isReplicated {
		return r.lanes
	}
	return []interp.Value{v}
}

func joinLanes(values []interp.Value) interp.Value {
	var lanes []interp.Value
	for _, v := range values {
		lanes = append(lanes, lanesOf(v)...)
	}
	switch len(lanes) {
	case 0:
		return interp.Value{Object: missing{}}
	case 1:
		return lanes[0]
	}
	return interp.Value{Object: &replicated{lanes}}
}

func inLane(v interp.Value, lane int) interp.Value {
	if r, isReplicated := v.Object.(*replicated); isReplicated {
		return r.lanes[max(lane, 0)%len(r.lanes)]
	}
	return v
}

// Own returns what the thread's lane sees of a value.
func (t thread) Own(v interp.Value) interp.Value { return inLane(v, t.lane) }

// tensorIn returns the tensor that a value is, or nil.
func tensorIn(v interp.Value) *tensor.Tensor {
	t, _ := v.Object.(*tensor.Tensor)
	return t
}

func isTensor(v interp.Value) bool { return tensorIn(v) != nil }

// nothing stands for a value that has no numbers to show.
var nothing = &tensor.Tensor{Elem: ir.None}

// tensorsOf returns a tensor for each of the values that some names have. It copies no memory.
func tensorsOf(names []*ir.Value, values []interp.Value) []*tensor.Tensor {
	tensors := make([]*tensor.Tensor, len(values))
	for i, v := range values {
		if !names[i].Type().IsMemRef() {
			tensors[i] = interp.TensorOf(names[i].Type(), v)
		}
		if tensors[i] == nil {
			tensors[i] = nothing
		}
	}
	return tensors
}

func valuesOf(tensors []*tensor.Tensor) []interp.Value {
	return ir.Map(tensors, func(t *tensor.Tensor) interp.Value { return interp.Value{Object: t} })
}
