package ir

import (
	"slices"
	"strconv"
)

// QuantScheme tells the types of the quant dialect apart.
type QuantScheme uint8

// The schemes: !quant.uniform with one scale or one for each slice of an axis, !quant.any, and !quant.calibrated.
const (
	PerTensor QuantScheme = iota
	PerAxis
	AnyScheme
	Calibrated
)

// Quant describes a quantized type, in which real = scale × (stored − zero point).
type Quant struct {
	Scheme     QuantScheme
	Signed     bool
	Bits       int
	Min, Max   int64 // of the stored value
	Expressed  *Type // may be nil for AnyScheme
	Scales     []float64
	ZeroPoints []int64
	Axis       int
	Low, High  float64 // the real range, for Calibrated
}

// StorageRange returns the whole range of an integer.
func StorageRange(signed bool, bits int) (low, high int64) {
	if signed {
		return -1 << (bits - 1), 1<<(bits-1) - 1
	}
	return 0, 1<<bits - 1
}

// QuantType returns the type that q describes.
func QuantType(q Quant) *Type {
	return internType(q.text(), func() Type {
		q.Scales, q.ZeroPoints = slices.Clone(q.Scales), slices.Clone(q.ZeroPoints)
		return Type{kind: QuantKind, quant: &q, width: q.Bits}
	})
}

// Quant returns the description of t's element type, or nil if that is not quantized. The caller must not change it.
func (t *Type) Quant() *Quant { return t.Elem().orNone().quant }

// StorageText prints the stored integer, with its range if that is narrowed: i8<-127:127>.
func (q *Quant) StorageText() string {
	text := "u" + strconv.Itoa(q.Bits)
	if q.Signed {
		text = "i" + text[1:]
	}
	if low, high := StorageRange(q.Signed, q.Bits); q.Min != low || q.Max != high {
		text += "<" + strconv.FormatInt(q.Min, 10) + ":" + strconv.FormatInt(q.Max, 10) + ">"
	}
	return text
}

func (q *Quant) text() []byte {
	switch q.Scheme {
	case Calibrated:
		return []byte("!quant.calibrated<" + q.Expressed.text + "<" + FormatFloat(F64, q.Low) + ":" + FormatFloat(F64, q.High) + ">>")
	case AnyScheme:
		if q.Expressed == nil {
			return []byte("!quant.any<" + q.StorageText() + ">")
		}
		return []byte("!quant.any<" + q.StorageText() + ":" + q.Expressed.text + ">")
	}
	text := []byte("!quant.uniform<" + q.StorageText() + ":" + q.Expressed.text)
	opening, closing := ", ", ">"
	if q.Scheme == PerAxis {
		opening, closing = ":"+strconv.Itoa(q.Axis)+", {", "}>"
	}
	text = append(text, opening...)
	for i, scale := range q.Scales {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, FormatFloat(F64, scale)...)
		if q.ZeroPoints[i] != 0 {
			text = strconv.AppendInt(append(text, ':'), q.ZeroPoints[i], 10)
		}
	}
	return append(text, closing...)
}
