package engine

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

const program = `// a comment
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Abs"(%x) {note = "<b>"} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.Abs"(%x) {note = "<b>"} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tf.AddV2"(%0, %1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}
`

// fataler is what the helpers need of both testing and rapid.
type fataler interface {
	Helper()
	Fatalf(format string, arguments ...any)
}

func try[Request, Answer any](e *Engine, method protocol.Method[Request, Answer], request Request, files ...project.File) (answer Answer, fault *protocol.Fault) {
	text, _ := json.Marshal(request)
	if reply := e.Call(string(method), text, files); reply.Failed {
		_ = json.Unmarshal(reply.JSON, &fault)
	} else {
		_ = json.Unmarshal(reply.JSON, &answer)
	}
	return answer, fault
}

func must[Request, Answer any](t fataler, e *Engine, method protocol.Method[Request, Answer], request Request, files ...project.File) Answer {
	t.Helper()
	answer, fault := try(e, method, request, files...)
	if fault != nil {
		t.Fatalf("%s: %s", method, fault.Message)
	}
	return answer
}

func same[T any](t fataler, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func refused(t fataler, fault *protocol.Fault, reason string) {
	t.Helper()
	if fault == nil || !strings.Contains(fault.Message, reason) {
		t.Fatalf("got the fault %v, want one with %q", fault, reason)
	}
}

func follow(t fataler, e *Engine, entries ...project.Entry) protocol.Timeline {
	t.Helper()
	entries = slices.Clone(entries)
	for i, entry := range entries {
		if entry.Edit.Op != 0 { // as the page does, when the user makes the edit
			followPlan(t, e, project.Plan{Entries: entries[:i]})
			entries[i].Edit = must(t, e, protocol.Try, protocol.Trial{Step: i, Edit: entry.Edit})
		}
	}
	return followPlan(t, e, project.Plan{Entries: entries})
}

func followPlan(t fataler, e *Engine, plan project.Plan) protocol.Timeline {
	t.Helper()
	for {
		if timeline := must(t, e, protocol.Follow, plan); timeline.Done {
			return timeline
		}
	}
}

func opened(t fataler, text, pipeline string) *Engine {
	t.Helper()
	e := &Engine{}
	must(t, e, protocol.Open, protocol.None{}, project.File{Name: "input.mlir", Data: []byte(text)})
	follow(t, e, must(t, e, protocol.ReadPipeline, pipeline)...)
	return e
}

func at(step int) protocol.At { return protocol.At{Step: step} }

func find(t fataler, e *Engine, step int, query string) []protocol.ID {
	t.Helper()
	return must(t, e, protocol.Search, protocol.Query{At: at(step), Text: query}).Ops
}

func textOf(t fataler, e *Engine, step int) string {
	t.Helper()
	request, _ := json.Marshal(at(step))
	return string(e.Call(string(protocol.Export), request, nil).Bytes)
}

func TestStepsAndInspector(t *testing.T) {
	e := opened(t, program, "symbol-dce,cse")
	steps := follow(t, e, e.run().Plan.Entries...).Steps
	same(t, []bool{steps[1].Changed, steps[2].Changed}, []bool{false, true})
	same(t, steps[2].Counts, protocol.Counts{Removed: 1, Modified: 1})
	abs := find(t, e, 0, "abs")
	gone := must(t, e, protocol.Inspect, protocol.Place{At: at(2), Op: abs[1]})
	same(t, gone.Mark, protocol.Removed)
	same(t, gone.History[1].Related, []protocol.Ref{{Op: abs[0], Name: "tf.Abs"}})
	kept := must(t, e, protocol.Inspect, protocol.Place{At: at(2), Op: abs[0]})
	same(t, []any{kept.Results[0].Name, len(kept.Results[0].Ends), kept.Operands[0].Ends[0].Name, kept.Line}, []any{"%0", 2, "argument 0", "line 3 of the input"})
	stop := must(t, e, protocol.RunUntil, protocol.Breakpoint{Kind: protocol.OpGoes, Name: "Abs"})
	same(t, stop, protocol.Place{At: protocol.At{Step: 2, Rewrite: 1}, Op: abs[1]})
	_, fault := try(e, protocol.Describe, at(3))
	refused(t, fault, "step 3 has not run")
}

func TestANewPlanKeepsTheStepsThatItShares(t *testing.T) {
	e := opened(t, program, "cse,symbol-dce")
	first := e.step(1)
	timeline := follow(t, e, project.Entry{Pass: "cse"}, project.Entry{Pass: "inline", Off: true}, project.Entry{Pass: "nonsense"}, project.Entry{Pass: "cse"})
	same(t, e.step(1) == first, true)
	same(t, []int{timeline.Ready, len(timeline.Steps)}, []int{4, 5})
	refused(t, timeline.Steps[3].Fault, "unknown pass")
}

func TestAParseErrorKeepsTheTimeline(t *testing.T) {
	e := opened(t, program, "cse")
	before := textOf(t, e, 1)
	broken := strings.Replace(program, "%0, %1", "%0, %9", 1)
	_, fault := try(e, protocol.Follow, project.Plan{Input: broken})
	same(t, fault.Line, 5)
	same(t, textOf(t, e, 1), before)
	same(t, must(t, e, protocol.Print, protocol.PrintRequest{}).Text, broken)
}

func TestSearch(t *testing.T) {
	e := opened(t, program, "")
	for query, want := range map[string]int{"tf.": 3, "op:abs note=<b>": 2, "note=x": 0, "2xf32 add": 1, `/^tf\.A[b]/`: 2, " ": 0} {
		if got := len(find(t, e, 0, query)); got != want {
			t.Errorf("%q finds %d ops, want %d", query, got, want)
		}
	}
	_, fault := try(e, protocol.Search, protocol.Query{Text: "/(/"})
	refused(t, fault, "regular expression")
}

func TestSimulate(t *testing.T) {
	e := opened(t, program, "cse")
	request := protocol.RunRequest{At: at(1), Choice: project.Choice{Given: map[int]string{0: "[-1, 2]"}}}
	same(t, must(t, e, protocol.Simulate, request).Outputs[0].Text, "[2, 4]")
	abs := protocol.Place{At: at(1), Op: find(t, e, 1, "abs")[0]}
	same(t, must(t, e, protocol.ListValues, protocol.ValuesRequest{Place: abs}).Results[0].Range, "1 … 2, mean 1.5")
	same(t, must(t, e, protocol.CheckSteps, request).Step, 0)
	bypass := project.Edit{Kind: project.BypassOp, Op: find(t, e, 1, "abs")[0], OpName: "tf.Abs"}
	follow(t, e, project.Entry{Pass: "cse"}, project.Entry{Edit: bypass})
	same(t, must(t, e, protocol.CheckSteps, request).Step, 2)
}

func TestAProjectOfVersion1Opens(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.passlens")
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(file)
	_ = packer.Close()
	for _, data := range [][]byte{file, packed.Bytes(), slices.Concat([]byte("\uFEFF"), file, []byte("\r\n"))} {
		e := &Engine{}
		document := must(t, e, protocol.Open, protocol.None{}, project.File{Name: "any name", Data: data})
		stored := must(t, e, protocol.Upgrade, protocol.Stored{Plan: document.Plan, View: viewOf(document.View)})
		for range 2 { // the second time, as it was saved
			same(t, followPlan(t, e, stored.Plan).Ready, 4)
			selected := must(t, e, protocol.Locate, protocol.Sought{At: document.View.At, Anchor: stored.View.At})
			op := must(t, e, protocol.Inspect, protocol.Place{At: document.View.At, Op: selected})
			same(t, []string{op.Name, op.Attrs[0].Name, op.Attrs[0].Value}, []string{"tf.Abs", "device", `"cpu"`})
			view, _ := json.Marshal(document.View)
			saved := e.Call(string(protocol.Save), view, nil).Bytes
			document = must(t, e, protocol.Open, protocol.None{}, project.File{Name: "saved", Data: saved})
			same(t, document.Version, 2)
			stored = protocol.Stored{Plan: document.Plan, View: project.View{At: document.Selection}}
		}
	}
}

func TestBadProjects(t *testing.T) {
	for text, reason := range map[string]string{
		`{"format": "passlens-project", "version": 3, "plan": 3}`: "has version 3",
		`{"format": "passlens-project", "version": 1, "pl`:        "damaged",
		`{"nodes": []}`: "not a Passlens project",
		"\x1f\x8b\x08":  "EOF",
	} {
		_, fault := try(&Engine{}, protocol.Open, protocol.None{}, project.File{Name: "file", Data: []byte(text)})
		refused(t, fault, reason)
	}
}

func TestTheDiffIgnoresNewNames(t *testing.T) {
	diff := must(t, opened(t, program, "cse"), protocol.Print, protocol.PrintRequest{At: at(1), Diff: true})
	same(t, diff.Lines, []protocol.Mark{"", "", "", protocol.Removed, protocol.Changed, "", "", ""})
	var marked []string
	for _, r := range diff.Ranges {
		marked = append(marked, string(r.Mark)+" "+diff.Text[r.From:r.To])
	}
	same(t, marked, []string{"removed %1", "added %0"})
}

func TestTheExampleOfEachPassOpens(t *testing.T) {
	for _, p := range pass.All() {
		t.Run(p.Name, func(t *testing.T) {
			e := opened(t, p.Example, p.ExamplePipeline())
			step := e.step(1)
			same(t, step.Changed() || step.Err != nil || len(must(t, e, protocol.Describe, at(1)).Groups) > 0, true)
			must(t, e, protocol.Draw, protocol.Drawing{At: at(1)})
			must(t, e, protocol.Print, protocol.PrintRequest{At: at(1), Diff: true})
			for rewrite := range step.Rewrites {
				if must(t, e, protocol.Describe, protocol.At{Step: 1, Rewrite: rewrite + 1}).Rewrite.Name == "" {
					t.Errorf("rewrite %d has no name", rewrite+1)
				}
			}
			for op := range max(step.Before.MaxOpID(), step.After.MaxOpID()) {
				must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: protocol.ID(op + 1)})
			}
		})
	}
}

func TestAQuantizedTypeDiffersByField(t *testing.T) {
	e := opened(t, `%0 = "a.b"() : () -> tensor<2x!quant.uniform<i8:f32, 0.5:-128>>`, "")
	op := find(t, e, 0, "a.b")[0]
	follow(t, e, project.Entry{Edit: project.Edit{Kind: project.SetType, Op: op, OpName: "a.b", Text: "tensor<2x!quant.uniform<i8:f32, 0.25:-128>>"}})
	same(t, must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: op}).Results[0].Fields, []protocol.Attr{{Name: "storage", Value: "i8"},
		{Name: "scale", Old: "0.5", Value: "0.25", Mark: protocol.Changed}, {Name: "zero point", Value: "-128"},
		{Name: "real range", Old: "0 … 127.5", Value: "0 … 63.75", Mark: protocol.Changed}})
}

func TestEveryMemberOfAGroupCanBeReached(t *testing.T) {
	e := opened(t, "func.func @main() {\n"+strings.Repeat(`"tf.NoOp"() : () -> ()`+"\n", 130)+"return }", "tf-simple-device-assignment")
	last := must(t, e, protocol.ListMembers, protocol.MemberPage{At: at(1), Name: "device", Mark: protocol.Added, From: protocol.MembersPerPage})
	same(t, last.Group, protocol.Group{Name: "device", Mark: protocol.Added, Count: 130, Valued: true})
	same(t, last.Members[29], protocol.Member{Ref: protocol.Ref{Op: find(t, e, 1, "noop")[129], Name: "tf.NoOp"}, New: `"cpu"`})
}
