package main

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
)

const twice = `func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
  %2 = "tf.Sub"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}
`

const lowered = `// -----// IR Dump Before Lower (lower) //----- //
func.func @f(%x: f32) -> f32 {
  %r = "my.norm"(%x) : (f32) -> f32
  return %r : f32
}

// -----// IR Dump After Lower (lower) //----- //
func.func @f(%x: f32) -> f32 {
  %s = "hw.square"(%x) : (f32) -> f32
  %r = "hw.root"(%s) : (f32) -> f32
  return %r : f32
}
`

const resharded = `// -----// IR Dump Before CSE (cse) //----- //
module {
  sdy.mesh @m = <["a"=2]>
  func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{}]>}) -> tensor<8xf32> {
    return %x : tensor<8xf32>
  }
}
// -----// IR Dump After CSE (cse) //----- //
module {
  sdy.mesh @m = <["a"=2]>
  func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"a"}]>}) -> tensor<8xf32> {
    %0 = sdy.all_gather [{"a"}] %x out_sharding=<@m, [{}]> : tensor<8xf32> loc("k.py":3:1)
    return %0 : tensor<8xf32>
  }
}
`

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write([]byte(text)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// These are the calls and outputs that programs rely on. Spaces are left out of the comparison.
func TestCommands(t *testing.T) {
	const banner = "// -----// IR Dump After CSE (cse) //----- //\n"
	const said = "k.py:1:2: warning: 'tf.Sub' op is odd\n... Execution time report ...\n  0.5 ( 25.0%)  CSE\n"
	stranger := strings.ReplaceAll(twice, "tf.Sub", "arith.new")
	broken := strings.Replace(twice, "(%0, %1)", "(%0, %9)", 1)
	for _, c := range []struct {
		call, input string
		code        int
		out, err    string
	}{
		{"opt --cse", twice, 0, `"tf.Sub"(%0, %0)`, ""},
		{"opt --pass-pipeline=builtin.module(func.func(cse)) --mlir-print-op-generic", gzipped(t, twice), 0, `"func.return"(%1)`, ""},
		{"opt -p cse --mlir-print-ir-after-all", twice, 0, "module", "// -----// IR Dump After CSE (cse)"},
		{"opt -pass-pipeline=builtin.module(cse) -mlir-print-op-generic", twice, 0, `"func.return"(%1)`, ""},
		{"opt -cse -o -", twice, 0, `"tf.Sub"(%0, %0)`, ""},
		{"opt -pcse", twice, 0, `"tf.Sub"(%0, %0)`, ""},
		{"opt -one-shot-nothing", twice, 2, "", `unknown pass "one-shot-nothing"`},
		{"stats --json", "\xff\xfe" + strings.Join(strings.Split(twice, ""), "\x00") + "\x00", 0, `"tf.Sin": 2`, ""},
		{"steps", strings.Repeat(banner+twice, 2), 0, "2 cse not known: other passes", "note:"},
		{"steps", stranger, 1, "", "error: 'arith.new' op is not in the arith dialect"},
		{"steps -p cse", banner + stranger, 0, "2 cse", "note: step 0, input: 'arith.new' op is not in the arith dialect"},
		{"steps", banner + twice + said, 0, "0.5000 s (25.0%) k.py:1:2: warning: 'tf.Sub' op is odd probably on tf.Sub", "note:"},
		{"steps --json", banner + twice + said, 0, `"ops": [{"op": "tf.Sub", "line": 5}], "fitting_ops": 1, "found_by": "name"`, ""},
		{"steps --json", banner + twice + said, 0, `"time": {"seconds": 0.5, "percent": 25}`, ""},
		{"opt", lowered, 0, `module { func.func @f(%arg0: f32) -> f32 { %0 = "hw.square"`, ""},
		{"steps --module other", twice, 2, "", `no module "other"`},
		{"opt", broken, 1, "", "<stdin>:4:21: error:"},
		{"opt --split-input-file", twice + "// -----\n" + broken, 1, "tf.Sin", "<stdin>:11:21: error:"},
		{"opt --tf-test-clustering-policy", twice, 1, "tf.Sin", "<stdin>:4:8: error: 'tf.Sub'"},
		{"opt --canonicalise", twice, 2, "", `unknown pass "canonicalise"; did you mean "canonicalize"?`},
		{"opt no-such-file.mlir", "", 1, "", "no-such-file.mlir"},
		{"collectives", twice, 0, "no collectives or reshards", ""},
		{"collectives --step 0", resharded, 0, "no collectives or reshards", ""},
		{"collectives", resharded, 0, "1.00 µs 32 B all-gather %0 a, 1 group of 2 k.py:3 1 cse", ""},
		{"collectives --json", resharded, 0, `"groups": [[0, 1]], "axes": ["a"], "source": "k.py:3", "pass": "cse", "step": 1`, ""},
		{"collectives --tpu v1", resharded, 2, "", "--tpu takes one of"},
		{"steps --step 1", resharded, 0, "# @f func.func arg_attrs #0 sdy.sharding dim 0: whole -> a --- before cse", ""},
		{"frobnicate", "", 2, "", "unknown command"},
		{"stats --json", twice, 0, `"tf.Sin": 2`, ""},
		{"steps -p cse --json", twice, 0, `{"steps": [{"pass": "cse", "changed": true, "added": 0, "removed": 1, "modified": 1, "moved": 0, "rewrites": 1}]}`, ""},
		{"steps -p cse --step 1", twice, 0, `-    %1 = "tf.Sin"`, ""},
		{"run --json", twice, 0, `{"results": [0], "variables": {}`, ""},
		{"check -p cse --json", twice, 0, `{"verdict": "same", "first_difference": null, "suspects": []`, ""},
		{"check -p cse", strings.ReplaceAll(twice, "tf.Sin", "tf.Digamma"), 4, "inconclusive: 2 steps could not", ""},
		{"check", brokenLog, 1, "different: step 1, unroll", "<stdin>:8:3: error: 'affine.store' op is out of bounds"},
		{"run --step 0", brokenLog, 0, "argument 0 afterwards", ""},
		{"check -p symbol-dce", twice, 4, "inconclusive: nothing was compared", ""},
		{"check --json", banner + twice + banner + strings.Replace(twice, "Sub", "Mul", 1), 1, `"different"`, "'tf.Mul'"},
		{"run --function other --json", strings.Replace(twice, "@main", "@other", 1), 0, `{"results": [0]`, ""},
		{"run --estimate", strings.ReplaceAll(twice, "tf.Sin", "tf.Digamma"), 1, "", "<stdin>:2:8: error: 'tf.Digamma'"},
		{"blame -p cse --json", twice, 0, `{"line": 4, "op": "tf.Sub", "pass": "input", "step": 0, "from": [4]}`, ""},
		{"blame", lowered, 0, "10 hw.root 1 lower my.norm on line 3 (inferred)", ""},
		{"blame --step 0 --line 3", lowered, 0, "1 lower (inferred) 2 ops, lines 9-10 hw.square, hw.root", ""},
		{"blame --line 9 --json", lowered, 0, `{"step": 0, "pass": "input", "ops": [{"line": 3, "op": "my.norm"}]}`, ""},
		{"blame --line 1", lowered, 2, "", "no op starts on line 1"},
		{"blame --step 2", lowered, 2, "", "from 0 to 1"},
		{"blame", strings.Replace(lowered, "(%s)", "(%t)", 1), 1, "", ":10:"},
		{"graph", twice, 0, "<svg", ""},
	} {
		var out, err strings.Builder
		code := execute(strings.Fields(c.call), strings.NewReader(c.input), &out, &err)
		holds := func(text, part string) bool {
			return strings.Contains(strings.Join(strings.Fields(text), ""), strings.Join(strings.Fields(part), "")) && (part != "" || text == "")
		}
		if code != c.code || !holds(out.String(), c.out) || !holds(err.String(), c.err) {
			t.Errorf("%s: exit %d\n%s\n%s\nwant exit %d, %q and %q", c.call, code, &out, &err, c.code, c.out, c.err)
		}
	}
}

func TestCommandsTakeAProject(t *testing.T) {
	edit := project.Edit{Kind: project.BypassOp, Op: 3, OpName: "tf.Sin"}
	lost := project.Edit{Kind: project.DeleteOp, Op: 99, OpName: "tf.Cos"}
	plan := project.Plan{Entries: []project.Entry{{Edit: edit}, {Edit: lost}, {Pass: "cse"}}}
	file, _ := project.Project{Text: twice, Arguments: []byte("[100]"), Plan: plan}.Encode()
	for call, want := range map[string]string{
		"opt --canonicalize": `"tf.Sub"(%arg0, %0)`,
		"steps -p inline":    "4  inline",
		"graph --step 1":     "<svg",
		"run --json":         `"results":[100.5`,
		"check --json":       `"verdict"`,
	} {
		var out, err strings.Builder
		execute(strings.Fields(call), strings.NewReader(gzipped(t, string(file))), &out, &err)
		if !strings.Contains(out.String(), want) || !strings.Contains(err.String(), "step 2, delete tf.Cos, is left out") {
			t.Errorf("%s: got\n%s\n%s\nwant %q and a warning", call, &out, &err, want)
		}
	}
}

const brokenLog = `// -----// IR Dump Before Unroll (unroll) //----- //
func.func @main(%m: memref<2xf32>, %v: f32) {
  affine.store %v, %m[1] : memref<2xf32>
  return
}
// -----// IR Dump After Unroll (unroll) //----- //
func.func @main(%m: memref<2xf32>, %v: f32) {
  affine.store %v, %m[2] : memref<2xf32>
  return
}
`
