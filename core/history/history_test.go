package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

const program = `
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Abs"(%x) {note = 1 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tf.Sin"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tf.Cos"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %3 = "tf.AddV2"(%0, %1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}
func.func @other() { return }`

func start(t *testing.T, source string) *history.Timeline {
	t.Helper()
	loaded, err := pass.Load(source)
	if err != nil {
		t.Fatal(err)
	}
	return history.Start(loaded)
}

// passOf makes a pass of a function, which gets the ops by name.
func passOf(run func(c *pass.Context, find func(string) *ir.Op) error) pass.Step {
	return pass.Step{Pass: &pass.Pass{Name: "test", On: pass.Module, Run: func(c *pass.Context, root *ir.Op) error {
		return run(c, func(name string) *ir.Op { return append(root.Find(name), nil)[0] })
	}}}
}

var mixed = passOf(func(c *pass.Context, find func(string) *ir.Op) error {
	abs, sin := find("tf.Abs"), find("tf.Sin")
	c.Rewrite("place", abs)
	abs.SetAttr("device", ir.String("cpu"))
	abs.RemoveAttr("note")
	c.Rewrite("nothing", abs)
	c.Decline(abs, "fuse", "it has %d users", 1)
	c.Rewrite("swap", sin)
	sin.Replace(ir.Before(sin).From(sin).Value("tf.Tanh", sin.Operands(), sin.Result(0).Type()))
	c.Rewrite("hoist", find("tf.Cos"))
	find("tf.Cos").MoveBefore(abs)
	return nil
})

func text(snapshot *ir.Snapshot) string {
	return history.List(snapshot, syntax.Options{Generic: true}).Text
}

func idOf(snapshot *ir.Snapshot, name string) ir.ID {
	for node := range snapshot.Root.Walk() {
		if node.Name() == name {
			return node.ID
		}
	}
	return 0
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDiff(t *testing.T) {
	timeline := start(t, program)
	timeline.Run(mixed)
	step, names := timeline.Last(), func(nodes []*ir.Node) []string { return ir.Map(nodes, (*ir.Node).Name) }
	diff := step.Diff()
	same(t, [][]string{names(diff.Added), names(diff.Removed)}, [][]string{{"tf.Tanh"}, {"tf.Sin"}})
	same(t, len(diff.Moved), 1)
	same(t, ir.Map(diff.Modified, func(m history.Modification) string { return m.After.Name() }), []string{"tf.Abs", "tf.AddV2"})
	same(t, ir.Map(diff.AttrGroups(), func(g history.AttrGroup) string { return g.Name + " " + g.Verb }), []string{"device added", "note removed"})
	if other := func(s *ir.Snapshot) *ir.Node { return s.Root.Regions[0][0].Ops[1] }; other(step.Before) != other(step.After) {
		t.Error("the snapshots do not share the function that is unchanged")
	}
}

func TestRewritesAndDeclines(t *testing.T) {
	timeline := start(t, program)
	timeline.Run(mixed)
	step := timeline.Last()
	details, abs := step.Details(), idOf(step.After, "tf.Abs")
	same(t, ir.Map(details.Rewrites, func(r history.Rewrite) string { return r.Name }), []string{"place", "swap", "hoist"})
	same(t, details.Declines, []history.Decline{{Op: abs, Check: "fuse", Reason: "it has 1 users"}})
	set, _ := details.Setter(abs, "device", len(details.Rewrites))
	unset, _ := details.Setter(abs, "other", len(details.Rewrites))
	same(t, []int{set, unset}, []int{0, -1})
	diff := history.Compare(step.Replay(1))
	same(t, []int{len(diff.Added), len(diff.Removed), len(diff.Moved), len(diff.Attrs())}, []int{1, 1, 0, 0})
}

func TestProvenance(t *testing.T) {
	timeline := start(t, program)
	timeline.Run(mixed, passOf(func(_ *pass.Context, find func(string) *ir.Op) error {
		ir.After(find("tf.Abs")).Clone(find("tf.Abs"), ir.Mapping{}).SetAttr("copy", ir.Unit)
		return nil
	}))
	input, last := timeline.Steps[0].After, timeline.Last()
	sin, tanh := idOf(input, "tf.Sin"), idOf(last.After, "tf.Tanh")
	same(t, timeline.Provenance(tanh), []history.Event{{Op: sin, Name: "tf.Sin"}, {Step: 1, Op: tanh, Name: "tf.Tanh", Related: []ir.ID{sin}}})
	same(t, timeline.Provenance(sin)[2], history.Event{Step: 1, Kind: history.Removed, Op: sin, Name: "tf.Sin", Related: []ir.ID{tanh}})

	clone := last.Diff().Added[0].ID
	setter := timeline.Setters(clone, 2)
	same(t, fmt.Sprint(setter("device")), fmt.Sprint(1, idOf(input, "tf.Abs")))
	same(t, fmt.Sprint(setter("copy")), fmt.Sprint(2, clone))
}

func TestFailureIsAStep(t *testing.T) {
	timeline := start(t, program)
	timeline.Run(passOf(func(c *pass.Context, find func(string) *ir.Op) error {
		c.Rewrite("break", find("tf.Cos"))
		find("tf.Cos").SetAttr("half", ir.Unit)
		panic("broken")
	}), mixed)
	failed := timeline.Last()
	same(t, len(timeline.Steps), 2)
	same(t, failed.Fault().Op, idOf(failed.After, "tf.Cos"))
	if !strings.Contains(text(failed.After), "half") {
		t.Error("the step does not show the IR as the pass left it")
	}
	refusal := errors.New("no")
	if err := timeline.Edit("refused", func(*ir.Program) error { return refusal }); err != refusal || timeline.Last() != failed {
		t.Errorf("a refused edit gave %v and the step %q", err, timeline.Last().Name)
	}
	if err := timeline.Edit("mend", func(*ir.Program) error { return nil }); err != nil || timeline.Last().Err != nil {
		t.Errorf("the edit gave %v and left %v", err, timeline.Last().Err)
	}
}

func eachExample(t *testing.T, test func(t *testing.T, timeline *history.Timeline)) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	examples = slices.DeleteFunc(examples, func(e assets.Example) bool { return e.Large })
	for _, p := range pass.All() {
		examples = append(examples, assets.Example{Name: p.Name, Text: p.Example, Pipeline: p.ExamplePipeline()})
	}
	for _, example := range examples {
		t.Run(example.Name, func(t *testing.T) {
			pipeline, err := pass.Parse(example.Pipeline)
			if err != nil {
				t.Fatal(err)
			}
			timeline := start(t, example.Text)
			timeline.Run(pipeline...)
			test(t, timeline)
		})
	}
}

func TestReplayReachesEachSnapshot(t *testing.T) {
	eachExample(t, func(t *testing.T, timeline *history.Timeline) {
		for _, step := range timeline.Steps {
			if step.Rewrites == 0 {
				continue
			}
			same(t, len(step.Details().Rewrites), step.Rewrites)
			first, _ := step.Replay(0)
			_, last := step.Replay(step.Rewrites - 1)
			if first.Root != step.Before.Root || !history.Compare(last, step.After).Empty() || text(last) != text(step.After) {
				t.Errorf("the replay of %s does not lead from its first snapshot to its last", step.Name)
			}
			if middle := step.Rewrites / 2; middle > 0 {
				_, after := step.Replay(middle - 1)
				before, _ := step.Replay(middle)
				same(t, text(after), text(before))
			}
		}
	})
}

func TestReduce(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	timeline := start(t, examples[0].Text)
	timeline.Run(passOf(func(_ *pass.Context, find func(string) *ir.Op) error {
		if relu := find("tf.Relu"); relu != nil && find("tf.MatMul") != nil {
			return relu.Errorf("is not wanted")
		}
		return nil
	}))
	reduced, fault, err := timeline.Last().Reduce(2000)
	if err != nil {
		t.Fatal(err)
	}
	same(t, fault.Message, "'tf.Relu' op is not wanted")
	same(t, strings.Count(text(reduced), `"tf.`), 2)
}
