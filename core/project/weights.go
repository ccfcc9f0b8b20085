package project

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// ParseOver reads a text that was typed over a step. Weights that it only names are those of the step. A name that
// the step lacks stays a name, since it does no harm in a part that an edit leaves as it was.
func ParseOver(step *ir.Snapshot, text string) (*ir.Snapshot, error) {
	program, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	weights := map[string][]*ir.Attr{} // the same bytes may stand under several types
	for node := range step.Root.Walk() {
		for _, attr := range node.Attrs {
			if name := attr.Value.WeightsName(); name != "" {
				weights[name] = append(weights[name], attr.Value)
			}
		}
	}
	for op := range program.Root().Walk() {
		for _, attr := range op.Attrs() {
			named, wanted := weights[attr.Value.Str()], attr.Value.Type()
			if named == nil || !ir.NamesWeights(attr.Value) {
				continue
			}
			fits := func(a *ir.Attr) bool {
				return a.Type().Elem() == wanted.Elem() && int64(a.Len()) == wanted.NumElements()
			}
			at := slices.IndexFunc(named, fits)
			if at < 0 || !wanted.IsStatic() {
				return nil, op.Errorf("has weights of %s, which do not fit %s", named[0].Type(), wanted)
			}
			op.SetAttr(attr.Name, named[at].Reshaped(wanted))
		}
	}
	return program.Freeze(), nil
}

// checkWeights refuses the result of an edit in which weights are still only a name.
func checkWeights(after *ir.Snapshot) error {
	for node := range after.Root.Walk() {
		for _, attr := range node.Attrs {
			if ir.NamesWeights(attr.Value) {
				return &Unplaced{Reason: "it gives a " + node.Name() + " weights that the step before it does not have"}
			}
		}
	}
	return nil
}
