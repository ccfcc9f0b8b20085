package bytecode

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// The codes of the quant dialect's types.
const (
	anyQuantCode = 1 + iota
	anyExpressedQuantCode
	calibratedQuantCode
	perTensorQuantCode
	perAxisQuantCode
)

func (c *cursor) quantType() *ir.Type {
	switch code := c.uint(); code {
	case anyQuantCode, anyExpressedQuantCode:
		q := c.storage(ir.AnyScheme)
		if code == anyExpressedQuantCode {
			q.Expressed = c.expressed()
		}
		q.Min, q.Max = c.int(), c.int()
		return c.checked(q)
	case calibratedQuantCode:
		return ir.QuantType(ir.Quant{Scheme: ir.Calibrated, Expressed: c.expressed(), Low: c.f64(), High: c.f64()})
	case perTensorQuantCode:
		return c.perTensorType()
	case perAxisQuantCode:
		return c.perAxisType()
	}
	return nil
}

func (c *cursor) storage(scheme ir.QuantScheme) ir.Quant {
	const isSigned = 1
	flags, stored := c.uint(), c.typ()
	if !stored.IsInt() || stored.Width() < 1 || stored.Width() > 32 {
		c.fail("a quantized value is stored as an integer of up to 32 bits, not as %.80s", stored)
	}
	return ir.Quant{Scheme: scheme, Signed: flags&isSigned != 0, Bits: stored.Width()}
}

func (c *cursor) expressed() *ir.Type {
	t := c.typ()
	if !t.IsFloat() {
		c.fail("a quantized value stands for a float, not for %.80s", t)
	}
	return t
}

func (c *cursor) perTensorType() *ir.Type {
	q := c.storage(ir.PerTensor)
	q.Expressed = c.expressed()
	q.Scales, q.ZeroPoints = repeat(1, c.f64), repeat(1, c.int)
	q.Min, q.Max = c.int(), c.int()
	return c.checked(q)
}

func (c *cursor) perAxisType() *ir.Type {
	q := c.storage(ir.PerAxis)
	q.Expressed, q.Axis = c.expressed(), int(int32(c.uint()))
	q.Min, q.Max = c.int(), c.int()
	q.Scales, q.ZeroPoints = list(c, c.f64), list(c, c.int)
	if len(q.Scales) == 0 || len(q.Scales) != len(q.ZeroPoints) {
		c.fail("a quantized axis has %d scales and %d zero points", len(q.Scales), len(q.ZeroPoints))
	}
	return c.checked(q)
}

func (c *cursor) checked(q ir.Quant) *ir.Type {
	if low, high := ir.StorageRange(q.Signed, q.Bits); q.Min < low || q.Max > high || q.Min >= q.Max {
		c.fail("%d to %d is not a range within %d bits", q.Min, q.Max, q.Bits)
	}
	if slices.ContainsFunc(q.Scales, func(scale float64) bool { return scale < 0 || math.IsNaN(scale) }) {
		c.fail("a scale must be positive")
	}
	return ir.QuantType(q)
}
