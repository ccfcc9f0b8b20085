package engine

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

const tpuBridge = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"

func openedModel(t *testing.T, name, pipeline string) *Engine {
	t.Helper()
	text, err := os.ReadFile("../../assets/examples/" + name + ".mlir")
	if err != nil {
		t.Fatal(err)
	}
	return opened(t, string(text), pipeline)
}

func stepNamed(e *Engine, name string) int { return e.nextEntry(name, 0) + 1 }

func inspected(t *testing.T, e *Engine, step int, op protocol.ID) protocol.Op {
	t.Helper()
	return must(t, e, protocol.Inspect, protocol.Place{At: at(step), Op: op})
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("got %q, want it to have %q", text, part)
	}
}

func pictureOf(t *testing.T, e *Engine, drawing protocol.Drawing) *display.Picture {
	t.Helper()
	request, _ := json.Marshal(drawing)
	picture, err := display.Decode(e.Call(string(protocol.Draw), request, nil).Bytes)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestWhyNotTriesAPassWithThePipelinesOptions(t *testing.T) {
	e := openedModel(t, "mlp_train", tpuBridge)
	place := protocol.Place{Op: find(t, e, 0, "op:TPUCompilationResult")[0]}
	answer := must(t, e, protocol.WhyNot, protocol.Question{Place: place, Pass: "tf-executor-graph-pruning"})
	same(t, len(answer.Rewrites), 0)
	contains(t, answer.Basis, "options of step 3")
}

func TestWhyNotOnADumpSaysWhoAnswers(t *testing.T) {
	merged := strings.NewReplacer(`%1 = "tf.Abs"`, "// ", "%0, %1", "%0, %0").Replace(program)
	const banner = "// -----// IR Dump %s CSE (cse) //----- //\n"
	e := &Engine{}
	log := fmt.Sprintf(banner, "Before") + program + fmt.Sprintf(banner, "After") + merged
	must(t, e, protocol.Open, protocol.None{}, project.File{Name: "run.log", Data: []byte(log)})
	follow(t, e)
	place := protocol.Place{At: at(1), Op: find(t, e, 0, "op:abs")[1]}
	answer := must(t, e, protocol.WhyNot, protocol.Question{Place: place, Pass: "cse"})
	same(t, answer.Rewrites, []string{"merge equal ops"})
	contains(t, answer.Basis, "Passlens's own pass")
}

// Replaying each rewrite is a second way to see where a breakpoint holds.
func TestBreakpointsStopWhereAReplayShowsTheChange(t *testing.T) {
	e := openedModel(t, "mlp_train", tpuBridge)
	const attr = "device_var_reads_indices"
	for _, c := range []struct {
		kind  protocol.BreakKind
		name  string
		shows func(*ir.Node) bool
	}{
		{protocol.OpAppears, "tf.Const", func(node *ir.Node) bool { return node.Name() == "tf.Const" }},
		{protocol.AttrChanges, attr, func(node *ir.Node) bool { return node.Attrs.Get(attr) != nil }},
	} {
		var want, got []protocol.At
		last := stepNamed(e, "tf-tpu-merge-variables-with-execute")
		for step := 1; step <= last; step++ {
			for rewrite := 1; rewrite <= e.step(step).Rewrites; rewrite++ {
				moment := protocol.At{Step: step, Rewrite: rewrite}
				if slices.ContainsFunc(e.moment(moment).diff.Added, c.shows) {
					want = append(want, moment)
				}
			}
		}
		breakpoint := protocol.Breakpoint{Kind: c.kind, Name: c.name}
		for range want {
			breakpoint.Place = must(t, e, protocol.RunUntil, breakpoint)
			got = append(got, breakpoint.At)
		}
		same(t, len(want) > 0, true)
		same(t, got, want)
	}
}

func TestSetByNamesNoRewriteThatIsStillToCome(t *testing.T) {
	e := openedModel(t, "mlp_train", tpuBridge)
	for _, name := range []string{"tf-canonicalize-compile-and-replicate-attributes", "tf-tpu-cluster-formation"} {
		step := stepNamed(e, name)
		for rewrite := 1; rewrite <= e.step(step).Rewrites; rewrite += 3 {
			now := protocol.At{Step: step, Rewrite: rewrite}
			for _, op := range must(t, e, protocol.Search, protocol.Query{At: now, Text: "op:tf.MatMul"}).Ops {
				for _, attr := range must(t, e, protocol.Inspect, protocol.Place{At: now, Op: op}).Attrs {
					if attr.SetBy == nil {
						continue
					}
					by := must(t, e, protocol.FindSetter, protocol.AttrPlace{Place: attr.SetBy.Place, Name: attr.Name})
					same(t, by.Rewrite > 0 && (by.Step < step || by.Rewrite <= rewrite), true)
					same(t, e.moment(by.At).after.node(ir.ID(by.Op)).Attrs.Get(attr.Name).String(), attr.Value)
				}
			}
		}
	}
}

func TestSearchFindsWhatIsOnScreen(t *testing.T) {
	e := opened(t, `func.func @main(%x: tensor<4x8xf32>) -> tensor<8x8xf32> {
	  %2 = "tf.MatMul"(%x, %x) {transpose_a = true, transpose_b = false}
	    : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<8x8xf32> loc("train.py":16:2)
	  %28 = "tf.MatMul"(%x, %x) {transpose_a = false, transpose_b = true}
	    : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x4xf32> loc("train.py":160:2)
	  return %2 : tensor<8x8xf32>
	}`, "cse")
	matmuls := find(t, e, 0, "op:matmul")
	first, second := matmuls[:1], matmuls[1:]
	for query, want := range map[string][]protocol.ID{
		"transpose_a = true": first, "transpose_b =true": second, "transpose_a= 4×4×f32": second, "train.py:16": first,
		"train.py:160:2": second, "%2": first, "%28": second, "%28 = tf.MatMul": second, "8×8×f32": first,
		"%x": find(t, e, 0, "op:func.func"), "%3": nil,
	} {
		if got := find(t, e, 0, query); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", query, got, want)
		}
	}
	removed := must(t, e, protocol.Search, protocol.Query{At: at(1), Text: "4×4×f32", Removed: true})
	same(t, removed.Ops, second)
	contains(t, removed.First[0].New, "removed")
}

func TestUsersAndProducersAgreeAcrossIslands(t *testing.T) {
	e := openedModel(t, "mlp_train", "tf-executor-island-coarsening")
	for step := range 2 {
		for _, op := range find(t, e, step, "op:tf.") {
			for _, result := range inspected(t, e, step, op).Results {
				for _, user := range result.Ends {
					leadsBack := func(operand protocol.Value) bool { return operand.Ends[0].Op == op }
					same(t, user.Name != "tf_executor.yield", true)
					same(t, slices.ContainsFunc(inspected(t, e, step, user.Op).Operands, leadsBack), true)
				}
			}
		}
	}
	same(t, inspected(t, e, 0, find(t, e, 0, "op:tf.MatMul")[0]).Results[0].Ends[0].Name, "tf.BiasAdd")
}

func TestAnArgumentHasOneName(t *testing.T) {
	e := openedModel(t, "mlp_train", tpuBridge)
	for step := range e.allSteps().Steps {
		picture := pictureOf(t, e, protocol.Drawing{At: at(step)})
		for _, box := range picture.Boxes {
			if box.Kind != display.Argument {
				continue
			}
			value := e.moment(at(step)).after.operand(ir.ID(box.Value))
			if value.Name == "" {
				value.Name = value.Ends[0].Name
			}
			same(t, picture.Texts[box.Title], value.Name)
		}
	}
	e = opened(t, "func.func @f(%a: i32) -> i32 {\ncf.br ^next(%a : i32)\n^next(%b: i32):\nreturn %b : i32\n}", "")
	same(t, inspected(t, e, 0, find(t, e, 0, "op:return")[0]).Operands[0].Ends[0].Name, "argument 0 of ^next")
}

func TestAnOpIsFollowedIntoTheCompiledProgram(t *testing.T) {
	e := openedModel(t, "mlp_train", tpuBridge)
	rewrite := stepNamed(e, "tf-tpu-rewrite")
	original := find(t, e, rewrite-1, "op:tf.MatMul")[0]
	gone := inspected(t, e, rewrite+2, original)
	copied := inspected(t, e, rewrite+2, gone.Counterpart)
	same(t, []any{copied.Name, copied.Embedded}, []any{"tf.MatMul", true})
	same(t, inspected(t, e, rewrite-1, copied.Op).Counterpart, original)
	derived := slices.IndexFunc(gone.History, func(event protocol.Event) bool { return event.Step == rewrite })
	same(t, gone.History[derived].Related, []protocol.Ref{copied.Ref})
}

func TestAWholeFileOfArgumentsIsRead(t *testing.T) {
	e := opened(t, program, "")
	for _, index := range []int{-1, 0} {
		file := protocol.TensorFile{Index: index, Data: []byte(` {"arguments": [[1, 2]]}`)}
		same(t, must(t, e, protocol.ReadTensor, file), map[int]string{0: "[1,2]"})
	}
	_, fault := try(e, protocol.ReadTensor, protocol.TensorFile{Index: -1, Data: []byte(`{"arguments": []}`)})
	refused(t, fault, "takes 1 arguments")
}

func TestALargeResultIsListedAndExported(t *testing.T) {
	e := opened(t, strings.ReplaceAll(program, "2xf32", "30x20xi32"), "")
	row := "[" + strings.Repeat("-1,", 19) + "-4]"
	given := "[" + strings.Repeat(row+",", 29) + row + "]"
	run := must(t, e, protocol.Simulate, protocol.RunRequest{Choice: project.Choice{Given: map[int]string{0: given}}})
	same(t, run.Outputs[0].Cut, true)
	last := must(t, e, protocol.ListElements, protocol.TensorPage{From: 594})
	same(t, last, protocol.Elements{Text: "[29 14]  2  2\n[29 16]  2  2  2  8", From: 594, Count: 600})
	exported := e.Call(string(protocol.ExportTensor), []byte("{}"), nil).Bytes
	same(t, string(exported), strings.NewReplacer("-1", "2", "-4", "8").Replace(given)+"\n")
}

func TestErrorColoursFollowThePlansInputs(t *testing.T) {
	e := openedModel(t, "quantized_cnn", "tf-to-tflite-int8")
	last := at(len(e.run().Plan.Entries))
	errorOfConvolution := func() float64 {
		return e.worstErrors(e.moment(last).after)(ir.ID(find(t, e, last.Step, "op:conv_2d")[0]))
	}
	first := errorOfConvolution()
	plan := e.run().Plan
	plan.Inputs.Seed = 7
	followPlan(t, e, plan)
	second := errorOfConvolution()
	same(t, first != second, true)
	must(t, e, protocol.CheckSteps, protocol.RunRequest{Choice: plan.Inputs})
	same(t, errorOfConvolution(), second)
}

func TestTheChipViewKnowsWhoSharesAMatmul(t *testing.T) {
	for name, cores := range map[string]int64{"sharded_matmul": 2, "mlp_train": 1} {
		e := openedModel(t, name, tpuBridge)
		must(t, e, protocol.Simulate, protocol.RunRequest{At: at(len(e.run().Plan.Entries))})
		same(t, must(t, e, protocol.ShowHardware, 0).Matmul.Cores, cores)
	}
}

func TestAVerdictSaysWhichInputsShowTheDifference(t *testing.T) {
	e := opened(t, program, "cse")
	bypass := project.Edit{Kind: project.BypassOp, Op: find(t, e, 1, "abs")[0], OpName: "tf.Abs"}
	follow(t, e, project.Entry{Pass: "cse"}, project.Entry{Edit: bypass})
	checkWith := func(given map[int]string) protocol.Verdict {
		return must(t, e, protocol.CheckSteps, protocol.RunRequest{Choice: project.Choice{Given: given}})
	}
	positive := checkWith(map[int]string{0: "[1, 2]"})
	same(t, positive.MadeUp, true)
	again := checkWith(positive.Arguments)
	same(t, []any{again.Outcome, again.MadeUp}, []any{check.Different, false})
}
