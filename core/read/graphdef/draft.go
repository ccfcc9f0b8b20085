package graphdef

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// draft is a node that is being exported, or an argument of a function.
type draft struct {
	// op is the one that errors are about.
	op *ir.Op
	// kind is the node's op. Wish is the name from its location, and name the one that it gets.
	kind, wish, name, device string
	attrs                    ir.Attrs
	inputs                   []port
	controls                 []*draft
	// outputs says for each tensor how a function refers to it, as OUTPUT:INDEX.
	outputs    []string
	isArgument bool
}

// onlyInMLIR are the attributes that no node has.
var onlyInMLIR = []string{
	tf.DeviceAttr, ir.OperandSegmentsAttr, ir.ResultSegmentsAttr, outputNamesAttr, "arg_attrs", "res_attrs",
}

func newDraft(op *ir.Op, kind string) *draft {
	name := op.Loc().Name()
	attrs := op.Attrs().Without(onlyInMLIR...)
	return &draft{op: op, kind: kind, wish: nodeName(name, ""), device: tf.Device(op), attrs: attrs}
}

func (w *writer) draftOf(op *ir.Op) *draft {
	n := newDraft(op, strings.TrimPrefix(op.Name(), "tf."))
	switch {
	case op.Is(funcs.Call, "tf.LegacyCall"):
		callee := analysis.CalleeAttr(op)
		n.kind, n.attrs = w.functionName(op.Attr(callee)), n.attrs.Without(callee)
		for i := range op.NumResults() {
			n.outputs = append(n.outputs, resultName(i)+":0")
		}
		return n
	case op.Is("arith.constant") && op.Result(0).Type().IsTensor():
		n.kind = "Const"
	case op.Is("tensor.cast"):
		n.kind = "Identity"
	case op.Dialect() == "tf_device":
		refuse(op, "it is no node yet; the pipeline tf-dialect-to-executor-v2 lowers it once clusters are compiled")
	case !tf.Owns(op) || len(op.Regions()) > 0 || op.Def().Known && builtInDef(n.kind) == nil:
		refuse(op, "TensorFlow's runtime has no such op")
	case op.Is("tf.If", "tf.Case", "tf.While"):
		if op.Attr("is_stateless").Bool() {
			n.kind = "Stateless" + n.kind
		}
		n.attrs = n.attrs.Without("is_stateless", "shape_invariant")
	case op.Is("tf.StringFormat"):
		n.attrs = n.attrs.With("template", cmp.Or(op.Attr("template"), op.Attr("strtemplate"))).Without("strtemplate")
	case builtInDef(n.kind) == nil:
		n.outputs = op.Attr(outputNamesAttr).Strings()
		return n
	}
	n.derive(op.OperandTypes(), op.ResultTypes())
	n.deriveFromResults()
	return n
}

func resultName(i int) string { return "result" + strconv.Itoa(i) }

func draftOfFlow(op *ir.Op) *draft {
	kind, _, _ := strings.Cut(strings.TrimPrefix(op.Name(), "tf_executor."), ".")
	inputs, outputs := ir.TypesOf(executor.DataOperands(op)), ir.TypesOf(executor.Outputs(op))
	if op.Is(executor.Source) {
		inputs, outputs = outputs[:1], outputs[:1]
	}
	if len(outputs) > 0 && tf.IsRef(outputs[0]) && builtInDef("Ref"+kind) != nil {
		kind = "Ref" + kind
	}
	n := newDraft(op, kind)
	n.derive(inputs, outputs)
	return n
}

// derive sets the attributes that follow from the types of a node's inputs and outputs, and names the outputs.
func (n *draft) derive(inputs, outputs []*ir.Type) {
	def := builtInDef(n.kind)
	inputSizes := n.sizes(def.inputs, len(inputs), ir.OperandSegmentsAttr)
	outputSizes := n.sizes(def.outputs, len(outputs), ir.ResultSegmentsAttr)
	n.describe(def.outputs, outputSizes, outputs)
	n.describe(def.inputs, inputSizes, inputs)
	for i, arg := range def.outputs {
		for index := range outputSizes[i] {
			n.outputs = append(n.outputs, arg.name+":"+strconv.Itoa(index))
		}
	}
}

// sizes divides some tensors among the inputs or the outputs of a signature.
func (n *draft) sizes(args []argDef, count int, segments string) []int {
	sizes, open := slices.Repeat([]int{1}, len(args)), 0
	for _, arg := range args {
		if arg.isRun() {
			open++
		}
	}
	total := 0
	for i, arg := range args {
		stated := n.attrs.Get(arg.countAttr)
		switch {
		case !arg.isRun():
		case n.op.Attr(segments).Len() == len(args):
			sizes[i] = int(n.op.Attr(segments).IntAt(i))
		case open > 1 && stated != nil:
			sizes[i] = int(stated.Int())
		case open > 1 && arg.isList && n.attrs.Get(arg.typeAttr) != nil:
			sizes[i] = n.attrs.Get(arg.typeAttr).Len()
		default:
			sizes[i] = (count - len(args) + open) / open
		}
		total += sizes[i]
	}
	if total != count || slices.ContainsFunc(sizes, func(size int) bool { return size < 0 || size > count }) {
		refuse(n.op, "its operands and results are not as many as %s has", n.kind)
	}
	return sizes
}

func (n *draft) describe(args []argDef, sizes []int, types []*ir.Type) {
	for i, arg := range args {
		own := ir.Map(types[:sizes[i]], func(t *ir.Type) *ir.Attr {
			dataTypeOf(n.op, t)
			return ir.OfType(tf.DropRef(t.Elem()))
		})
		types = types[sizes[i]:]
		if arg.countAttr != "" {
			n.attrs = n.attrs.With(arg.countAttr, ir.Int64(len(own)))
		}
		switch {
		case arg.isList:
			n.attrs = n.attrs.With(arg.typeAttr, ir.Array(own...))
		case arg.typeAttr != "" && len(own) > 0:
			n.attrs = n.attrs.With(arg.typeAttr, own[0])
		}
	}
}

// deriveFromResults sets the attributes that an op of MLIR keeps in the shapes and the subtypes of its results.
func (n *draft) deriveFromResults() {
	op := n.op
	first := op.Result(0).Type()
	switch derived := opspec.Of(op).Derived; {
	case op.Is("tf.VarHandleOp"):
		n.attrs = n.attrs.With("dtype", ir.OfType(n.held().Elem())).With("shape", ir.Shape(n.held()))
	case op.Is("tf.EmptyTensorList", "tf.TensorListReserve") && !op.HasAttr("element_dtype"):
		n.attrs = n.attrs.With("element_dtype", ir.OfType(n.held().Elem()))
	case op.Is("tf.PlaceholderWithDefault"), op.Is("tf.Placeholder") && !op.HasAttr("shape"):
		n.attrs = n.attrs.With("shape", ir.Shape(first))
	case slices.Contains(derived, "output_shapes"):
		n.attrs = n.attrs.With("output_shapes", ir.Array(ir.Map(op.ResultTypes(), ir.Shape)...))
	case slices.Contains(derived, "shapes"):
		n.attrs = n.attrs.With("shapes", ir.Array(ir.Map(op.ResultTypes(), ir.Shape)...))
	}
}

func (n *draft) held() *ir.Type {
	subtypes := tf.Subtypes(n.op.Result(0).Type())
	if len(subtypes) != 1 {
		refuse(n.op, "the type of its result does not say what it holds")
	}
	return subtypes[0]
}

// dataTypeOf returns the DataType of a tensor that an op has.
func dataTypeOf(op *ir.Op, t *ir.Type) int64 {
	if !t.IsTensor() || numberOf(t) == 0 {
		refuse(op, "TensorFlow has no tensors of type %s", t)
	}
	return numberOf(t)
}
