package tpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
)

// program is what a _TPUCompileMlir compiles, or an XlaCallModule calls.
type program struct {
	*cluster
	compile *ir.Op
	symbols *analysis.Symbols
	// isForeign says that it was parsed from text, so that its IDs and positions mean nothing to the user.
	isForeign          bool
	main               *ir.Op
	arguments, results []sharding
}

// keyFormat is the text of the tensor with which one core's execute op finds its program.
const keyFormat = "program %d, core %d"

func programHandlers(h handlers) {
	h.add("tf._TPUCompileMlir", handler{run: compile})
	h.add(xlaCallModule, handler{run: callModule, runsOthers: true})
	h.add("tf.TPUExecute tf.TPUExecuteAndUpdateVariables", handler{run: execute, waits: true, runsOthers: true})
	h.add(`tf.TPUReplicateMetadata tf.TPUCompilationResult tf.TPUCompileSucceededAssert tf.TPUReshardVariables
		tf._XlaCompileMlirPlaceholderProgramKey`, handler{run: giveEmptyTexts})
}

func giveEmptyTexts(_ thread, c *call) ([]*tensor.Tensor, error) {
	return ir.Map(c.op.ResultTypes(), func(t *ir.Type) *tensor.Tensor { return text(t, "") }), nil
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

func compile(t thread, c *call) ([]*tensor.Tensor, error) {
	op := c.op
	index := slices.IndexFunc(t.programs, func(p *program) bool {
		return p.compile.Attr("mlir_module") == op.Attr("mlir_module") && p.compile.Attr("metadata") == op.Attr("metadata")
	})
	if index < 0 {
		root, foreign, err := compiledModule(t.snapshot, op)
		if err != nil {
			return nil, err
		}
		p := &program{compile: op, symbols: analysis.SymbolsOf(root), isForeign: foreign}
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

func execute(t thread, c *call) ([]*tensor.Tensor, error) {
	p, core := t.programOf(c.input("key"))
	if p == nil || core < 0 || core >= p.cores {
		return nil, errors.New("has no key of a compiled program as its last operand")
	}
	if t.replica == unknown {
		t.replica = p.replicaOn(ordinalOf(c.op))
	}
	arguments, variables, err := readVariables(c)
	if err != nil {
		return nil, err
	}
	t.cluster, t.onCore = p.cluster, true
	names := ir.Map(t.devices(), func(core *Device) string { return core.Name + " to execute its shard" })
	settle := func(byCore [][]*tensor.Tensor) ([][]*tensor.Tensor, error) { return t.runProgram(c.op, p, byCore) }
	results, err := t.meet(c.op, meetingKey{op: p.main, parties: fmt.Sprint(t.replica)}, names, core, arguments, settle)
	if err != nil {
		return nil, err
	}
	return updateVariables(c.op, variables, results)
}

// readVariables returns the arguments of an execute op, with their values in place of the variables that it reads.
func readVariables(c *call) (arguments []*tensor.Tensor, variables []*tensor.Variable, err error) {
	given := c.inputs("args")
	arguments = slices.Clone(given)
	for _, i := range c.op.Attr("device_var_reads_indices").Ints() {
		if i < 0 || i >= int64(len(given)) || given[i].Variable == nil || given[i].Variable.Value == nil {
			return nil, nil, fmt.Errorf("needs a variable that has a value as operand #%d", i)
		}
		variables = append(variables, given[i].Variable)
		arguments[i] = given[i].Variable.Value
	}
	return arguments, variables, nil
}

// updateVariables stores some of a program's results, and returns the others.
func updateVariables(op *ir.Op, variables []*tensor.Variable, results []*tensor.Tensor) ([]*tensor.Tensor, error) {
	kept := slices.Clone(results)
	for i, result := range op.Attr("device_var_updates_indices").Ints() {
		if i >= len(variables) || result >= int64(len(results)) {
			return nil, fmt.Errorf("updates a variable with result #%d, which its program does not have", result)
		}
		if result >= 0 {
			variables[i].Value, kept[result] = results[result], nil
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
			return nil, err
		}
		arguments = append(arguments, argument)
	}
	inside := t
	inside.code.Symbols = p.symbols
	if p.isForeign {
		inside.code.Site, inside.holder = op, p.compile
	}
	results, err := inside.function(p.main, p.main, arguments)
	if err != nil {
		return nil, err
	}
	taken := make([][]*tensor.Tensor, p.cores)
	for i, result := range results {
		if err := shardingAt(p.results, i).scatter(taken, result); err != nil {
			return nil, err
		}
	}
	return taken, nil
}
