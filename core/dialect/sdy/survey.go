package sdy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// Survey is what a program says of how its values are spread over devices. It infers no sharding from another.
type Survey struct {
	snapshot *ir.Snapshot
	meshes   sharding.Meshes
	// lend gives meshes to a program that has none, and is nil once it has been asked.
	lend   func() sharding.Meshes
	parsed map[*ir.Attr]*sharding.Sharding
	// spreads is by value ID, and is made when it is first needed.
	spreads   []Spread
	isSharded bool
}

// Spread is what is known of one value.
type Spread struct {
	// Sharding is nil if the program states none.
	Sharding *sharding.Sharding
	// Manual has the axes of the manual computations around the value. Its type is already cut along them.
	Manual []sharding.Axis
	// Local says that its type is that on one device: all axes are manual, or the program has been partitioned.
	Local bool
}

// NewSurvey surveys a program. If that declares no mesh, it may borrow some to name axes by: XLA drops the meshes
// early, but goes on numbering the devices as they did. The lender may be nil.
func NewSurvey(snapshot *ir.Snapshot, lend func() sharding.Meshes) *Survey {
	return &Survey{
		snapshot: snapshot, meshes: MeshesIn(snapshot.Root), lend: lend, parsed: map[*ir.Attr]*sharding.Sharding{},
	}
}

// MeshesIn returns the meshes of a module and of those inside it.
func MeshesIn(module *ir.Node) sharding.Meshes {
	meshes := frontendMeshes(module.Attrs)
	for node := range module.Children() {
		if node.Name() == Mesh {
			meshes = withMesh(meshes, node.Attrs)
		} else if node.Def.Has(ir.SymbolTable) {
			meshes = append(meshes, MeshesIn(node)...)
		}
	}
	return meshes
}

// Meshes returns the program's own, or else those that it borrows.
func (s *Survey) Meshes() sharding.Meshes {
	if len(s.meshes) == 0 && s.lend != nil {
		s.meshes, s.lend = s.lend(), nil
	}
	return s.meshes
}

// shardingAttrs are the names under which an op or an argument has its own sharding, the most telling first.
var shardingAttrs = []string{
	"sdy.sharding", "out_sharding", "out_shardings", "mhlo.sharding", "_XlaShardingV2", "_XlaSharding", "sharding",
}

// Read returns the sharding that is the value of an attribute, or nil if it is none.
func (s *Survey) Read(name string, value *ir.Attr) *sharding.Sharding {
	isText := value.Kind() == ir.StringAttr || value.Kind() == ir.OpaqueAttr
	if !isText || !namesSharding(name) {
		return nil
	}
	found, isKnown := s.parsed[value]
	if !isKnown {
		if found, _ = sharding.Parse(value.Str(), s.Meshes()); found != nil {
			found = found.On(s.Meshes())
		}
		s.parsed[value] = found
	}
	return found
}

func namesSharding(name string) bool {
	return slices.Contains(shardingAttrs, name) || name == "in_shardings" || name == "manual_sharding" ||
		name == shardingKey || name == inKey || name == outKey
}

// Stated returns the sharding among the attributes of an op, an argument or a function's result, or nil. Shardy's
// comes before XLA's, which beside it may be only a placeholder.
func (s *Survey) Stated(attrs ir.Attrs) *sharding.Sharding {
	carried := frontend(attrs)
	found := cmp.Or(s.Read(shardingKey, carried.Get(shardingKey)), s.Read(outKey, carried.Get(outKey)))
	for _, name := range shardingAttrs {
		if found == nil || found.Element(0) != nil && !found.Element(0).HasTiles() {
			found = cmp.Or(s.Read(name, attrs.Get(name)), found)
		}
	}
	return found
}

// Of tells how a value is spread.
func (s *Survey) Of(value ir.ID) Spread {
	if s.walk(); int(value) >= len(s.spreads) {
		return Spread{}
	}
	return s.spreads[value]
}

// IsSharded reports whether anything is known of any value.
func (s *Survey) IsSharded() bool {
	s.walk()
	return s.isSharded
}

// LocalType returns the type on one device of a value whose type is t, or nil if that is not known.
func (v Spread) LocalType(t *ir.Type) *ir.Type {
	switch {
	case v.Local:
		return t
	case v.Sharding == nil:
		return nil
	}
	return v.Sharding.LocalType(t)
}

// NotStated is said of a value of which nothing is known.
const NotStated = "not stated"

// String gives the sharding in brief.
func (v Spread) String() string {
	switch {
	case v.Sharding != nil:
		return v.Sharding.String()
	case v.Local && len(v.Manual) > 0:
		return "manual " + sharding.AxesText(v.Manual)
	case v.Local:
		return "per device"
	}
	return NotStated
}

// isPartitioned reports whether XLA has made a module the program of one device. It then renames the entry, and in MLIR
// notes the sharding of the whole output.
func isPartitioned(module *ir.Node) bool {
	for fn := range module.Children() {
		if isPublic(fn) && strings.Contains(fn.Attrs.Get(ir.SymbolNameAttr).Str()+".", "_spmd.") && len(fn.Regions) > 0 {
			return true
		}
	}
	return module.Attrs.Get("mhlo.spmd_output_sharding") != nil
}

func isPublic(node *ir.Node) bool { return node.Attrs.Get(ir.VisibilityAttr).Str() != "private" }
