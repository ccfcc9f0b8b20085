package sim

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
)

// program is what a _TPUCompileMlir compiles.
type program struct {
	*cluster
	compile            *ir.Op
	module             *module
	main               *ir.Op
	arguments, results []sharding
}

// keyFormat is the text of the tensor with which one core's execute op finds its program.
const keyFormat = "program %d, core %d"

var executeOps = []string{"tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables"}

func init() {
	handle(compile, "tf._TPUCompileMlir")
	handleBlocking(execute, executeOps...)
	handle(func(_ thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return ir.Map(op.ResultTypes(), func(t *ir.Type) *tensor.Tensor { return text(t, "") }), nil
	}, "tf.TPUReplicateMetadata", "tf.TPUCompilationResult", "tf.TPUCompileSucceededAssert", "tf.TPUReshardVariables",
		"tf._XlaCompileMlirPlaceholderProgramKey")
}

// text returns a string tensor of a declared type that starts with content.
func text(declared *ir.Type, content string) *tensor.Tensor {
	t := tensor.Zeros(tf.String)
	if size := declared.NumElements(); size > 0 && size <= 3 {
		t = tensor.Zeros(tf.String, declared.Shape()...)
	}
	t.Strings[0] = content
	return t
}

// compiledModule returns the module in the attribute of a compile op, and whether it had to be parsed from the text.
func compiledModule(snapshot *ir.Snapshot, compile *ir.Op) (root *ir.Op, foreign bool, err error) {
	source := compile.Attr("mlir_module")
	if node := snapshot.Embedded(source); node != nil {
		return ir.NewSnapshot(node, nil, snapshot.MaxOpID(), snapshot.MaxValueID()).Thaw().Root(), false, nil
	}
	parsed, err := pass.Load(source.Str())
	if err != nil {
		return nil, true, compile.Errorf("holds a program that cannot be read: %v", err)
	}
	return parsed.Root(), true, nil
}

func compile(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	index := slices.IndexFunc(t.programs, func(p *program) bool {
		return p.compile.Attr("mlir_module") == op.Attr("mlir_module") && p.compile.Attr("metadata") == op.Attr("metadata")
	})
	if index < 0 {
		root, foreign, err := compiledModule(t.snapshot, op)
		if err != nil {
			return nil, err
		}
		p := &program{compile: op, module: &module{Symbols: analysis.SymbolsOf(root)}}
		if foreign {
			p.module.holder = op
		}
		if p.main, err = entryFunction(root); err != nil {
			return nil, op.Errorf("holds a program without a function @main")
		}
		p.readMetadata(op.Attr("metadata").Str())
		index, t.programs = len(t.programs), append(t.programs, p)
	}
	results := make([]*tensor.Tensor, op.NumResults())
	for i := range results {
		results[i] = text(op.Result(i).Type(), fmt.Sprintf(keyFormat, index, i-1))
	}
	return results, nil
}

// programOf returns the program and the core that a key is for, or nil.
func (m *machine) programOf(key *tensor.Tensor) (p *program, core int) {
	var index int
	if len(key.Strings) == 0 {
		return nil, 0
	}
	if _, err := fmt.Sscanf(key.Strings[0], keyFormat, &index, &core); err != nil || index < 0 || index >= len(m.programs) {
		return nil, 0
	}
	return m.programs[index], core
}

func execute(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	last := len(inputs) - 1
	p, core := t.programOf(inputs[last])
	if p == nil || core < 0 || core >= p.cores {
		return nil, t.fault(op, "has no key of a compiled program as its last operand")
	}
	if t.replica == unknown {
		t.replica = p.replicaOn(ordinalOf(op))
	}
	arguments, variables := slices.Clone(inputs[:last]), op.Attr("device_var_reads_indices").Ints()
	for _, i := range variables {
		if i < 0 || i >= int64(last) || inputs[i].Variable == nil || inputs[i].Variable.Value == nil {
			return nil, t.fault(op, "needs a variable that has a value as operand #%d", i)
		}
		arguments[i] = inputs[i].Variable.Value
	}
	t.cluster, t.onCore = p.cluster, true
	names := ir.Map(t.devices(), func(core *Device) string { return core.Name + " to execute its shard" })
	results, err := t.meet(op, meetingKey{p.main, fmt.Sprint(t.replica)}, names, core, arguments,
		func(byCore [][]*tensor.Tensor) ([][]*tensor.Tensor, error) { return t.runProgram(op, p, byCore) })
	if err != nil {
		return nil, err
	}
	kept := slices.Clone(results)
	for i, result := range op.Attr("device_var_updates_indices").Ints() {
		if i >= len(variables) || result >= int64(len(results)) {
			return nil, t.fault(op, "updates a variable with result #%d, which its program does not have", result)
		} else if result >= 0 {
			inputs[variables[i]].Variable.Value, kept[result] = results[result], nil
		}
	}
	return slices.DeleteFunc(kept, func(result *tensor.Tensor) bool { return result == nil }), nil
}

// runProgram runs a program once for all cores of a replica, on what they brought, and returns what each gets back.
func (t thread) runProgram(op *ir.Op, p *program, byCore [][]*tensor.Tensor) ([][]*tensor.Tensor, error) {
	shardingAt := func(list []sharding, i int) sharding {
		if i < len(list) {
			return list[i]
		}
		return sharding{}
	}
	var arguments []*tensor.Tensor
	for i, parameter := range p.main.Body().Args() {
		argument, err := shardingAt(p.arguments, i).gather(byCore, parameter.Type())
		if err != nil {
			return nil, t.fault(op, "%v", err)
		}
		arguments = append(arguments, argument)
	}
	inside := t
	inside.module, inside.site = p.module, op
	results, err := inside.call(p.main, p.main, arguments)
	if err != nil {
		return nil, err
	}
	taken := make([][]*tensor.Tensor, p.cores)
	for i, result := range results {
		if err := shardingAt(p.results, i).scatter(taken, result); err != nil {
			return nil, t.fault(op, "%v", err)
		}
	}
	return taken, nil
}
