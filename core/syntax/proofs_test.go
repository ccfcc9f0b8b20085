package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func inFunction(body string) string {
	return "func.func @f(%m: memref<4xf32>, %i: index, %r: !my.buffer) {\n" + body + "\nreturn\n}"
}

func TestTypesAreGivenOnlyWhereProven(t *testing.T) {
	for body, want := range map[string]string{
		"%v = my.op %m[%i] : memref<4xf32>":                                "?",
		"%v = my.op %m, %i : memref<4xf32>, index":                         "?",
		"%v = my.op %m[%i] : (memref<4xf32>, index) -> !my.ptr, f32":       "!my.ptr",
		"%v:2 = my.op %i -> (f32, i8) {\n}":                                "f32 i8",
		"%v:2 = my.op %i -> f32":                                           "? ?",
		"%v = my.op %m : memref<4xf32> to memref<?xf32>":                   "memref<?xf32>",
		"%v = my.op %m, %r : memref<4xf32> -> !my.buffer":                  "?",
		"%u = my.make\n%v = my.op @g[%i](%u) : (!my.buffer{%i}) -> %u{%i}": "!my.buffer",
		"%v = my.op @g : (i32) -> i32":                                     "?",
		"%v = my.op %i : index -> tensor<4xf32> in !my.buffer":             "?",
		"%v = my.op %r : i8 -> %r{%i}":                                     "!my.buffer",
		"%v:2 = my.op %r -> (%r as !my.view{%i}, f32)":                     "!my.view f32",
		"%v = my.op\n%w = arith.addf %v, %v : f16":                         "f16",
		"%v = my.op\n%w = my.use %i, %v : index, f16 -> i1":                "f16",
		"%v = my.op\nmy.use ins(%v, %i : f16, index)":                      "f16",
		"%v = my.op\nmy.yield %v : f16":                                    "f16",
		"%v = my.op\n%w = my.splat %v : vector<4xf16>":                     "?",
		"%v = my.op\nmy.store %m[%v] : memref<4xf32>, vector<4xf32>":       "?",
		"%v = my.op\nmy.use %i, %v : f32, f16":                             "?",
		"%v = my.op\n%w = my.pack %m into %v : memref<4xf32> -> !my.tiles": "?",
	} {
		types := mustParse(t, inFunction(body)).Find("my.op")[0].ResultTypes()
		got := strings.Join(ir.Map(types, (*ir.Type).String), " ")
		if got = strings.ReplaceAll(got, ir.Unknown.String(), "?"); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestOperandsAreToldFromArgumentsAndTies(t *testing.T) {
	for body, want := range map[string][2]int{
		"%v = my.op %r[%i] : i8 -> %r as !my.buffer{%i}":                   {3, 0},
		"my.op %late {\nmy.end\n}\n%late = my.make":                        {1, 0},
		"my.op (%j, %k) = (%late, %i) {\nmy.end\n}\n%late = my.make":       {2, 2},
		"my.op %j {\nmy.use %j\n}\nmy.other {\n%j = my.make\n}":            {0, 1},
		"my.op (%j: f32) {\nmy.use %j\n}\n%j = my.make":                    {0, 1},
		"my.op ins(%late : f32) {\n^bb0(%x: f32):\nmy.end\n}\n%late = a.b": {1, 1},
		"my.op %i {\nread %r[%i] : !my.buffer\n}":                          {3, 0},
		"my.op %i : index,\nmy.next %i":                                    {1, 0},
		"my.op %i,\n%i : benefit(1), loc([%r])":                            {3, 0},
	} {
		root := mustParse(t, inFunction(body))
		again := mustParse(t, syntax.Print(root, syntax.Options{}))
		for _, op := range slices.Concat(root.Find("my.op"), again.Find("my.op")) {
			got := [2]int{op.NumOperands()}
			if op.Body() != nil {
				got[1] = len(op.Body().Args())
			}
			if got != want {
				t.Errorf("%s: got %v operands and arguments, want %v", body, got, want)
			}
		}
	}
}

func TestWhatIsReadPrintsAgain(t *testing.T) {
	bytePerBool := `dense<"0x` + strings.Repeat("010000", 40) + `"> : tensor<120xi1>`
	bitPerBool := `dense<"0x` + strings.Repeat("A1", 15) + `"> : tensor<120xi1>`
	for _, op := range []string{
		`"my.op"() {a = ` + bytePerBool + `, b = ` + bitPerBool + `} : () -> token`,
		`"my.op"() <{a = true}> {a = false} : () -> ()`,
		`"my.op"() <[1, 2]> : () -> ()`,
		"my.import private @tick(%arg0 : i32, %flags : i64) -> i64",
		"my.module @m(in %clk : i1) {\n    %wire = my.wire %clk\n  }",
	} {
		if got := syntax.Print(mustParse(t, op), syntax.Options{}); !strings.Contains(got, op) {
			t.Errorf("%s is not in\n%s", op, got)
		}
	}
}

func TestAnArgumentKeepsItsLocation(t *testing.T) {
	root := mustParse(t, "my.func @k(%arg0: f32 loc(\"x\"(#at))) {\nmy.return\n}\n#at = loc(\"k.py\":2:0)")
	for want, located := range map[string]bool{`(%arg0: f32 loc("x"("k.py":2:0)))`: true, "(%arg0: f32)": false} {
		if got := syntax.Print(root, syntax.Options{Locations: located}); !strings.Contains(got, want) {
			t.Errorf("%s is not in\n%s", want, got)
		}
	}
}

func TestBooleansReadAlikeInBothEncodings(t *testing.T) {
	read := func(digits string) []int64 {
		attr, err := syntax.ParseAttr(`dense<"0x` + digits + `"> : tensor<128xi1>`)
		if err != nil {
			t.Fatal(err)
		}
		return attr.Ints()
	}
	bits, bytes := read(strings.Repeat("05", 16)), read(strings.Repeat("0100010000000000", 16))
	if !slices.Equal(bits, bytes) {
		t.Errorf("got %v and %v", bits, bytes)
	}
}

func TestSpacingMakesNoOtherType(t *testing.T) {
	const text = "%0 = \"a.b\"() : () -> !my.t<[5, 2], \"a b\">\n\"a.c\"(%0) : (!my.t<[5,2],\"a b\">) -> ()"
	mustParse(t, text)
	if _, err := syntax.Parse(strings.Replace(text, "a b", "ab", 1)); err == nil {
		t.Error("a space in a string made no difference")
	}
}

func TestPartsOfASplitFileAreSeparate(t *testing.T) {
	part := func(name string) string {
		return "#a = \"" + name + "\"\nfunc.func private @f() attributes {a = #a} loc(#l)\n#l = loc(\"" + name + "\")\n"
	}
	functions := mustParse(t, part("one")+"// -----\n"+part("two")).Find("func.func")
	for i, want := range []string{"one", "two"} {
		if fn := functions[i]; fn.Attr("a").Str() != want || fn.Loc().Name() != want {
			t.Errorf("got %s at %s, want %s", fn.Attr("a"), fn.Loc().Text(), want)
		}
	}
	if functions[0].Parent() == functions[1].Parent() {
		t.Error("two functions of one name share a module")
	}
}

func TestSymbolsInUnknownTextCanBeRenamed(t *testing.T) {
	root := mustParse(t, `my.launch @f::@g, "@f" with #my.ref<@"f"> {r = [#my.ref<@f>], t = !my.t<@f>, s = "@f"}`)
	op := root.Find("my.launch")[0]
	rename := func(to *ir.Attr) *ir.Attr { return ir.Symbol("h", to.Strings()...) }
	for _, attr := range op.Attrs() {
		op.SetAttr(attr.Name, syntax.MapSymbols(attr, rename))
	}
	const want = `my.launch @h::@g, "@f" with #my.ref<@h> {r = [#my.ref<@h>], s = "@f", t = !my.t<@h>}`
	if got := syntax.Print(root, syntax.Options{}); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant %s", got, want)
	}
}
