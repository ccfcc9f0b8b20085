package tpu

import (
	"hash/fnv"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// compile builds the launch of the compile op. Its results are the status, and a program for each core.
func (l *lowering) compile(symbols *analysis.Symbols, asText bool) (*ir.Op, error) {
	fn, versions := symbols.Callee(l.call), symbols.Module().Attr("tf.versions")
	if fn == nil {
		return nil, l.call.Errorf("calls a function that is not defined")
	}
	metadata, err := l.metadata(fn)
	if err != nil {
		return nil, err
	}
	if versions == nil {
		return nil, symbols.Module().Errorf("needs tf.versions for the program that it compiles")
	}
	b := ir.Before(l.outer).From(l.call)
	module := programOf(fn, symbols, versions)
	text := ir.String(syntax.Print(module, syntax.Options{}))
	fingerprint := fnv.New64a()
	_, _ = fingerprint.Write([]byte(text.Str())) // a hash never fails
	metadata = metadata.WithInt(tpu.MetadataFingerprint, int64(fingerprint.Sum64()|1<<63))
	encoded := metadata.Encode()
	if asText {
		encoded = tpu.MetadataText(metadata)
	}
	var shapes []*ir.Value
	for _, operand := range l.call.Operands() {
		if !operand.Type().IsStatic() {
			shapes = append(shapes, b.Value("tf.Shape", ir.Values(operand), ir.Tensor(ir.I64, ir.Dynamic)))
		}
	}
	results := append(ir.Types(ir.Tensor(tf.String)), slices.Repeat(ir.Types(ir.Tensor(tf.String, 3)), l.cores)...)
	compile := b.Op(compileOp, shapes, results, ir.Named("metadata", ir.String(encoded)), ir.Named("mlir_module", text))
	compile.Program().Embed(text, module)
	return device.WrapInLaunch(compile, l.devices.Compiler), nil
}

// programOf returns a module with a copy of fn as @main, and of every function that it needs.
func programOf(fn *ir.Op, symbols *analysis.Symbols, versions *ir.Attr) *ir.Op {
	module := ir.NewOp(ir.State{Def: ir.Lookup("builtin.module"), Loc: fn.Loc(),
		Attrs: ir.MakeAttrs(ir.Named(ir.SymbolNameAttr, ir.String("module_unknown_graph")), ir.Named("tf.versions", versions))})
	module.AddRegion().AddBlock()
	own, copied := analysis.SymbolsOf(module), map[*ir.Op]bool{}
	for stack := []*ir.Op{fn}; len(stack) > 0; {
		next := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; copied[next] {
			continue
		}
		copied[next], stack = true, append(stack, symbols.Referenced(next)...)
		clone := next.Clone(nil)
		if ir.SetPrivate(clone); next == fn {
			clone.SetAttrs(clone.Attrs().Without(ir.VisibilityAttr).With(ir.SymbolNameAttr, ir.String("main")))
		}
		own.Insert(clone)
	}
	return module
}

func (l *lowering) metadata(fn *ir.Op) (tpu.Message, error) {
	marker := l.call.Attr("step_marker_location")
	if marker.Kind() != ir.StringAttr || tpu.StepMarker(marker.Str()) < 0 {
		return nil, l.call.Errorf("needs a step_marker_location such as STEP_MARK_AT_ENTRY")
	}
	var args, results []tpu.Message
	dynamic := l.call.Attr(dynamicArgsAttr).Ints()
	for i, t := range l.call.OperandTypes() {
		arg, err := l.describe(t)
		if err != nil {
			return nil, err
		}
		bounded := int64(0)
		if slices.Contains(dynamic, int64(i)) {
			bounded = 1
		}
		args = append(args, arg.WithMessages(tpu.ArgSharding, l.inputs[i].Message).WithInts(tpu.ArgBoundedDynamic, bounded).
			WithBool(tpu.ArgSameOnAllReplicas, funcs.ArgAttrs(fn, i).Get(tf.SameOnAllReplicasAttr).Bool()))
	}
	for _, sharding := range l.outputs {
		results = append(results, tpu.Message{}.WithMessages(tpu.ResultSharding, sharding.Message))
	}
	metadata := tpu.Message{}.WithMessages(tpu.MetadataArgs, args...).WithMessages(tpu.MetadataResults, results...).
		WithInt(tpu.MetadataReplicas, int64(len(l.devices.Cores))).WithInt(tpu.MetadataCores, int64(l.cores)).
		WithInt(tpu.MetadataStepMarker, tpu.StepMarker(marker.Str())).WithBool(tpu.MetadataUseSPMD, l.call.Attr(spmdAttr).Bool())
	if l.devices.XLA != nil {
		metadata = metadata.WithMessages(tpu.MetadataAssignment, l.devices.XLA)
	}
	if text := l.call.Attr("tpu_compile_options_proto"); text != nil {
		options, ok := tpu.ParseMessage(text.Str())
		if !ok {
			return nil, l.call.Errorf("has a tpu_compile_options_proto that is no protocol buffer")
		}
		metadata = metadata.WithMessages(tpu.MetadataOptions, options)
	}
	return metadata, nil
}

func (l *lowering) describe(t *ir.Type) (tpu.Message, error) {
	const parameter, variable = 1, 2
	dataType, kind := tpu.DataType(tf.DropSubtypes(tf.DropRef(t)).Elem().String()), int64(parameter)
	if dataType < 0 {
		return nil, l.call.Errorf("has an operand of type %s, which TensorFlow lacks", t)
	}
	if tf.IsResource(t) {
		kind = variable
	}
	dims := ir.Map(t.Shape(), func(size int64) tpu.Message { return tpu.Message{}.WithInt(1, size) })
	shape := tpu.Message{}.WithMessages(2, dims...).WithBool(3, !t.HasRank())
	return tpu.Message{}.WithInt(tpu.ArgType, dataType).WithMessages(tpu.ArgShape, shape).WithInt(tpu.ArgKind, kind), nil
}

// editArguments changes what a compile op's metadata says of its arguments.
func editArguments(compile *ir.Op, edit func(i int, arg tpu.Message) tpu.Message) error {
	metadata, ok := tpu.ParseMessage(compile.Attr("metadata").Str())
	if !ok {
		return compile.Errorf("has metadata that is no protocol buffer")
	}
	args := metadata.Messages(tpu.MetadataArgs)
	for i, arg := range args {
		args[i] = edit(i, arg)
	}
	compile.SetAttr("metadata", ir.String(metadata.WithMessages(tpu.MetadataArgs, args...).Encode()))
	return nil
}

// compileBehind returns the compile op that gives an execute op its program, or nil.
func compileBehind(execute *ir.Op) *ir.Op {
	launch := skipIdentities(execute.Operand(execute.NumOperands() - 1)).Def()
	if launch.Is(device.Launch) && device.WrapsOneOp(launch.Body()) && launch.Body().First().Is(compileOp) {
		return launch.Body().First()
	}
	return nil
}

func skipIdentities(value *ir.Value) *ir.Value {
	for value.Def().Is("tf.Identity", "tf.IdentityN") {
		value = value.Def().Operand(value.Index())
	}
	return value
}
