package sdy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// walker goes through a module from its public functions, so that a callee is as manual as its first caller.
type walker struct {
	*Survey
	// waiting has the functions that it has yet to reach.
	waiting map[string]*ir.Node
	// nested has the tuples that hold tuples. XLA lists all their leaves in a row, and not by index.
	nested map[ir.ID]bool
}

func (s *Survey) walk() {
	if s.spreads != nil {
		return
	}
	s.spreads = []Spread{}
	if mayBeSharded(s.snapshot.Root) {
		s.spreads = make([]Spread, s.snapshot.MaxValueID()+1)
		s.walkModule(s.snapshot.Root)
	}
}

// mayBeSharded spares most programs the walk, and its table.
func mayBeSharded(node *ir.Node) bool {
	if mentionsSharding(node.Attrs) || node.Def.Dialect == "sdy" || node.Def.Has(ir.SymbolTable) && isPartitioned(node) {
		return true
	}
	for child := range node.Children() {
		if mayBeSharded(child) {
			return true
		}
	}
	return false
}

func mentionsSharding(attrs ir.Attrs) bool {
	for _, attr := range attrs {
		if namesSharding(attr.Name) || strings.HasSuffix(attr.Name, "frontend_attributes") {
			return true
		}
		if attr.Name != "arg_attrs" && attr.Name != "res_attrs" {
			continue
		}
		if slices.ContainsFunc(attr.Value.Elems(), func(one *ir.Attr) bool { return mentionsSharding(one.Entries()) }) {
			return true
		}
	}
	return false
}

func (s *Survey) walkModule(module *ir.Node) {
	w := walker{s, map[string]*ir.Node{}, map[ir.ID]bool{}}
	around := Spread{Local: isPartitioned(module)}
	nameOf := func(node *ir.Node) string { return node.Attrs.Get(ir.SymbolNameAttr).Str() }
	for node := range module.Children() {
		if !isPublic(node) {
			w.waiting[nameOf(node)] = node
		}
	}
	for node := range module.Children() {
		if isPublic(node) {
			w.visit(node, around)
		}
	}
	for node := range module.Children() {
		w.reach(nameOf(node), around)
	}
}

func (w walker) reach(name string, around Spread) {
	if fn := w.waiting[name]; fn != nil {
		delete(w.waiting, name)
		w.visit(fn, around)
	}
}

// visit notes the values of an op and of all inside it. Around is what holds for every value there.
func (w walker) visit(node *ir.Node, around Spread) {
	if node.Def.Has(ir.SymbolTable) {
		w.walkModule(node)
		return
	}
	own := w.Stated(node.Attrs)
	carried := frontend(node.Attrs)
	switch {
	case carried.Get(inKey) != nil:
		// HLO has a manual computation as three calls: one that cuts the operands, the body, and one that joins.
		manual, _ := sharding.ParseAxes(carried.Get(manualAxesKey).Str())
		own, around = enter(w.Read(inKey, carried.Get(inKey)), manual, around)
	case callsManualBody(node):
		around = w.spreads[node.Operands[0]]
		around.Sharding = nil
	case own == nil && len(node.Operands) == 1 && isElementOfTuple(node) && !w.nested[node.Operands[0]]:
		tuple := w.spreads[node.Operands[0]]
		own, around.Manual, around.Local = elementOf(tuple.Sharding, node), tuple.Manual, tuple.Local
	}
	for i, result := range node.Results {
		w.note(result, ofValue(own, i, node.Results), around)
	}
	if len(node.Regions) > 0 {
		w.visitRegions(node, own, around)
	}
	if node.Name() == executor.Island {
		w.passOut(node)
	}
	for _, attr := range node.Attrs {
		w.follow(attr.Value, around)
	}
}

// passOut gives the results of an island what is known of the values that it yields.
func (w walker) passOut(island *ir.Node) {
	for op := range island.Children() {
		for i := 0; op.Def.Has(ir.Terminator) && i < min(len(op.Operands), len(island.Results)); i++ {
			w.spreads[island.Results[i].ID] = w.spreads[op.Operands[i]]
		}
	}
}

func (w walker) follow(attr *ir.Attr, around Spread) {
	if attr.Kind() == ir.SymbolAttr {
		w.reach(attr.Str(), around)
	}
	if attr.Kind() == ir.ArrayAttr {
		for _, element := range attr.Elems() {
			w.follow(element, around)
		}
	}
}

func (w walker) visitRegions(node *ir.Node, own *sharding.Sharding, around Spread) {
	arguments := w.Read("in_shardings", node.Attrs.Get("in_shardings"))
	switch {
	case node.Name() == ManualComputation:
		manual, _ := AxesIn(node.Attrs)
		if arguments != nil && len(arguments.Elements) == 0 {
			_, around = enter(own, manual, around)
		} else {
			arguments, around = enter(arguments, manual, around)
		}
	case node.Name() == "stablehlo.while" || node.Name() == "mhlo.while":
		arguments = own // It holds for a carried value all the way round.
	}
	for _, region := range node.Regions {
		for b, block := range region {
			for i, argument := range block.Args {
				var stated *sharding.Sharding
				if b == 0 {
					stated = ofValue(w.Stated(node.Attrs.Get("arg_attrs").At(i).Entries()), 0, block.Args[i:i+1])
					stated = cmp.Or(stated, ofValue(arguments, i, block.Args))
				}
				w.note(argument, stated, around)
			}
			for _, inner := range block.Ops {
				w.visit(inner, around)
			}
		}
	}
}

// enter returns what is left of some shardings inside a manual computation, and what holds for every value there.
func enter(outside *sharding.Sharding, manual []sharding.Axis, around Spread) (*sharding.Sharding, Spread) {
	around.Manual = slices.Concat(around.Manual, manual)
	if outside == nil {
		return nil, around
	}
	inside := &sharding.Sharding{Kind: sharding.Tuple}
	for _, element := range outside.Elements {
		inside.Elements = append(inside.Elements, element.Inside(around.Manual))
		if mesh := element.Mesh; mesh != nil && len(manual) > 0 && mesh.Count(around.Manual) == mesh.Size() {
			around.Local = true
		}
	}
	return inside, around
}

func (w walker) note(value ir.Definition, stated *sharding.Sharding, spread Spread) {
	spread.Sharding = stated
	switch {
	case stated == nil:
	case stated.Kind == sharding.Manual:
		spread.Local = true
	case len(spread.Manual) > 0 && stated.Kind == sharding.Tiled && !stated.Unnamed:
		spread.Sharding = stated.Inside(spread.Manual)
	}
	if stated != nil && slices.ContainsFunc(value.Type.Params(), isTuple) {
		w.nested[value.ID] = true
	}
	w.spreads[value.ID] = spread
	w.isSharded = w.isSharded || stated != nil || spread.Local
}

// ofValue picks the sharding of one of some values. If there is just one and it is a tuple, it has them all.
func ofValue(s *sharding.Sharding, i int, values []ir.Definition) *sharding.Sharding {
	if len(values) == 1 && isTuple(values[0].Type) {
		return s
	}
	return s.Element(i)
}

func isTuple(t *ir.Type) bool { return t.Kind() == ir.TupleKind }

func callsManualBody(node *ir.Node) bool {
	callee := cmp.Or(node.Attrs.Get("callee"), node.Attrs.Get("to_apply"))
	return len(node.Operands) > 0 && strings.Contains(callee.Str(), "xla.sdy.manual_computation_body")
}

func isElementOfTuple(node *ir.Node) bool {
	return len(node.Results) == 1 &&
		(strings.HasSuffix(node.Name(), ".get-tuple-element") || strings.HasSuffix(node.Name(), ".get_tuple_element"))
}

// elementOf returns the part of a tuple's sharding that an op picks.
func elementOf(tuple *sharding.Sharding, pick *ir.Node) *sharding.Sharding {
	index, err := strconv.Atoi(pick.Attrs.Get("index").Bare())
	if err != nil || index < 0 {
		return nil
	}
	return tuple.Element(index)
}
