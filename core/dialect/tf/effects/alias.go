package effects

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Resource numbers one thing that ops read and write, within one function.
type Resource int

// UnknownResource may be any resource.
const UnknownResource Resource = -1

// Aliases tells which resources each handle in one function may name. Distinct arguments name distinct resources,
// unless tf._resource_arg_unique_id says otherwise.
type Aliases struct {
	symbols *analysis.Symbols
	of      map[*ir.Value][]Resource
	holders map[Resource][]*ir.Value
	named   map[resourceName]Resource
	open    map[*ir.Op]bool // the calls that Source is inside of, to stop at recursion
}

// resourceName tells resources apart. Those that belong to one value have only that set.
type resourceName struct {
	kind, container, name, device string
	value                         *ir.Value
}

// AliasesIn analyses a function.
func AliasesIn(fn *ir.Op, symbols *analysis.Symbols) *Aliases {
	a := &Aliases{symbols, map[*ir.Value][]Resource{}, map[Resource][]*ir.Value{}, map[resourceName]Resource{}, map[*ir.Op]bool{}}
	for op := range fn.Walk() {
		for _, region := range op.Regions() {
			if region.Entry() != nil {
				a.nameArguments(op, region.Entry())
			}
		}
	}
	for op := range fn.WalkPost() {
		for _, result := range op.Results() {
			if tf.IsResource(result.Type()) {
				a.set(result, a.ofResult(op, result))
			}
		}
	}
	return a
}

func (a *Aliases) nameArguments(op *ir.Op, block *ir.Block) {
	for i, argument := range block.Args() {
		if !tf.IsResource(argument.Type()) {
			continue
		}
		name := resourceName{value: argument}
		if id := funcs.ArgAttrs(op, i).Get("tf._resource_arg_unique_id"); id != nil {
			name = resourceName{kind: "argument", name: id.String()}
		}
		a.set(argument, []Resource{a.resource(name)})
	}
}

func (a *Aliases) resource(name resourceName) Resource {
	if _, found := a.named[name]; !found {
		a.named[name] = Resource(len(a.named))
	}
	return a.named[name]
}

func (a *Aliases) set(value *ir.Value, resources []Resource) {
	a.of[value] = resources
	for _, resource := range resources {
		a.holders[resource] = append(a.holders[resource], value)
	}
}

// Of returns the resources that a handle may name, in order.
func (a *Aliases) Of(handle *ir.Value) []Resource {
	if resources := a.of[handle]; len(resources) > 0 && resources[0] != UnknownResource {
		return resources
	}
	return []Resource{UnknownResource}
}

// IsUnknown reports whether a handle may name any resource.
func (a *Aliases) IsUnknown(handle *ir.Value) bool { return a.Of(handle)[0] == UnknownResource }

// Sharing returns the handles that may name the same resource as this one, itself and the unknown ones included.
func (a *Aliases) Sharing(handle *ir.Value) []*ir.Value {
	var found ir.Set[*ir.Value]
	for _, resource := range append(slices.Clip(a.Of(handle)), UnknownResource) {
		found.AddAll(a.holders[resource]...)
	}
	return found.Items()
}

func (a *Aliases) union(handles ...*ir.Value) (resources []Resource) {
	for _, handle := range handles {
		resources = append(resources, a.Of(handle)...)
	}
	slices.Sort(resources)
	return slices.Compact(resources)
}

func (a *Aliases) ofResult(op *ir.Op, result *ir.Value) []Resource {
	i := result.Index()
	switch op.Name() {
	case "tf.TPUReplicatedInput", "tf.Cast":
		return a.union(op.Operands()...)
	case "tf.While":
		return a.ofLoopResult(op, a.symbols.Resolve(op.Attr("body")).Body(), i)
	case tf.WhileRegion:
		return a.ofLoopResult(op, op.Region(1).Entry(), i)
	case "tf.If", "tf.Case":
		return a.union(ir.Map(tf.Branches(op), func(branch *ir.Attr) *ir.Value {
			if k := a.PassedThrough(a.symbols.Resolve(branch).Body(), i); k >= 0 {
				return op.Operand(k + 1)
			}
			return nil
		})...)
	case tf.IfRegion, tf.CaseRegion:
		return a.union(ir.Map(op.Regions(), func(r *ir.Region) *ir.Value { return a.Source(r.Entry().Last().Operand(i)) })...)
	}
	if source := a.Source(result); source != result {
		return a.Of(source)
	}
	if name, allocates := allocatedName(op, result); allocates {
		return []Resource{a.resource(name)}
	}
	return []Resource{UnknownResource}
}

func allocatedName(op *ir.Op, result *ir.Value) (name resourceName, allocates bool) {
	shared := op.Attr("shared_name").Str()
	switch {
	case op.Is("tf.VarHandleOp", "tf.SummaryWriter") && shared != tf.AnonymousName:
		return resourceName{container: op.Attr("container").Str(), name: shared, device: tf.Device(op)}, true
	case op.Is("tf.VarHandleOp", "tf.SummaryWriter", "tf.AnonymousIterator", "tf.AnonymousIteratorV2", "tf.AnonymousIteratorV3",
		"tf.AnonymousMultiDeviceIterator", "tf.AnonymousMultiDeviceIteratorV3", "tf.StackV2"):
		return resourceName{value: result}, true
	case opspec.EffectsOf(op)&opspec.Allocates != 0 && len(opspec.Of(op).Effects) > 0:
		// All that is known is its kind, so it may be any other of that kind.
		return resourceName{kind: opspec.Of(op).Effects[0].Resource}, true
	}
	return name, false
}

// ofLoopResult follows a result back through any number of iterations, each of which may permute the handles.
func (a *Aliases) ofLoopResult(loop *ir.Op, body *ir.Block, i int) []Resource {
	var places ir.Set[int]
	for places.Add(i) {
		if i = a.PassedThrough(body, i); i < 0 {
			return []Resource{UnknownResource}
		}
	}
	return a.union(ir.Map(places.Items(), loop.Operand)...)
}

// PassedThrough returns which of its arguments a block returns as result i, or -1.
func (a *Aliases) PassedThrough(block *ir.Block, i int) int {
	if block == nil || i >= block.Last().NumOperands() {
		return -1
	}
	if source := a.Source(block.Last().Operand(i)); source.IsArg() && source.Block() == block {
		return source.Index()
	}
	return -1
}

// Source follows a value back through identities, calls and the ops that merely wrap others.
func (a *Aliases) Source(value *ir.Value) *ir.Value {
	for {
		op, i := value.Def(), value.Index()
		switch {
		case op.Is("tf.Identity", "tf.IdentityN"):
			value = op.Operand(i)
		case op.Is(executor.Graph, executor.Island, device.Launch, device.Cluster) && i < op.Body().Last().NumOperands():
			value = op.Body().Last().Operand(i)
		case op.Has(ir.Call) && !a.open[op]:
			a.open[op] = true
			k := a.PassedThrough(a.symbols.Callee(op).Body(), i)
			if delete(a.open, op); k < 0 || k >= op.NumOperands() {
				return value
			}
			value = op.Operand(k)
		default:
			return value
		}
	}
}
