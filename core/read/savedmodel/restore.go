package savedmodel

import (
	"cmp"
	"path"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/read"
)

func isVariable(op *ir.Op) bool { return op.Is("tf.VarHandleOp", "tf.VariableV2", "tf.Variable") }

// variableName returns the name under which TensorFlow's runtime keeps the variable of an op.
func variableName(op *ir.Op) string {
	return path.Join(op.Attr("container").Str(), cmp.Or(op.Attr("shared_name").Str(), op.Loc().Name()))
}

// restorer follows the part of the graph that loads the checkpoint, to learn which key each variable is given.
type restorer struct {
	symbols *analysis.Symbols
	// passed has what each argument of a function is given by its first caller.
	passed ir.Mapping
	seen   ir.Set[*ir.Op]
	keys   map[string]string
}

// restoredKeys returns the key in the checkpoint for the name of each variable that is restored.
func (l *loader) restoredKeys() map[string]string {
	node := l.meta.Message("saver_def").Text("restore_op_name")
	if node == "" {
		return nil
	}
	fn := l.entry(l.meta.Message("saver_def"), "restore", read.Ends{Fetches: []string{asTarget(node)}})
	r := &restorer{symbols: analysis.SymbolsOf(l.Module), passed: ir.Mapping{}, keys: map[string]string{}}
	r.follow(fn)
	fn.Erase()
	return r.keys
}

func (r *restorer) follow(fn *ir.Op) {
	for op := range fn.Walk() {
		switch callee := r.symbols.Callee(op); {
		case callee.Is(funcs.Func) && len(callee.Body().Args()) == op.NumOperands() && r.seen.Add(callee):
			r.passed.Set(callee.Body().Args(), ir.Map(op.Operands(), r.origin))
			r.follow(callee)
		case op.Is(tf.AssignVariable, "tf.Assign"):
			variable, key := r.origin(op.Operand(0)).Def(), r.keyOf(r.origin(op.Operand(1)))
			if isVariable(variable) && key != "" {
				r.keys[variableName(variable)] = key
			}
		}
	}
}

// origin follows a value back through the ops that only hand it on.
func (r *restorer) origin(value *ir.Value) *ir.Value {
	for {
		switch def := value.Def(); {
		case def.Is(executor.Island):
			value = def.Body().Last().Operand(value.Index())
		case def.Is("tf.Identity", "tf.IdentityN"):
			value = def.Operand(value.Index())
		default:
			return r.passed.Get(value)
		}
	}
}

// keyOf returns the key from which a value is loaded, or "".
func (r *restorer) keyOf(value *ir.Value) string {
	load := value.Def()
	if !load.Is("tf.RestoreV2") {
		return ""
	}
	text := func(operand string) string {
		return opspec.Constant(r.origin(load.Input(operand))).At(value.Index()).Str()
	}
	return keyOfPart(text("tensor_names"), text("shape_and_slices"))
}
