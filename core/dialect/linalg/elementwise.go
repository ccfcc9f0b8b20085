package linalg

import (
	"strings"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
)

func elementwiseOps() []named {
	ops := []named{
		{name: "copy", inputs: 1, body: promoted, maps: samePlace},
		{name: "fill", inputs: 1, body: promoted, maps: samePlace, check: verifyFill},
		{name: "fill_rng_2d", inputs: 3, body: random, maps: pattern("ij: - - - ij").maps, keepsMaps: memoAttr},
		{name: "elementwise", body: ofKind, maps: identities, keepsMaps: mapsAttr},
		applying("max", "max_signed"),
		applying("min", "min_signed"),
	}
	const plain = "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf " +
		"add sub mul div div_unsigned powf select"
	for name := range strings.FieldsSeq(plain) {
		ops = append(ops, applying(name, name))
	}
	return ops
}

func applying(name, function string) named {
	body := func(b *body) *ir.Value { return b.apply(function, b.in...) }
	return named{name: name, inputs: arity(function), body: body, maps: samePlace}
}

func ofKind(b *body) *ir.Value { return b.apply(array.Word(b.draft.Attrs.Get("kind")), b.in...) }

func promoted(b *body) *ir.Value { return b.promote(b.in[0]) }

// identities index each operand as the last.
func identities(_ ir.Attrs, types []*ir.Type) []affine.Map {
	return ir.Map(types, func(*ir.Type) affine.Map { return affine.Identity(len(shapeOf(types[len(types)-1]))) })
}

// samePlace is identities, but an operand without dimensions serves for all elements.
func samePlace(attrs ir.Attrs, types []*ir.Type) []affine.Map {
	maps := identities(attrs, types)
	for i, t := range types {
		if len(shapeOf(t)) == 0 {
			maps[i].Results = nil
		}
	}
	return maps
}

func verifyFill(op *ir.Op) error {
	if t := op.Operand(0).Type(); isIndexed(t) {
		return op.Errorf("needs a scalar as its input, not %s", t)
	}
	return nil
}

// random hashes the indexes and a seed by two steps of a congruential generator, and scales that to a range.
func random(b *body) *ir.Value {
	low, high, seed := b.in[0], b.in[1], b.in[2]
	number := func(n int64, t *ir.Type) *ir.Value { return b.cast(b.constant(ir.Int64(n)), t, false) }
	counter := func(loop int) *ir.Value { return b.cast(Counter(b.Builder, loop), ir.I32, false) }
	stir := func(x, y *ir.Value) *ir.Value {
		sum := b.combine("add", x, y)
		product := b.combine("mul", sum, number(1103515245, ir.I32))
		return b.combine("add", product, number(12345, ir.I32))
	}
	middle := number(1<<31-1, ir.F64)
	column := counter(1)
	hash := stir(column, stir(counter(0), seed))
	positive := b.combine("add", middle, b.cast(hash, ir.F64, false))
	width := b.combine("sub", high, low)
	scale := b.combine("mul", width, b.constant(ir.Float(ir.F64, 2.3283064e-10)))
	return b.promote(b.combine("add", b.combine("mul", positive, scale), low))
}
