package sdy

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/sharding"
)

func verifyMesh(op *ir.Op) error {
	if _, err := sharding.ParseMesh("", op.Attr("mesh").Str()); err != nil {
		return op.Errorf("has a fault in its mesh: %v", err)
	}
	return nil
}

// verifyShardings holds an op's shardings and axes against its types and its mesh. A mesh that is not declared is no
// fault, since a dump of one function lacks it.
func verifyShardings(op *ir.Op) error {
	if !op.Def().Known {
		return nil
	}
	axes, err := AxesIn(op.Attrs())
	if err != nil {
		return op.Errorf("has a fault in its axes: %v", err)
	}
	for _, name := range []string{"sharding", "out_sharding", "in_shardings", "out_shardings"} {
		s, err := ShardingIn(op, name)
		if err != nil {
			return err
		}
		types := op.ResultTypes()
		if name == "in_shardings" {
			types = op.OperandTypes()
		}
		if s == nil {
			continue
		}
		if s.Kind == sharding.Tuple && len(s.Elements) != len(types) && len(types) > 0 {
			return op.Errorf("has %d shardings in '%s' for %d values", len(s.Elements), name, len(types))
		}
		for i, t := range types {
			if err := verifyFit(op, s.Element(i), t, axes); err != nil {
				return err
			}
		}
	}
	return nil
}

func verifyFit(op *ir.Op, s *sharding.Sharding, t *ir.Type, axes []sharding.Axis) error {
	if s.Mesh == nil && len(s.Dims) == 0 || s.Kind == sharding.Maximal {
		return nil
	}
	if t.HasRank() && len(s.Dims) != t.Rank() {
		return op.Errorf("has a sharding of %d dimensions for a %s", len(s.Dims), t)
	}
	if s.Mesh == nil || len(s.Mesh.Axes) == 0 {
		return nil
	}
	if err := s.Mesh.Check(axes); err != nil {
		return op.Errorf("has a fault in its axes: %v", err)
	}
	return nil
}

// verifyComputation checks that the body takes and gives the op's values, or their tiles along the manual axes.
func verifyComputation(op *ir.Op) error {
	if op.Body() == nil || op.Body().Len() == 0 || !op.Body().Last().Is(Return) {
		return op.Errorf("needs a body that ends in %s", Return)
	}
	arguments, returned := ir.TypesOf(op.Body().Args()), op.Body().Last().OperandTypes()
	inputs := typesInside(op, "in_shardings", op.OperandTypes(), arguments)
	if err := opspec.SameTypes(op, "arguments", arguments, "its operands inside it", inputs); err != nil {
		return err
	}
	results := typesInside(op, "out_shardings", op.ResultTypes(), returned)
	return opspec.SameTypes(op, "returned values", returned, "its results inside it", results)
}

// typesInside returns the types that values have in a computation's body. Where the mesh is not known it takes them
// as they are written there.
func typesInside(op *ir.Op, name string, outside, written []*ir.Type) []*ir.Type {
	if !op.Is(ManualComputation) {
		return outside
	}
	manual, axesErr := AxesIn(op.Attrs())
	all, _ := ShardingIn(op, name)
	inside := slices.Clone(outside)
	for i := range min(len(outside), len(written)) {
		inside[i] = written[i]
		if s := all.Element(i); s != nil && axesErr == nil && s.Only(manual).LocalType(outside[i]) != nil {
			inside[i] = s.Only(manual).LocalType(outside[i])
		}
	}
	return inside
}
