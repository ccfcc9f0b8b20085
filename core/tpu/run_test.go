package tpu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor/literal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var scalarNames = regexp.MustCompile(`\b[SIB]\b`)

func load(text string) *ir.Program {
	return must(pass.Load(scalarNames.ReplaceAllStringFunc(text, func(name string) string {
		return map[string]string{"S": "tensor<f32>", "I": "tensor<i32>", "B": "tensor<i1>"}[name]
	})))
}

// directive returns the text after "// name:" and its line.
func directive(text, name string) (string, int32) {
	before, after, _ := strings.Cut(text, "// "+name+": ")
	value, _, _ := strings.Cut(after, "\n")
	return value, int32(strings.Count(before, "\n") + 1)
}

func runText(text string, options Options) (*Report, error) {
	given, _ := directive(text, "given")
	snapshot := load(text).Freeze()
	arguments := must(ParseArguments(snapshot, "", fmt.Appendf(nil, `{"arguments": %s}`, cmp.Or(given, "[]"))))
	return Run(context.Background(), snapshot, arguments, options)
}

func TestPrograms(t *testing.T) {
	tf, xla := must(txtar.ParseFile("testdata/programs.txtar")), must(txtar.ParseFile("testdata/xla.txtar"))
	for _, file := range slices.Concat(tf.Files, xla.Files) {
		t.Run(file.Name, func(t *testing.T) {
			report, err := runText(string(file.Data), Options{MaxElements: 1000, MaxIterations: 100})
			if want, line := directive(string(file.Data), "error"); want != "" {
				if fault, _ := errors.AsType[*ir.Error](err); fault == nil || fault.Line != line || !strings.Contains(fault.Message, want) {
					t.Errorf("got %v, want %q on line %d", err, want, line)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			want, _ := directive(string(file.Data), "want")
			want = strings.NewReplacer(" ", "", `\u0020`, " ").Replace(want)
			if got := must(json.Marshal(ir.Map(report.Results, literal.JSON))); string(got) != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

const logOfProduct = `// given: [[[1.001, -1]]]
func.func @main(%x: tensor<1x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %0 = "tf.MatMul"(%x, %x) {transpose_a = true} : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  %1 = "tf.Log"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = "tf.Neg"(%1) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0, %2 : tensor<2x2xf32>, tensor<2x2xf32>
}`

func TestSummariesFindTheFirstNaN(t *testing.T) {
	report, log := must(runText(logOfProduct, Options{Summaries: true})), load(logOfProduct).Root().Find("tf.Log")[0]
	if s := report.Values[log.Result(0).ID()][0]; report.FirstNaN != log.ID() || s.NaNs != 2 || !slices.Equal(s.FirstNaN, []int64{0, 1}) {
		t.Errorf("the first NaN is at op %d, want %d; summary %+v", report.FirstNaN, log.ID(), s)
	}
	if s := report.Values[log.Operand(0).ID()][0]; s.Min != -1 || s.Max != 1 || s.Histogram[0] != 2 || !slices.Equal(s.Heat, []float32{1, -1, -1, 1}) {
		t.Errorf("the product is summarized as %+v", s)
	}
}

func TestCompareShowsTheRounding(t *testing.T) {
	d := Compare(must(runText(logOfProduct, Options{F32: true})), must(runText(logOfProduct, Options{})))[0]
	if d.Detail != "1.002001 became 1 at [0 0]" {
		t.Errorf("got %+v", d)
	}
}

func TestCancelling(t *testing.T) {
	endless := load(`func.func @main(%p: B) -> B {
  %0 = "tf.While"(%p) {body = @not, cond = @not, is_stateless = true} : (B) -> B
  return %0 : B
}
func.func private @not(%p: B) -> B {
  %0 = "tf.Const"() {value = dense<true> : B} : () -> B
  return %0 : B
}`).Freeze()
	ctx, cancel := context.WithCancel(context.Background())
	_, err := Run(ctx, endless, must(RandomArguments(endless, "", 0)), Options{Progress: func(int) error { cancel(); return nil }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTimeline(t *testing.T) {
	const example = "../../assets/examples/outside_compilation.mlir"
	timeline := history.Start(must(pass.Load(string(must(os.ReadFile(example))))))
	timeline.Run(must(pass.Parse("tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu"))...)
	arguments := must(RandomArguments(timeline.Steps[0].After, "", 0))
	report := must(Run(t.Context(), timeline.Last().After, arguments, Options{}))
	ends, kinds := map[int]float64{}, map[EventKind]bool{}
	for _, e := range report.Events {
		if e.Start < ends[e.Device] || e.Start+e.Duration > report.Microseconds {
			t.Errorf("%+v overlaps the event before it, or the end", e)
		}
		ends[e.Device], kinds[e.Kind] = e.Start+e.Duration, true
	}
	if len(ends) != 3 || len(kinds) != 3 {
		t.Errorf("want compute, transfers and collectives on the host and two cores, got %v on %v", kinds, ends)
	}
	var trace struct{ TraceEvents []struct{ Ph string } }
	if err := json.Unmarshal(must(report.ChromeTrace()), &trace); err != nil || len(trace.TraceEvents) < len(report.Events) {
		t.Errorf("the trace has %d of %d events: %v", len(trace.TraceEvents), len(report.Events), err)
	}
}

func TestSummariesAreRecorded(t *testing.T) {
	report := must(runText(`// given: [2.5]
!W = tensor<!tf_type.resource>
!T = tensor<!tf_type.string>
func.func @main(%x: S) {
  %writer = "tf.SummaryWriter"() {container = "", shared_name = "log"} : () -> !W
  %step = "tf.Const"() {value = dense<1> : tensor<i64>} : () -> tensor<i64>
  %tag = "tf.Const"() {value = dense<"loss"> : !T} : () -> !T
  "tf.WriteScalarSummary"(%writer, %step, %tag, %x) : (!W, tensor<i64>, !T, S) -> ()
  return
}`, Options{}))
	if got := report.Records; len(got) != 1 || got[0].Label != "summary loss" || string(literal.JSON(got[0].Tensor)) != "2.5" {
		t.Errorf("got %+v", got)
	}
}
