package hlo_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

func TestMain(m *testing.M) {
	catalog.Install()
	_ = flag.Set("rapid.seed", "1") // the flag exists
	m.Run()
}

// canonical is as XLA prints it, but for the spaces in its literals.
const canonical = `HloModule jit_f, is_scheduled=true, input_output_alias={ {0}: (0, {}, may-alias) }, num_partitions=4

%sum (a: f32[], b: f32[]) -> f32[] {
  %a = f32[] parameter(0)
  %b = f32[] parameter(1)
  ROOT %add.1 = f32[] add(%a, %b)
}

%fused_computation (p: f32[2,3]) -> f32[3,2] {
  %p = f32[2,3]{1,0} parameter(0)
  %c = f32[2,3]{1,0} constant({{1, -inf, 0.1}, {nan, -0, 1e+20}})
  %mul = f32[2,3]{1,0} multiply(%p, %c)
  ROOT %t = f32[3,2]{0,1:T(8,128)S(1)} transpose(%mul), dimensions={1,0}
}

ENTRY %main.3 (x: f32[2,3], n: s32[<=8]) -> (f32[3,2], token[], ()) {
  %x = f32[2,3]{1,0} parameter(0), sharding={devices=[2,1,2]<=[4] last_tile_dim_replicate}
  %n = s32[<=8]{0} parameter(1)
  %fusion = f32[3,2]{0,1:T(8,128)S(1)} fusion(%x), kind=kLoop, calls=%fused_computation
  %all-reduce = f32[3,2]{1,0} all-reduce(%fusion), channel_id=1, replica_groups=mesh['x'=2,'y'=2] {'y'}, to_apply=%sum
  %big = u8[100]{0} constant({...})
  %pair = (pred[2]{0}, c64[]) constant(({true, false}, (1.5, -2)))
  %own = f8e4m3fn[] custom-call(), custom_call_target="a, \"b\"}", called_computations={%sum}, backend_config={"k":[1]}
  %token = token[] after-all()
  %none = () tuple()
  ROOT %out = (f32[3,2]{1,0}, token[], ()) tuple(%all-reduce, %token, %none), control-predecessors={%own}
}
`

func parse(t testing.TB, text string) *ir.Program {
	t.Helper()
	program, err := syntax.Parse(text)
	if err == nil {
		err = verify.Program(program)
	}
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func printed(t testing.TB, text string) string {
	t.Helper()
	return syntax.Print(parse(t, text).Root(), syntax.Options{})
}

func TestAModulePrintsAsItWasRead(t *testing.T) {
	for _, text := range []string{canonical, strings.ReplaceAll(canonical, "\n", "\r\n"), "\uFEFF// why\n" + canonical} {
		if diff := cmp.Diff(canonical, printed(t, text)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestShortAndOldSpellingsMeanTheSame(t *testing.T) {
	const want = `HloModule m

ENTRY %e (x: s32[2], y: s32[2]) -> s32[2] {
  %x = s32[2]{0} parameter(0)
  %y = s32[2]{0} parameter(1)
  ROOT %d = s32[2]{0} subtract(%x, %y)
}
`
	for _, text := range []string{
		"HloModule m\ne { y = s32[2] parameter(1) x = s32[2] parameter(0) d = s32[2] subtract(x, /*index=1*/y) }",
		"HloModule m\nENTRY %e (x: s32[2], y: s32[2]) -> s32[2]{0} {\n%x = s32[2]{0} parameter(0)\n" +
			"%y = s32[2]{0} parameter(1)\nROOT %d = s32[2]{0} subtract(s32[2]{0} %x,\n s32[2]{0} %y)\n, metadata={}}",
	} {
		if diff := cmp.Diff(want, printed(t, text)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAFusionHoldsItsComputation(t *testing.T) {
	program := parse(t, canonical)
	fusion := program.Root().Find("hlo.fusion")[0]
	got := ir.Map(fusion.Body().OpList(), (*ir.Op).Name)
	if want := []string{"hlo.constant", "hlo.multiply", "hlo.transpose", "hlo.return"}; !slices.Equal(got, want) {
		t.Errorf("the fusion holds %v", got)
	}
	if lines := program.Trailer.Source.Lines(fusion.Body().First().ID()); lines != (ir.Lines{First: 11, Last: 11}) {
		t.Errorf("its constant is on the lines %v", lines)
	}
	twice := strings.Replace(canonical, "  %big =", "  %again = f32[3,2] fusion(%x), calls=%fused_computation\n  %big =", 1)
	if functions := parse(t, twice).Root().Find("func.func"); len(functions) != 3 {
		t.Errorf("a computation of two fusions must stay one, but there are %d functions", len(functions))
	}
}

func TestTheGenericFormIsMLIR(t *testing.T) {
	generic := syntax.Print(parse(t, canonical).Root(), syntax.Options{Generic: true})
	if ops := parse(t, generic).Root().Find("hlo.all-reduce"); len(ops) != 1 || ops[0].Attr("channel_id").Str() != "1" {
		t.Errorf("got\n%s", generic)
	}
}

func TestMetadataIsALocation(t *testing.T) {
	const framed = `HloModule m
FileNames
1 "model.py"
FunctionNames
1 "<module>"
2 "layer"
FileLocations
1 {file_name_id=1 function_name_id=1 line=9 end_line=9 column=0 end_column=0}
2 {file_name_id=1 function_name_id=2 line=4 end_line=4 column=11 end_column=16}
StackFrames
1 {file_location_id=1 parent_frame_id=%d}
2 {file_location_id=2 parent_frame_id=%d}
ENTRY e { c = f32[] constant(1), metadata={op_name="jit(f)/mul" stack_frame_id=2} }`
	const stack = `"jit(f)/mul"(callsite("layer"("model.py":4:11 to :16) at "<module>"("model.py":9:0)))`
	const inPlace = `ENTRY e { c = f32[] constant(1),
		metadata={op_type="Mul" op_name="a/b" source_file="it\'s.py" source_line=3} }`
	for text, want := range map[string]string{
		fmt.Sprintf(framed, 0, 1): stack,
		fmt.Sprintf(framed, 1, 2): stack,
		inPlace:                   `fused["Mul:", "a/b"("it's.py":3:0)]`,
	} {
		if got := parse(t, text).Root().Find("hlo.constant")[0].Loc().Text(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFaultsAreLocated(t *testing.T) {
	deep := strings.Repeat("(", 300)
	for body, want := range map[string]string{
		"a = f32[] negate(b)":                                "2:18: no instruction 'b' comes before",
		"a = f33[] constant(1)":                              "2:5: HLO has no element type 'f33'",
		"a = negate(b)":                                      "2:5: expected a shape",
		"a = f32[2]{1} constant({1, 2})":                     "2:11: the layout {1} is no order of 1",
		"a = f32[3] constant({1, 2})":                        "2:21: this list has 2 items",
		"a = s8[] constant(300)":                             "2:19: expected a number of type s8",
		"a = f32[] parameter(1)":                             "2:1: this is parameter(1), where",
		"a = f32[] call(), to_apply=g":                       "2:28: there is no computation 'g'",
		"a = f32[] constant(1) a = f32[] constant(1)":        "2:23: there is already an instruction 'a'",
		"a = f32[] constant(1), x=\"open":                    "2:26: this string does not end",
		"a = f32[99999999999,99999999999] parameter(0)":      "2:8: this shape has too many elements",
		"a = " + deep:                                        "nested more than 256 levels",
		"a = f32[] constant(1) }\nHloModule n\nENTRY e { a ": "3:1: a second module starts here",
	} {
		_, err := syntax.Parse("HloModule m ENTRY e {\n" + body + "\n}")
		if err == nil || !strings.Contains(strings.Replace(err.Error(), " error:", "", 1), want) {
			t.Errorf("%.50s: got %v, want %s", body, err, want)
		}
	}
}

// readsBack holds that any text is refused with a place, or prints as one that reads back the same.
func readsBack(t interface{ Fatalf(string, ...any) }, text string) {
	program, err := syntax.Parse(text)
	if err != nil {
		if fault, isLocated := errors.AsType[*ir.Error](err); !isLocated || fault.Line < 1 {
			t.Fatalf("the error %v has no place", err)
		}
		return
	}
	first := syntax.Print(program.Root(), syntax.Options{})
	again, err := syntax.Parse(first)
	if err != nil {
		t.Fatalf("%v in\n%s", err, first)
	}
	if second := syntax.Print(again.Root(), syntax.Options{}); second != first {
		t.Fatalf("%s", cmp.Diff(first, second))
	}
}

func TestDamagedTextIsRefusedOrReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(len("HloModule "), len(canonical)).Draw(t, "from")
		to := min(len(canonical), from+rapid.IntRange(0, 30).Draw(t, "length"))
		patch := rapid.StringOfN(rapid.SampledFrom([]rune("{}()[],=% \"\n1a")), 0, 2, -1).Draw(t, "patch")
		readsBack(t, canonical[:from]+patch+canonical[to:])
	})
}

func FuzzParse(f *testing.F) {
	f.Add(strings.TrimPrefix(canonical, "HloModule "))
	f.Fuzz(func(t *testing.T, text string) { readsBack(t, "HloModule "+text) })
}
