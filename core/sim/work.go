package sim

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// work is what an op asks of a device. Only the shapes and element types of its tensors count.
type work struct {
	inputs, results []*tensor.Tensor
	matmul          Matmul
}

// free holds the ops that a compiler turns into nothing.
var free = map[string]bool{}

func init() {
	for name := range strings.FieldsSeq(`Const Identity IdentityN NoOp StopGradient PreventGradient Snapshot Reshape Squeeze
		ExpandDims Shape ShapeN Size Rank VariableShape ReadVariableOp AssignVariableOp XlaSharding EnsureShape ToBool
		BroadcastArgs BroadcastGradientArgs ConcatOffset InvertPermutation`) {
		free["tf."+name] = true
	}
	for name := range strings.FieldsSeq("pseudo_const pseudo_qconst no_value reshape squeeze expand_dims shape rank yield") {
		free["tfl."+name] = true
	}
	free["arith.constant"] = true
}

// workOf describes an op with these operands and results. One that changes variables reads and writes them.
func workOf(op *ir.Op, inputs, results []*tensor.Tensor) work {
	w := work{inputs: slices.Clone(inputs), results: slices.Clip(results)}
	for i, input := range inputs {
		if input.Variable != nil && input.Variable.Value != nil {
			if w.inputs[i] = input.Variable.Value; len(results) == 0 {
				w.results = append(w.results, input.Variable.Value)
			}
		}
	}
	if strings.Contains(op.Name(), "Gather") || strings.HasSuffix(op.Name(), "Slice") {
		w.inputs = results // They read only what they pick.
	}
	if len(results) == 1 && len(inputs) >= 2 {
		w.matmul = matmulOf(op, inputs, results[0].Shape)
	}
	return w
}

// matmulOf returns the product that an op comes down to, if any.
func matmulOf(op *ir.Op, inputs []*tensor.Tensor, result []int64) Matmul {
	switch name, a := op.Name(), inputs[0].Shape; {
	case op.Is("tf.Einsum", "tf.XlaEinsum"):
		equation, err := tensor.ParseEquation(op.Attr("equation").Str(), len(a), len(inputs[1].Shape))
		if err != nil {
			return Matmul{}
		}
		sizes := equation.Sizes(a, inputs[1].Shape)
		size := func(labels []rune) int64 {
			return ir.Product(ir.Map(labels, func(label rune) int64 { return sizes[label] }))
		}
		batch, rows, inner, columns := equation.Roles()
		return Matmul{size(batch), size(rows), size(inner), size(columns)}
	case len(result) < 2:
	case (strings.Contains(name, "MatMul") || op.Is("tfl.batch_matmul")) && len(a) >= 2:
		m := Matmul{ir.Product(result[:len(result)-2]), result[len(result)-2], a[len(a)-1], result[len(result)-1]}
		if op.Attr("transpose_a").Bool() || op.Attr("adj_x").Bool() {
			m.K = a[len(a)-2]
		}
		if len(inputs[1].Shape) == 2 {
			m.Batch, m.M = 1, m.Batch*m.M // All of the batch streams past the same weights.
		}
		return m
	case op.Is("tf.Conv2D", "tf.Conv3D"):
		return unrolled(inputs[1].Shape, result)
	case op.Is("tfl.conv_2d", "tfl.fully_connected") && len(inputs[1].Shape) > 1:
		filter := inputs[1].Shape
		return unrolled([]int64{ir.Product(filter[1:]), filter[0]}, result)
	case op.Is("tf.Conv2DBackpropInput", "tf.Conv3DBackpropInputV2"):
		m := unrolled(inputs[1].Shape, inputs[2].Shape)
		return Matmul{m.Batch, m.M, m.N, m.K}
	case op.Is("tf.Conv2DBackpropFilter", "tf.Conv3DBackpropFilterV2"):
		m := unrolled(result, inputs[2].Shape)
		return Matmul{m.Batch, m.K, m.M, m.N}
	}
	return Matmul{}
}

// unrolled returns the product of a convolution's patches with its filter.
func unrolled(filter, output []int64) Matmul {
	if len(filter) == 0 || ir.Product(filter) == 0 {
		return Matmul{}
	}
	features := filter[len(filter)-1]
	return Matmul{1, ir.Product(output) / features, ir.Product(filter) / features, features}
}

// A core keeps the two minor dimensions of a tensor in tiles of this size.
const sublanes, lanes = 8, 128

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func plainBytes(t *tensor.Tensor) int64 { return t.Len() * int64(t.Elem.ByteWidth()) }

func paddedBytes(t *tensor.Tensor) int64 {
	elements := int64(1)
	for axis, size := range t.Shape {
		switch len(t.Shape) - axis {
		case 1:
			size = roundUp(size, lanes)
		case 2:
			size = roundUp(size, sublanes)
		}
		elements *= size
	}
	return elements * int64(t.Elem.ByteWidth())
}

func totalBytes(tensors []*tensor.Tensor, size func(*tensor.Tensor) int64) (bytes int64) {
	for _, t := range tensors {
		bytes += size(t)
	}
	return bytes
}
