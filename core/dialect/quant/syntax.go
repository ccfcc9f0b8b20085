// Package quant is MLIR's dialect of quantized types.
package quant

import (
	"math"
	"strconv"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func parseType(p *syntax.Parser, name string) *ir.Type {
	parse := map[string]func(*syntax.Parser, *ir.Quant){"uniform": parseUniform, "any": parseAny, "calibrated": parseCalibrated}[name]
	if parse == nil {
		return nil
	}
	var q ir.Quant
	p.Expect("<")
	parse(p, &q)
	p.Expect(">")
	return ir.QuantType(q)
}

func parseStorage(p *syntax.Parser, q *ir.Quant) {
	word := p.Word()
	digits := word[1:]
	if len(digits) > 0 && digits[0] == 'i' {
		digits = digits[1:]
	}
	bits, err := strconv.Atoi(digits)
	if err != nil || bits < 1 || bits > 32 || word[0] != 'i' && word[0] != 'u' && word[0] != 's' {
		p.Failf("a quantized value is stored as an integer of up to 32 bits, such as i8 or u8, not as %s", word)
	}
	q.Signed, q.Bits = word[0] != 'u', bits
	low, high := ir.StorageRange(q.Signed, bits)
	if q.Min, q.Max = low, high; p.Accept("<") {
		q.Min = p.Int()
		p.Expect(":")
		if q.Max = p.Int(); q.Min < low || q.Max > high || q.Min >= q.Max {
			p.Failf("%d to %d is not a range within %s", q.Min, q.Max, word)
		}
		p.Expect(">")
	}
}

func parseExpressed(p *syntax.Parser, q *ir.Quant) {
	word := p.Word()
	if q.Expressed = ir.FloatType(word); q.Expressed == nil {
		p.Failf("a quantized value stands for a float, not for %s", word)
	}
}

func parseUniform(p *syntax.Parser, q *ir.Quant) {
	parseStorage(p, q)
	p.Expect(":")
	if parseExpressed(p, q); p.Accept(":") {
		q.Scheme, q.Axis = ir.PerAxis, int(p.Int())
	}
	p.Expect(",")
	scale := func() {
		value, zeroPoint := p.Float(), int64(0)
		if value < 0 || math.IsNaN(value) {
			p.Failf("a scale must be positive")
		}
		if p.Accept(":") {
			zeroPoint = p.Int()
		}
		q.Scales, q.ZeroPoints = append(q.Scales, value), append(q.ZeroPoints, zeroPoint)
	}
	if q.Scheme == ir.PerTensor {
		scale()
	} else if p.List("{", "}", scale); len(q.Scales) == 0 {
		p.Failf("a quantized axis needs a scale for each slice")
	}
}

func parseAny(p *syntax.Parser, q *ir.Quant) {
	q.Scheme = ir.AnyScheme
	if parseStorage(p, q); p.Accept(":") {
		parseExpressed(p, q)
	}
}

func parseCalibrated(p *syntax.Parser, q *ir.Quant) {
	q.Scheme = ir.Calibrated
	parseExpressed(p, q)
	p.Expect("<")
	q.Low = p.Float()
	p.Expect(":")
	q.High = p.Float()
	p.Expect(">")
}
