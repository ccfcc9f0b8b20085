package calibrate

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes"
	"github.com/passlens/passlens/core/passes/resource"
)

// These go by their names, since the page's first download lacks their packages.
const prepareQuantize, legalize = "tfl-prepare-quantize", "tfl-legalize-tf"

func indexOf(pipeline pass.Pipeline, name string) int {
	return slices.IndexFunc(pipeline, func(step pass.Step) bool { return step.Pass.Name == name })
}

func listed(name string) pass.Pipeline {
	pipeline, _ := pass.Parse(name) // the catalog has it
	return pipeline
}

// Into makes a pipeline quantize from samples. Unless it has [Pass], that goes in front of tfl-prepare-quantize, or else
// to the end. A model that is still in TensorFlow's dialect and has variables or calls is frozen first.
func Into(pipeline pass.Pipeline, root *ir.Op, samples []byte) pass.Pipeline {
	pipeline = slices.Clone(pipeline)
	prepare := indexOf(pipeline, prepareQuantize)
	if prepare >= 0 {
		options := map[string]string{"post-training-quantize": "true"}
		maps.Copy(options, pipeline[prepare].Options)
		pipeline[prepare].Options = options
	} else {
		prepare = len(pipeline)
	}
	if indexOf(pipeline, Pass.Name) < 0 {
		pipeline = slices.Insert(pipeline, prepare, pass.Step{Pass: pass.Lookup(Pass.Name)})
	}
	pipeline[indexOf(pipeline, Pass.Name)].Samples = samples
	isFrozen := indexOf(pipeline, resource.FreezeGlobalTensors.Name) >= 0
	if indexOf(pipeline, legalize) >= 0 && !isFrozen && needsFreezing(root) {
		return slices.Concat(listed(passes.FreezeModel.Name), pipeline)
	}
	return pipeline
}

func needsFreezing(root *ir.Op) bool {
	for op := range root.Walk() {
		if op.Is(tf.GlobalTensor) || op.Has(ir.Call) {
			return true
		}
	}
	return false
}

// ToInt8 returns the passes that take a float model to int8, from TensorFlow's dialect or from TensorFlow Lite's.
func ToInt8(root *ir.Op, samples []byte) pass.Pipeline {
	pipeline := listed(passes.ToLiteInt8.Name)
	for op := range root.Walk() {
		if op.Dialect() == "tfl" {
			return Into(pipeline[indexOf(pipeline, prepareQuantize):], root, samples)
		}
	}
	return Into(pipeline, root, samples)
}

// Of has a pipeline calibrate some function, and not the entry function.
func Of(pipeline pass.Pipeline, function string) pass.Pipeline {
	pipeline = slices.Clone(pipeline)
	pipeline[indexOf(pipeline, Pass.Name)].Options = map[string]string{"function": function}
	return pipeline
}
