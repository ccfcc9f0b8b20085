package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// byLastingNames pairs ops by the names of their results, in a notation whose compiler keeps those from pass to pass.
// A pass that builds the program anew gives the same names to other ops. It is known by the new name of the entry, which
// is the same function also if one of the two programs is in MLIR.
func (p *pairing) byLastingNames(before, after *ir.Snapshot) {
	if !hasLastingNames(before) && !hasLastingNames(after) {
		return
	}
	was, is := slices.IndexFunc(p.before, isEntry), slices.IndexFunc(p.after, isEntry)
	if was >= 0 && is >= 0 && !paired(p.before[was]) {
		p.join(p.before[was], p.after[is])
		return
	}
	if !hasLastingNames(before) || !hasLastingNames(after) {
		return
	}
	p.by(ifUnique, func(v *vertex, isBefore bool) hash {
		source := after.Source()
		if isBefore {
			source = before.Source()
		}
		if len(v.Results) == 0 || source.Name(v.Results[0].ID) == "" {
			return 0
		}
		return number(p.names, source.Name(v.Results[0].ID))
	})
}

func hasLastingNames(snapshot *ir.Snapshot) bool {
	return snapshot.Trailer != nil && snapshot.Trailer.Notation != ""
}

// isEntry reports whether an op is a public function.
func isEntry(v *vertex) bool {
	return v.parent != nil && v.symbol() != nil &&
		len(v.Regions) > 0 && v.Attrs.Get(ir.VisibilityAttr).Str() != "private"
}
