package shapes

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

// These are the ops of TensorFlow Lite that infer their own types.
func init() {
	defineMany("tfl.custom_tf", func(q query) (types []*ir.Type) {
		if body := q.Body(); body != nil && body.Len() > 1 && body.First().NumOperands() == len(q.operands) {
			types, _ = query{body.First(), q.operands, q.facts}.answer()
		}
		return types
	})
	define("tfl.reshape", reshape)
	defineMany("tfl.unpack", func(q query) []*ir.Type { return q.forAll(removeDim(q.in(0), q.Attr("axis").Int())) })
	define("tfl.conv_2d", func(q query) *ir.Type {
		if q.in(0).Rank() != 4 || q.in(1).Rank() != 4 || !q.hasWindow() {
			return nil
		}
		count := func(axis int, letter string) int64 {
			sweep, _ := kernel.SweepOf(ir.MakeAttrs(
				ir.Named("padding", q.Attr("padding")), ir.Named("strides", ir.Array(q.Attr("stride_"+letter))),
				ir.Named("dilations", ir.Array(q.Attr("dilation_"+letter+"_factor"))),
			), 0, q.in(0).Dim(axis), q.in(1).Dim(axis))
			return sweep.Count
		}
		return sized(q.in(0).Dim(0), count(1, "h"), count(2, "w"), q.in(1).Dim(0))
	})
	define("tfl.unidirectional_sequence_lstm", func(q query) *ir.Type {
		const outputState = 18
		if q.in(outputState).Rank() != 2 {
			return nil
		}
		return withDim(q.in(0), -1, q.in(outputState).Dim(1))
	})
}

func (q query) hasWindow() bool {
	return q.HasAttr("padding") && q.HasAttr("stride_h") && q.HasAttr("stride_w") && q.HasAttr("dilation_h_factor") && q.HasAttr("dilation_w_factor")
}
