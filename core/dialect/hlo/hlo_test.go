package hlo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// prelude ends inside the entry, where x is {{0, 1, 2}, {3, 4, 5}}.
const prelude = `HloModule m
sum { a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] add(a, b) }
larger { a = f32[] parameter(0) b = f32[] parameter(1) c = pred[] compare(a, b), direction=GT }
running { a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] add(a, b) d = (f32[], f32[]) tuple(c, c) }
minus { a = f32[2,3] parameter(0) b = f32[2,3] negate(a) }
twice { a = f32[2,3] parameter(0) b = f32[2,3] add(a, a) }
ENTRY e {
x = f32[2,3] constant({{0, 1, 2}, {3, 4, 5}})
zero = f32[] constant(0)
`

// outcome returns the results of some instructions, or their error.
func outcome(t *testing.T, instructions string) string {
	program, err := pass.Load(prelude + instructions + "}")
	if err != nil {
		t.Fatal(err)
	}
	report, err := tpu.Run(t.Context(), program.Freeze(), nil, tpu.Options{F32: true})
	if err != nil {
		return err.Error()
	}
	spell := func(r *tensor.Tensor) string { return fmt.Sprint(ir.Map(tensor.Count(r.Len()), r.At)) }
	return strings.Join(ir.Map(report.Results, spell), " ")
}

// The results follow from XLA's operation semantics, and from its description of tiled layouts.
var cases = [][2]string{
	{"r = f32[6] bitcast(x)", "[0 1 2 3 4 5]"},
	{"r = f32[3,2]{0,1} bitcast(x)", "[0 3 1 4 2 5]"},
	{"c = f32[2,3]{0,1} copy(x) r = f32[6] bitcast(c)", "[0 3 1 4 2 5]"},
	{"c = f32[2,3]{1,0:T(2,2)} copy(x) r = f32[8] bitcast(c)", "[0 1 3 4 2 0 5 0]"},
	{"c = f32[2,3]{1,0:T(2,2)} copy(x) r = f32[2,4]{1,0:T(2,2)S(1)} bitcast(c)", "[0 1 2 0 3 4 5 0]"},
	{"c = s16[2] constant({1, 2}) r = s32[] bitcast(c)", "[131073]"},
	{"c = s32[] constant(131073) r = s16[2] bitcast(c)", "[1 2]"},
	{"r = f32[5] bitcast(x)", "memory holds 6 elements"},

	{"p = pred[] constant(true) r = f32[2,3] conditional(p, x, x), true_computation=minus, false_computation=twice",
		"[-0 -1 -2 -3 -4 -5]"},
	{"p = pred[] constant(false) r = f32[2,3] conditional(p, x, x), branch_computations={minus, twice}",
		"[0 2 4 6 8 10]"},
	{"i = s32[] constant(-1) r = f32[2,3] conditional(i, x, x), branch_computations={minus, twice}", "[0 2 4 6 8 10]"},
	{"i = s32[] constant(0) r = f32[2,3] conditional(i, x), branch_computations={minus, twice}", "for each of its 2"},
	{"s = ((f32[2,3]), f32[2,3], s32[]) async-start(x), calls=twice r = f32[2,3] async-done(s)", "[0 2 4 6 8 10]"},
	{"s = ((f32[2,3]), f32[2,3], s32[]) call-start(x), to_apply=twice r = f32[2,3] call-done(s)", "[0 2 4 6 8 10]"},
	{"s = ((f32[2,3]), f32[1,1], s32[]) slice-start(x), slice={[1:2], [1:2]} r = f32[1,1] slice-done(s)", "[4]"},
	{"s = (f32[2,3], f32[2,3], u32[]) copy-start(x) r = f32[2,3] copy-done(s)", "[0 1 2 3 4 5]"},
	{"s = f32[2,3] all-reduce-start(x), replica_groups={}, to_apply=sum r = f32[2,3] all-reduce-done(s)",
		"[0 1 2 3 4 5]"},
	{"k = token[] after-all() r = f32[2,3] add-dependency(x, k)", "[0 1 2 3 4 5]"},

	{"t = (s32[], (f32[2])) constant((7, ({1, 2})))", "[7] [1 2]"},
	{"c = f32[100] constant({...})", "elided"},
	{"r = f32[1,2] slice(x), slice={[1:2], [0:3:2]}", "[3 5]"},
	{"r = f32[1,6] pad(x, zero), padding=-1_0x1_0_1", "[0 3 0 4 0 5]"},
	{"r = f32[2,2] reduce-window(x, zero), window={size=1x2 stride=1x2 pad=0_0x1_0}, to_apply=sum", "[0 3 3 9]"},
	{"r = f32[2,3] sort(x), dimensions={1}, to_apply=larger", "[2 1 0 5 4 3]"},
	{"r = (f32[2,1], s32[2,1]) topk(x), k=1, largest=false", "[0 3] [0 0]"},
	{"r = (f32[2,1], s32[2,1]) topk(x), k=1", "[2 5] [2 2]"},
	{"v = f32[6] reshape(x) r = (f32[6], f32[]) scan(v, zero), dimensions={0}, is_reverse=true, to_apply=running",
		"[15 15 14 12 9 5] [15]"},
	{"r = s32[] get-dimension-size(x), dimensions={1}", "[3]"},
	{"a = s32[] constant(3) b = s32[] constant(2) r = f32[3,2] dynamic-reshape(x, a, b)", "[0 1 2 3 4 5]"},
	{"one = f32[] constant(1) u = f32[2] rng(zero, one), distribution=rng_uniform r = f32[2] floor(u)", "[0 0]"},
	{"a = f32[2,2] constant({{4, 2}, {2, 10}}) r = f32[2,2] cholesky(a), lower=true", "[2 0 1 3]"},
	{"a = f32[2,2] constant({{2, 0}, {1, 1}}) r = f32[2,3] triangular-solve(a, x), left_side=true, lower=true, " +
		"transpose_a=NO_TRANSPOSE", "[0 0.5 1 3 3.5 4]"},
	{"v = f32[2] constant({3, 3}) r = f32[2,3] batch-norm-inference(x, v, v, v, v), epsilon=1, feature_index=0",
		"[-1.5 0 1.5 3 4.5 6]"},
	{"i = f32[1,2,3] reshape(x) k = f32[1,2,2] constant({{{1, 2}, {0, 0}}}) " +
		"r = f32[1,1,2] convolution(i, k), window={size=2 rhs_reversal=1}, dim_labels=bf0_oi0->bf0", "[1 4]"},
	{"r = f32[2,2] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={1}, operand_precision={highest,default}",
		"[5 14 14 50]"},
	{"r = f32[2,2] slice(x), slice={[a:b]}", "has 'a' in slice"},
	{"r = f32[2,3] frobnicate(x)", "10:1: error: 'hlo.frobnicate' op"},
}

func TestInstructions(t *testing.T) {
	for _, c := range cases {
		got, want := outcome(t, c[0]), c[1]
		if isError := want[0] != '['; isError && !strings.Contains(got, want) || !isError && got != want {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, want)
		}
	}
}
