package graphdef

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// mainNodes returns the NodeDefs for the entry function.
func (x *exporter) mainNodes(main *ir.Op) []*proto.Message {
	w := x.newWriter(main, false)
	setUp := x.initializer(main)
	listed := func(key string) []string {
		return strings.FieldsFunc(main.Attr(entryAttr).Get(key).Str(), func(r rune) bool { return r == ',' })
	}
	w.addPlaceholders(main, listed("inputs"))
	last := distinct(w.sequence(main.Body(), nil))
	// A session runs only what its fetches need, so the results wait for the effects that no target stands for.
	w.nameResults(main, listed("outputs"), w.nameTargets(main, listed("control_outputs"), last))
	if setUp != nil {
		done := w.add(&draft{op: main, kind: "NoOp", controls: w.sequence(setUp.Body(), nil)})
		done.name = unique(w.taken, "init")
	}
	w.assignNames()
	return w.messages()
}

// nameTargets makes each of some names that of a node which runs its effects, and returns the other effects.
func (w *writer) nameTargets(main *ir.Op, targets []string, effects []*draft) []*draft {
	var named ir.Set[string]
	named.AddAll(targets...)
	byName, isEffect := map[string]*draft{}, map[*draft]bool{}
	for i, n := range effects {
		if n.wish == "" && len(effects) == len(targets) {
			n.wish = nodeName(targets[i], "") // the text had no locations
		}
		isEffect[n] = true
	}
	for _, n := range slices.Backward(w.nodes) {
		byName[n.wish] = n
	}
	for _, target := range targets {
		// Straight-line code has lost the edges of a node that only waits.
		switch n := byName[target]; {
		case n == nil:
			w.add(&draft{op: main, kind: "NoOp", wish: nodeName(target, ""), controls: effects})
		case n.kind == "NoOp" && !isEffect[n] && !n.op.Parent().Is(executor.Island):
			n.controls = effects
		}
	}
	return slices.DeleteFunc(slices.Clone(effects), func(n *draft) bool { return named.Has(n.wish) })
}

// endName returns that of argument or result i of some: its key in a signature, or else its entry in a list.
func endName(attrs ir.Attrs, listed []string, i, count int) string {
	if key := attrs.Get(tf.IndexPathAttr).At(0).Str(); key != "" || len(listed) != count {
		return strings.ReplaceAll(key, ":", "_")
	}
	return listed[i]
}

func (w *writer) addPlaceholders(main *ir.Op, listed []string) {
	// An import without ends keeps its placeholders beside the arguments that replace them.
	kept := map[string]*ir.Op{}
	for _, op := range main.Find("tf.Placeholder", "tf.PlaceholderV2") {
		if op.Unused() || executor.Wrapped(op.Parent()) == op && op.Parent().Result(0).Unused() {
			kept[op.Loc().Name()] = op
		}
	}
	for i, argument := range main.Body().Args() {
		attrs, t := funcs.ArgAttrs(main, i), argument.Type()
		name := strings.TrimSuffix(endName(attrs, listed, i, len(main.Body().Args())), ":0")
		name = cmp.Or(name, attrs.Get("tf._user_specified_name").Str(), ir.Loc{Attr: argument.Loc()}.Name())
		dataTypeOf(main, t)
		n := &draft{op: main, kind: "Placeholder", device: attrs.Get(tf.ArgDeviceAttr).Str()}
		if op := kept[name]; op != nil {
			n.device, n.attrs, w.replaced[op] = tf.Device(op), op.Attrs().Without(tf.DeviceAttr), n
		}
		n.attrs = n.attrs.With("dtype", ir.OfType(t.Elem())).With("shape", ir.Shape(t))
		n.name = unique(w.taken, nodeName(cmp.Or(name, "arg"+strconv.Itoa(i)), ""))
		w.ports[argument] = port{w.add(n), 0}
	}
}

// nameResults makes each result fetchable under its name, which may be NODE:INDEX.
func (w *writer) nameResults(main *ir.Op, listed []string, effects []*draft) {
	var names ir.Set[string]
	results, byName := main.Body().Last().Operands(), map[string]map[int]*ir.Value{}
	for i, result := range results {
		name, index := splitIndex(endName(funcs.ResultAttrs(main, i), listed, i, len(results)))
		name, index = nodeName(cmp.Or(name, "result_"+strconv.Itoa(i)), ""), max(index, 0)
		if other := byName[name][index]; other != nil && other != result || index >= maxOutputs {
			refuse(main, "result %d cannot have the name %q with the index %d", i, name, index)
		}
		if names.Add(name) {
			byName[name] = map[int]*ir.Value{}
		}
		byName[name][index] = result
	}
	for _, name := range names.Items() {
		if n := w.bearer(name, byName[name], effects); n == nil {
			w.forward(main, byName[name], effects).name = unique(w.taken, name)
		} else if n.name == "" {
			n.name = unique(w.taken, name)
		}
	}
}

// bearer returns the node that has a name already, and gives these values at these indexes, or nil.
func (w *writer) bearer(name string, values map[int]*ir.Value, effects []*draft) (n *draft) {
	for index, value := range values {
		p := w.port(value)
		if p.index != index || cmp.Or(p.name, p.wish) != name || n != nil && n != p.draft {
			return nil
		}
		n = p.draft
	}
	if slices.ContainsFunc(effects, func(effect *draft) bool { return effect != n }) {
		return nil
	}
	return n
}

// forward adds a node that waits for others, and gives values at their indexes.
func (w *writer) forward(op *ir.Op, values map[int]*ir.Value, waits []*draft) *draft {
	last := 0
	for index := range values {
		last = max(last, index)
	}
	var operands []*ir.Value
	for index := range last + 1 {
		operands = append(operands, cmp.Or(values[index], values[last]))
	}
	n := &draft{op: op, kind: "IdentityN", inputs: ir.Map(operands, w.port), controls: waits}
	if last == 0 {
		n.kind = "Identity"
	}
	n.derive(ir.TypesOf(operands), ir.TypesOf(operands))
	return w.add(n)
}

// initializer replaces the bound arguments of a SavedModel's function by ops, and returns a function that gives the
// variables their values and sets up the tables. That is nil if there is nothing to do.
func (x *exporter) initializer(main *ir.Op) *ir.Op {
	var setUps []*ir.Op
	for _, op := range main.Parent().Find(tf.SessionInitializer) {
		setUps = append(setUps, ir.Map(op.Attr("initializers").Elems(), x.symbols.Resolve)...)
	}
	var globals ir.Set[*ir.Op]
	for _, fn := range append(setUps, main) {
		if !fn.Is(funcs.Func) || fn.Body() == nil {
			refuse(main.Parent(), "one of its initializers is no function with a body")
		}
		globals.AddAll(x.unbind(fn)...)
	}
	if globals.Len()+len(setUps) == 0 {
		return nil
	}
	fn := funcs.New(ir.AtEnd(main.Parent().Body()), "", nil, nil)
	body := fn.Region(0).AddBlock()
	for _, global := range globals.Items() {
		b := ir.AtEnd(body).From(global)
		tf.Assign(b, handleOf(b, global), tf.Const(b, global.Attr("value")))
	}
	for _, setUp := range setUps {
		if len(setUp.Body().Args()) > 0 {
			refuse(setUp, "it is an initializer, and takes arguments that are not bound")
		}
		mapping := ir.Mapping{}
		for _, op := range setUp.Body().WithoutTerminator() {
			ir.AtEnd(body).Clone(op, mapping)
		}
	}
	ir.AtEnd(body).Op(funcs.Return, nil, nil)
	return fn
}

// unbind replaces the bound arguments of a function, and returns the global tensors among them.
func (x *exporter) unbind(fn *ir.Op) (globals []*ir.Op) {
	isBound := make([]bool, len(fn.Body().Args()))
	for i, argument := range fn.Body().Args() {
		global := x.symbols.Resolve(funcs.ArgAttrs(fn, i).Get(tf.BoundInputAttr))
		switch b := ir.AtStart(fn.Body()); {
		case global.Is(tf.Asset):
			file := ir.DenseStrings(ir.Tensor(tf.String), global.Attr("filename").Str())
			argument.ReplaceUses(tf.Const(b.From(global), file))
		case !global.Is(tf.GlobalTensor):
			continue
		case !global.HasAttr("value"):
			refuse(global, "it has no value, since the model came without its variables")
		default:
			argument.ReplaceUses(handleOf(b.From(global), global))
			globals = append(globals, global)
		}
		isBound[i] = true
	}
	funcs.EraseArgs(fn, func(i int) bool { return isBound[i] })
	return globals
}

func handleOf(b ir.Builder, global *ir.Op) *ir.Value {
	held := cmp.Or(global.Attr("type").Type(), global.Attr("value").Type())
	name := ir.Named("shared_name", ir.String(nodeName(ir.SymbolName(global), "")))
	return b.Value("tf.VarHandleOp", nil, ir.Tensor(tf.Resource(held)), name)
}
