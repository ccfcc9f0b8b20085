package linalg

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var FuseElementwiseOps = pass.Pass{
	Name: "linalg-fuse-elementwise-ops", Class: "LinalgElementwiseOpFusionPass", On: pass.Any, Run: fuseAll,
	Dialects: []string{"linalg"},
	Summary:  "Compute a chain of elementwise ops in one nest of loops",
	Doc: `If one linalg.generic makes a tensor element by element, and only one other reads it, the second can compute
		each element when it needs it. The tensor between them is then never stored, which saves memory and a trip
		through it. Constants and fills move into the body in the same way, and reshapes are pushed out of the way. Only
		generic ops on tensors fuse, so run linalg-generalize-named-ops first.`,
	Example: `
#same = affine_map<(i) -> (i)>
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %sum = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %0 = arith.addf %x, %y : f32
    linalg.yield %0 : f32
  } -> tensor<8xf32>
  %square = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%sum : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
  ^bb0(%x: f32, %out: f32):
    %0 = arith.mulf %x, %x : f32
    linalg.yield %0 : f32
  } -> tensor<8xf32>
  return %square : tensor<8xf32>
}`,
}

func fuseAll(c *pass.Context, root *ir.Op) error {
	structured := linalg.StructuredOps()
	own := []rewrite.Pattern{
		rewrite.On("fuse the op that makes an input", fuseProducer, linalg.Generic),
		rewrite.On("use the number that an input is filled with", inlineFills, linalg.Generic),
		rewrite.On("use the number that a constant input holds", inlineConstant, linalg.Generic),
		rewrite.On("write into an empty tensor", emptyOutputs, linalg.Generic),
		rewrite.On("drop unused and repeated operands", dropOperands, linalg.Generic),
		rewrite.On("drop what only feeds an unused result", dropCycles, linalg.Generic),
		rewrite.On("compute in the expanded shape", expandProducer, tensors.Expand),
		rewrite.On("pad before collapsing", padBeforeCollapse, "tensor.pad"),
		rewrite.On("compute in the shape before a collapse", expandConsumer, structured...),
		rewrite.On("expand before collapsing", expandBeforeCollapse, tensors.Expand),
	}
	return apply(c, root, true,
		own, dialect.CanonicalFor(formula.Apply), tensors.ReshapePatterns(), linalg.GenericPatterns(),
		[]rewrite.Pattern{rewrite.On("transpose a constant", transposeConstant, structured...)},
	)
}

const onBuffers = "it works on buffers, whose contents other ops may change"

func fuseProducer(r *rewrite.Rewriter, consumer *ir.Op) bool {
	if !linalg.OnTensors(consumer) {
		return r.Decline(onBuffers)
	}
	reason := "no input is the result of a structured op"
	for input := range linalg.NumInputs(consumer) {
		if !linalg.IsStructured(consumer.Operand(input).Def()) {
			continue
		}
		f := fusion{consumer: consumer, input: input, producer: consumer.Operand(input).Def()}
		obstacle := f.plan()
		if obstacle == "" {
			return f.carryOut(r)
		}
		reason = fmt.Sprintf("the %s that makes input #%d %s", f.producer.Name(), input, obstacle)
	}
	return r.Decline("%s", reason)
}

// fusion moves the body of a producer into the consumer of its result.
type fusion struct {
	producer, consumer *ir.Op
	input              int
	fused              linalg.Structured
	// turn leads from a turn of the consumer to the one of the producer that makes its element.
	turn affine.Map
	// kept lists the producer's outputs that the fused op needs too.
	kept []int
}

// plan returns why the two ops cannot be fused, or "".
func (f *fusion) plan() string {
	if !f.producer.Is(linalg.Generic) {
		return "is no linalg.generic; run linalg-generalize-named-ops first"
	}
	from, to := linalg.Of(f.producer), linalg.Of(f.consumer)
	made := from.Outputs[f.consumer.Operand(f.input).Index()]
	switch {
	case !from.IsParallel():
		return "has a reduction, so that no element is done before its loop ends"
	case !made.IsPermutation():
		return "does not write one element of its own in each turn"
	case !hasOneUse(f.producer):
		return "has other users, for which it would have to be computed a second time"
	}
	f.turn = compose(made.Inverse(), to.Inputs[f.input].Map)
	moved := func(operand linalg.Access) linalg.Access {
		return linalg.Access{Value: operand.Value, Map: compose(operand.Map, f.turn)}
	}
	f.fused = linalg.Structured{
		Inputs:  slices.Concat(to.Inputs[:f.input], ir.Map(from.Inputs, moved), to.Inputs[f.input+1:]),
		Outputs: to.Outputs, Reduces: to.Reduces,
	}
	const unmeasured = "gives the only operand from which the length of a loop is known"
	if !to.IsParallel() && !f.fused.HasLengths() {
		return unmeasured
	}
	var outputs []linalg.Access
	for i, output := range from.Outputs {
		rest := linalg.Structured{
			Inputs:  slices.Concat(from.Inputs, to.Inputs[:f.input], to.Inputs[f.input+1:]),
			Outputs: slices.Concat(from.Outputs[:i], from.Outputs[i+1:], to.Outputs),
			Reduces: make([]bool, max(len(from.Reduces), len(to.Reduces))),
		}
		if linalg.BodyReads(f.producer, len(from.Inputs)+i) || !rest.HasLengths() {
			f.kept, outputs = append(f.kept, i), append(outputs, moved(output))
		}
	}
	f.fused.Outputs = append(outputs, to.Outputs...)
	if !f.fused.HasLengths() {
		return unmeasured
	}
	return ""
}

func hasOneUse(op *ir.Op) bool {
	used := slices.DeleteFunc(slices.Clone(op.Results()), (*ir.Value).Unused)
	return len(used) == 1 && used[0].HasOneUse()
}

// compose returns the map that applies inner, and outer to its results.
func compose(outer, inner affine.Map) affine.Map {
	results := ir.Map(outer.Results, func(e *affine.Expr) *affine.Expr { return e.Replace(inner.Results, nil) })
	return affine.Map{Dims: inner.Dims, Results: results}
}

func (f *fusion) carryOut(r *rewrite.Rewriter) bool {
	inputs, made := linalg.NumInputs(f.producer), f.consumer.Operand(f.input)
	places := slices.Repeat([]int{dropped}, f.producer.NumOperands())
	for i := range inputs {
		places[i] = f.input + i
	}
	var yielded []*ir.Value
	for k, output := range f.kept {
		places[inputs+output] = len(f.fused.Inputs) + k
	}
	f.recount()
	fused := f.fused.Build(r.Builder)
	body := takeBody(fused, f.producer, places)
	end := body.Last()
	for _, output := range f.kept {
		yielded = append(yielded, end.Operand(output))
	}
	others := slices.Concat(body.Args()[:f.input], ir.Values(end.Operand(made.Index())),
		body.Args()[f.input+inputs:len(f.fused.Inputs)], body.Args()[len(f.fused.Inputs)+len(f.kept):])
	for i, argument := range f.consumer.Body().Args() {
		argument.ReplaceUses(others[i])
	}
	end.Erase()
	for _, inner := range f.consumer.Body().OpList() {
		body.Append(inner)
	}
	body.Last().SetOperands(append(yielded, body.Last().Operands()...)...)
	r.Replace(fused.Results()[len(f.kept):]...)
	f.producer.Erase()
	return true
}

// recount makes the producer's body compute its counters from those of the consumer.
func (f *fusion) recount() {
	indexes := linalg.Counters(f.producer)
	if len(indexes) == 0 {
		return
	}
	start := ir.AtStart(f.producer.Body())
	counters := make([]*ir.Value, f.turn.Dims)
	for loop := range counters {
		counters[loop] = linalg.Counter(start, loop)
	}
	for _, index := range indexes {
		own := f.turn.Results[index.Attr("dim").Int():][:1]
		index.Replace(slicing.OrFolded(formula.Formula{Results: own, Dims: counters}.Build(ir.Before(index))))
	}
}
