package linalg

import (
	"strings"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
)

// product is an op that sums products. If quantized is not "", it names the one that first subtracts zero points.
type product struct {
	name      string
	pattern   pattern
	quantized string
}

var products = []product{
	{"dot", "k: k k -", ""},
	{"matvec", "mk: mk k m", ""},
	{"vecmat", "nk: k kn n", ""},
	{"matmul_transpose_a", "mnk: km kn mn", ""},
	{"matmul_transpose_b", "mnk: mk nk mn", ""},
	{"mmt4d", "mnkijl: mkil nkjl mnij", ""},
	{"batch_matvec", "bmk: bmk bk bm", ""},
	{"batch_vecmat", "bnk: bk bkn bn", ""},
	{"batch_matmul_transpose_a", "bmnk: bkm bkn bmn", ""},
	{"batch_matmul_transpose_b", "bmnk: bmk bnk bmn", ""},
	{"batch_mmt4d", "bmnkijl: bmkil bnkjl bmnij", ""},

	{"conv_1d", "wx: W x w", ""},
	{"conv_2d", "hwyx: HW yx hw", ""},
	{"conv_3d", "dhwzyx: DHW zyx dhw", ""},
	{"conv_1d_nwc_wcf", "nwfxc: nWc xcf nwf", ""},
	{"conv_1d_ncw_fcw", "nfwcx: ncW fcx nfw", ""},
	{"conv_2d_nhwc_hwcf", "nhwfyxc: nHWc yxcf nhwf", "conv_2d_nhwc_hwcf_q"},
	{"conv_2d_nhwc_fhwc", "nhwfyxc: nHWc fyxc nhwf", "conv_2d_nhwc_fhwc_q"},
	{"conv_2d_nchw_fchw", "nfhwcyx: ncHW fcyx nfhw", "conv_2d_nchw_fchw_q"},
	{"conv_2d_ngchw_fgchw", "ngfhwcyx: ngcHW fgcyx ngfhw", ""},
	{"conv_2d_ngchw_gfchw", "ngfhwcyx: ngcHW gfcyx ngfhw", "conv_2d_ngchw_gfchw_q"},
	{"conv_2d_nhwgc_gfhwc", "nhwgfyxc: nHWgc gfyxc nhwgf", "conv_2d_nhwgc_gfhwc_q"},
	{"conv_3d_ndhwc_dhwcf", "ndhwfzyxc: nDHWc zyxcf ndhwf", "conv_3d_ndhwc_dhwcf_q"},
	{"conv_3d_ncdhw_fcdhw", "nfdhwczyx: ncDHW fczyx nfdhw", ""},

	{"depthwise_conv_1d_nwc_wc", "nwcx: nWc xc nwc", ""},
	{"depthwise_conv_1d_ncw_cw", "nwcx: ncW cx ncw", ""},
	{"depthwise_conv_1d_nwc_wcm", "nwcmx: nWc xcm nwcm", ""},
	{"depthwise_conv_2d_nhwc_hwc", "nhwcyx: nHWc yxc nhwc", "depthwise_conv_2d_nhwc_hwc_q"},
	{"depthwise_conv_2d_nchw_chw", "nhwcyx: ncHW cyx nchw", ""},
	{"depthwise_conv_2d_nhwc_hwcm", "nhwcmyx: nHWc yxcm nhwcm", "depthwise_conv_2d_nhwc_hwcm_q"},
	{"depthwise_conv_3d_ndhwc_dhwc", "ndhwzyxc: nDHWc zyxc ndhwc", ""},
	{"depthwise_conv_3d_ncdhw_cdhw", "ndhwzyxc: ncDHW czyx ncdhw", ""},
	{"depthwise_conv_3d_ndhwc_dhwcm", "ndhwmzyxc: nDHWc zyxcm ndhwcm", ""},
}

// matmuls may be given other maps than these.
var matmuls = []product{
	{"matmul", "mnk: mk kn mn", "quantized_matmul"},
	{"batch_matmul", "bmnk: bmk bkn bmn", "quantized_batch_matmul"},
	{"batch_reduce_matmul", "bmnk: bmk bkn mn", ""},
}

// poolings have an op for each of their kinds.
var poolings = []struct {
	layout  string
	pattern pattern
	kinds   string
}{
	{"nwc", "nwcx: nWc x nwc", "sum max min max_unsigned min_unsigned"},
	{"ncw", "ncwx: ncW x ncw", "sum max"},
	{"nhwc", "nhwcyx: nHWc yx nhwc", "sum max min max_unsigned min_unsigned"},
	{"nchw", "nchwyx: ncHW yx nchw", "sum max"},
	{"ndhwc", "ndhwczyx: nDHWc zyx ndhwc", "sum max min"},
}

func productOps() (ops []named) {
	for _, p := range products {
		ops = append(ops, p.variants()...)
	}
	for _, p := range matmuls {
		variants := p.variants()
		variants[0].keepsMaps = mapsAttr
		ops = append(ops, variants...)
	}
	for _, p := range poolings {
		for kind := range strings.FieldsSeq(p.kinds) {
			ops = append(ops, p.pattern.op("pooling_"+p.layout+"_"+kind, 2, pool(kind), 0))
		}
	}
	return append(ops, named{
		name: "contract", inputs: 2, body: addProduct,
		keepsMaps: mapsAttr, check: verifyContraction, traits: ir.Contraction,
		maps: func(ir.Attrs, []*ir.Type) []affine.Map { return nil },
	})
}

func (p product) variants() []named {
	plain := p.pattern.op(p.name, 2, addProduct, ir.Contraction)
	if p.quantized == "" {
		return []named{plain}
	}
	return []named{plain, p.pattern.withZeroPoints().op(p.quantized, 4, addProduct, ir.Contraction)}
}

func (p pattern) op(name string, inputs int, body formula, traits ir.Trait) named {
	return named{
		name: name, inputs: inputs, body: body,
		maps: p.maps, keepsMaps: memoAttr, check: p.verifyWindows, traits: traits,
	}
}

func addProduct(b *body) *ir.Value {
	factor := func(i int) *ir.Value {
		x := b.promote(b.in[i])
		if len(b.in) == 2 {
			return x
		}
		return b.combine("sub", x, b.promote(b.in[i+2]))
	}
	return b.combine("add", b.out, b.combine("mul", factor(0), factor(1)))
}

// poolingFunctions has those that differ from the kind's own name.
var poolingFunctions = map[string]string{"sum": "add", "max": "max_signed", "min": "min_signed"}

func pool(kind string) formula {
	return func(b *body) *ir.Value {
		function, isSigned := poolingFunctions[kind]
		if !isSigned {
			function = kind
		}
		return b.combine(function, b.out, b.cast(b.in[0], b.out.Type(), !isSigned))
	}
}

func verifyContraction(op *ir.Op) error {
	maps := listedMaps(op)
	for i, m := range maps {
		if _, isProjection := m.Positions(); !isProjection {
			return op.Errorf("needs indexing map #%d to list different loops, and nothing else", i)
		}
	}
	if len(maps) != 3 {
		return nil
	}
	for loop := range maps[2].Dims {
		if !array.Uses(maps[2], loop) {
			return nil
		}
	}
	return op.Errorf("needs a loop to sum over, which its output lacks")
}
