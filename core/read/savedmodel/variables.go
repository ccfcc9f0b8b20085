package savedmodel

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// bindVariables turns the nodes of restored variables, and those of assets, into bound arguments of their functions.
func (l *loader) bindVariables(entries []*ir.Op) {
	keys, assets := l.restoredKeys(), l.assetPaths()
	// What is written through a reference cannot become a resource.
	var written ir.Set[string]
	var restore []*ir.Op
	for _, fn := range entries {
		for _, op := range fn.Find("tf.VariableV2", "tf.Variable") {
			name := variableName(op)
			if op.Parent().Result(0).AnyUse(takesReference) && keys[name] != "" && written.Add(name) {
				restore = append(restore, op)
			}
		}
	}
	for _, fn := range entries {
		b := newBinder(fn)
		for _, op := range fn.Find("tf.VarHandleOp", "tf.VariableV2", "tf.Variable", "tf.Placeholder", "tf.Const") {
			name := variableName(op)
			switch {
			case !isVariable(op) && assets[name] != "":
				replaceNode(op, b.bind(l.asset(assets[name])))
			case isVariable(op) && written.Has(name) && op.Attr("shared_name").Str() == "":
				op.SetAttr("shared_name", ir.String(op.Loc().Name())) // so that it lasts in a text without locations
			case isVariable(op) && keys[name] != "" && !written.Has(name):
				bindVariable(op, b.bind(l.global(name, keys[name], tf.HeldType(op.Result(0)))))
			}
		}
		b.finish()
	}
	if len(restore) > 0 {
		l.restoreReferences(restore, keys)
	}
}

func takesReference(use ir.Use) bool {
	return use.Op.Is("tf.IsVariableInitialized", executor.Fetch) || slices.ContainsFunc(use.Op.ResultTypes(), tf.IsRef)
}

// assetPaths returns the path of the file that each of some nodes stands for.
func (l *loader) assetPaths() map[string]string {
	paths := map[string]string{}
	for _, asset := range l.meta.Messages("asset_file_def") {
		node, _, _ := strings.Cut(asset.Message("tensor_info").Text("name"), ":")
		paths[node] = assetPath(asset)
	}
	return paths
}

func assetPath(asset *proto.Message) string { return path.Join("assets", asset.Text("filename")) }

// declare makes a symbol of the module, in front of the functions.
func (l *loader) declare(kind, name string, attrs ...ir.NamedAttr) *ir.Op {
	b := ir.AtStart(l.Module.Body())
	if l.lastGlobal != nil {
		b = ir.After(l.lastGlobal)
	}
	l.lastGlobal = b.Op(kind, nil, nil, append(attrs, ir.Named(ir.SymbolNameAttr, ir.String(l.Symbol(name))))...)
	l.lastGlobal.SetLoc(ir.Loc{Attr: ir.Location(ir.NamedLocation, name)})
	return l.lastGlobal
}

func (l *loader) asset(file string) *ir.Op {
	if l.globals[file] == nil {
		l.globals[file] = l.declare(tf.Asset, file, ir.Named("filename", ir.String(file)))
	}
	return l.globals[file]
}

// global returns the global tensor for a key of the checkpoint. Without a checkpoint it has no value.
func (l *loader) global(name, key string, t *ir.Type) *ir.Op {
	if l.globals[key] != nil {
		return l.globals[key]
	}
	var value *ir.Attr
	if c := l.checkpoint; c != nil {
		if !c.has(key) {
			proto.Fail(fmt.Errorf("%s lacks the variable %q, so it is of another model", c.indexName(), name))
		}
		value = c.value(key)
		if !tf.CastCompatible(value.Type(), t) {
			proto.Fail(fmt.Errorf("%s has a %s for %q, which is a %s", c.indexName(), value.Type(), name, t))
		}
	}
	l.globals[key] = l.declare(tf.GlobalTensor, name,
		ir.Named("is_mutable", ir.Unit), ir.Named("type", ir.OfType(t)), ir.Named("value", value))
	return l.globals[key]
}

// binder adds bound arguments to a function.
type binder struct {
	fn        *ir.Op
	arguments map[*ir.Op]*ir.Value
	// symbols has what each is bound to, by its index.
	symbols map[int]*ir.Attr
}

func newBinder(fn *ir.Op) *binder { return &binder{fn, map[*ir.Op]*ir.Value{}, map[int]*ir.Attr{}} }

// finish declares the new arguments.
func (b *binder) finish() {
	funcs.SyncType(b.fn)
	funcs.UpdateArgAttrs(b.fn, func(i int, attrs ir.Attrs) ir.Attrs {
		return attrs.With(tf.BoundInputAttr, b.symbols[i])
	})
}

// bind returns the argument that is a global tensor or an asset.
func (b *binder) bind(global *ir.Op) *ir.Value {
	if b.arguments[global] != nil {
		return b.arguments[global]
	}
	t := ir.Tensor(tf.String)
	if global.Is(tf.GlobalTensor) {
		t = ir.Tensor(tf.Resource(global.Attr("type").Type()))
	}
	argument := b.fn.Body().AddArg(t)
	argument.SetLoc(global.Loc().Attr)
	b.arguments[global], b.symbols[argument.Index()] = argument, ir.Symbol(ir.SymbolName(global))
	return argument
}

// bindVariable gives the users of a variable's node a handle, or what is read from it if they had a reference.
func bindVariable(op *ir.Op, handle *ir.Value) {
	if op.Is("tf.VarHandleOp") {
		replaceNode(op, handle)
		return
	}
	value := tf.Read(ir.Before(op), handle, tf.DropRef(op.Result(0).Type()))
	op.Parent().Result(0).SetType(value.Type())
	op.Replace(value)
}

func replaceNode(op *ir.Op, value *ir.Value) {
	island := op.Parent()
	island.Result(0).ReplaceUses(value)
	executor.DropControlUses(executor.Control(island))
	island.Erase()
}

// restoreReferences adds an initializer that assigns their values to variables of TensorFlow 1.
func (l *loader) restoreReferences(variables []*ir.Op, keys map[string]string) {
	fn := funcs.New(ir.AtEnd(l.Module.Body()), l.Symbol("restore_references"), nil, nil)
	body, binder := fn.Region(0).AddBlock(), newBinder(fn)
	for _, variable := range variables {
		name, t := variableName(variable), tf.HeldType(variable.Result(0))
		b := ir.AtEnd(body).From(variable)
		reference := b.Clone(variable, nil).Result(0)
		value := tf.Read(b, binder.bind(l.global(name, keys[name], t)), t)
		assign := b.Op("tf.Assign", ir.Values(reference, value), ir.Types(reference.Type()))
		assign.SetLoc(graphdef.NodeLoc("Assign", name+"/restore"))
	}
	ir.AtEnd(body).Op(funcs.Return, nil, nil)
	binder.finish()
	l.initializeBy(fn, "restore_op")
}
