package project

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// input is a text with a tag for each line, which stays with the line when the text changes.
type input struct {
	text string
	tags []int
}

// identity says which op one truly is: passes hand an op's place in the input on to what they make of it.
func (in input) identity(op *ir.Node) string { return fmt.Sprint(op.Name(), in.tags[op.Loc.Line]) }

func (in input) kin(s *ir.Snapshot, identity string) []*ir.Node {
	return slices.DeleteFunc(opsOf(s), func(op *ir.Node) bool { return in.identity(op) != identity })
}

// isSame is the truth that anchors are measured by.
func isSame(was, is input, before, after *ir.Snapshot, op, found *ir.Node) bool {
	oldKin, newKin := was.kin(before, was.identity(op)), is.kin(after, was.identity(op))
	switch {
	case len(oldKin) == len(newKin):
		return slices.Index(oldKin, op) == slices.Index(newKin, found)
	case len(newKin) > 0:
		return slices.Contains(newKin, found)
	}
	// A pass that merges equal ops keeps the place of any one. The op's line has to be there still, with no twin left.
	alike := slices.DeleteFunc(opsOf(after), func(other *ir.Node) bool {
		return other.Name() != op.Name() || !slices.Equal(other.Attrs, op.Attrs)
	})
	return slices.Contains(is.tags, was.tags[op.Loc.Line]) && slices.Equal(alike, []*ir.Node{found})
}

var scale = flag.Int("scale", 1, "multiplies the number of random programs")

type tally struct {
	edits, survivors, placed int
	wrong                    []string
}

func (n *tally) report(t *testing.T, leastPlaced, mostWrong float64) {
	share := float64(n.placed) / float64(n.survivors)
	t.Logf("%d edits; the op of %d survived, and %.1f%% of those stayed placed; %d went to another op",
		n.edits, n.survivors, 100*share, len(n.wrong))
	if share < leastPlaced {
		t.Errorf("want at least %.0f%% placed", 100*leastPlaced)
	}
	if float64(len(n.wrong)) > mostWrong*float64(n.edits) {
		t.Error(n.wrong[0])
	}
}

// follow makes random edits at the end of one run, and carries each out at the end of another.
func (n *tally) follow(t *testing.T, random *rand.Rand, was, is input, first, second *Run) {
	before, after := first.Last().After, second.Last().After
	old, now := match.NewIndex(before), match.NewIndex(after)
	ops := opsOf(before)
	for range 6 {
		op := ops[random.IntN(len(ops))]
		edit := Edit{Kind: SetAttr, Op: uint32(op.ID), OpName: op.Name(), Name: "tf.mark", Text: "1"}
		if len(op.Operands) > 1 && random.IntN(2) == 0 {
			edit.Kind, edit.Value = SetOperand, uint32(op.Operands[1])
		}
		pinned := must(Pin(before, edit))
		run := &Run{Timeline: second.Branch(len(second.Steps))}
		run.Add(Entry{Edit: pinned})
		n.edits++
		if len(is.kin(after, was.identity(op))) > 0 {
			n.survivors++
		}
		if run.Unplaced[0] != nil {
			if run.Last().Changed() {
				t.Fatal("an unplaced edit changed the IR")
			}
			continue
		}
		found := must(now.Find(pinned.At))
		for _, change := range run.Last().Diff().Modified {
			found = after.Find(change.After.ID)
		}
		right := isSame(was, is, before, after, op, found)
		if edit.Kind == SetOperand {
			owner := now.Owner(must(now.FindValue(pinned.To)))
			right = right && isSame(was, is, before, after, old.Owner(op.Operands[1]), owner)
		}
		if right {
			n.placed++
			continue
		}
		change := udiff.Unified("input", "changed", was.text, is.text)
		n.wrong = append(n.wrong, fmt.Sprintf("%s of line %d went to line %d after\n%s",
			pinned.title(), op.Loc.Line, found.Loc.Line, change))
	}
}

func followSketches(t *testing.T, renumbered bool, passes ...string) *tally {
	random, n := rand.New(rand.NewPCG(1, 1)), &tally{}
	someOf := func() []Entry {
		return ir.Map(passes, func(name string) Entry { return Entry{Pass: name, Off: random.IntN(2) == 0} })
	}
	for range 300 * *scale {
		s, entries := newSketch(random, renumbered), someOf()
		was := s.input()
		first := ran(was.text, entries...)
		for range 1 + random.IntN(3) {
			s.change(random)
		}
		if random.IntN(3) == 0 {
			entries = someOf()
		}
		is := s.input()
		n.follow(t, random, was, is, first, ran(is.text, entries...))
	}
	return n
}

// Run with -v for the figures.
func TestEditsAmongTwinsStayOnTheirOps(t *testing.T) {
	followSketches(t, false, "tf-functional-to-executor-conversion").report(t, 0.9, 0)
}

// Here the truth is partly out of reach: a pass may put an equal op in the place of the edited one, and a renumbered
// text may read as one change just as well as another.
func TestEditsAmongMergedOrRenumberedTwinsStayOnTheirOps(t *testing.T) {
	followSketches(t, false, "cse", "canonicalize").report(t, 0.85, 0.003)
	followSketches(t, true, "cse", "canonicalize").report(t, 0.7, 0.003)
}

var (
	oneLineOp = regexp.MustCompile(`^\s*%.* = .*("tf\.\w+"|linalg\.fill ins)\(.*[^{]$`)
	valueName = regexp.MustCompile(`%\w+`)
)

// withTwin copies a random op of an example to the line before it.
func withTwin(random *rand.Rand, in input) input {
	lines := strings.Split(in.text, "\n")
	for {
		at := random.IntN(len(lines))
		if !oneLineOp.MatchString(lines[at]) {
			continue
		}
		results, rest, _ := strings.Cut(lines[at], "=")
		twin := valueName.ReplaceAllStringFunc(results, func(name string) string {
			return fmt.Sprintf("%%twin%d_%s", len(lines), name[1:])
		})
		text := strings.Join(slices.Insert(lines, at, twin+"="+rest), "\n")
		return input{text, slices.Insert(slices.Clone(in.tags), at+1, -len(lines))}
	}
}

func TestEditsOfTheExamplesStayOnTheirOps(t *testing.T) {
	random, n := rand.New(rand.NewPCG(2, 2)), &tally{}
	for _, example := range smallExamples() {
		was := input{text: example.Text}
		for line := range strings.Count(was.text, "\n") + 2 {
			was.tags = append(was.tags, line)
		}
		entries := must(ReadPipeline(example.Pipeline))
		whole := ran(was.text, entries...)
		for range 15 * *scale {
			changed, is := slices.Clone(entries[:1+random.IntN(len(entries))]), was
			twins := random.IntN(3)
			for range twins {
				is = withTwin(random, is)
			}
			if twins == 0 || random.IntN(2) == 0 {
				changed[random.IntN(len(changed))].Off = true
			}
			if second := ran(is.text, changed...); second.Last().Err == nil {
				n.follow(t, random, was, is, &Run{Timeline: whole.Branch(1 + len(changed))}, second)
			}
		}
	}
	n.report(t, 0.97, 0)
}

func TestAValueIsFoundAfterANewArgument(t *testing.T) {
	const text = `func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Sub"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}`
	before := ran(text).Last().After
	sub := opsOf(before)[2]
	edit := Edit{Kind: SetOperand, Op: uint32(sub.ID), OpName: "tf.Sub", Value: uint32(sub.Operands[1])}
	edit = must(Pin(before, edit))
	run := ran(strings.Replace(text, "%x:", "%w: tensor<f32>, %x:", 1), Entry{Edit: edit})
	contains(t, printed(run.Last().After), `"tf.Sub"(%arg2, %arg2)`)
}

func TestEachLearningRateKeepsItsEdit(t *testing.T) {
	examples := smallExamples()
	example := examples[slices.IndexFunc(examples, func(e assets.Example) bool { return e.Name == "mlp_train" })]
	entries := must(ReadPipeline(example.Pipeline))[:6]
	before := ran(example.Text, entries...).Last().After
	rates := slices.DeleteFunc(opsOf(before), func(op *ir.Node) bool {
		return op.Name() != "tf.Const" || !strings.Contains(op.Attrs.Get("value").String(), "dense<5.000000e-02>")
	})
	if len(rates) < 2 {
		t.Fatal("the example has no twins")
	}
	const newOp = "\n%new, %done = tf_executor.island wraps \"tf.Const\"() {value = dense<0.05> : tensor<f32>}" +
		" : () -> tensor<f32>"
	changed := strings.Replace(example.Text, "tf_executor.graph {", "tf_executor.graph {"+newOp, 1)
	for _, rate := range rates {
		edit := must(Pin(before, Edit{Kind: SetAttr, Op: uint32(rate.ID), OpName: "tf.Const", Name: "a", Text: "1"}))
		modified := ran(changed, append(entries, Entry{Edit: edit})...).Last().Diff().Modified
		if len(modified) != 1 || modified[0].After.Loc.Line != rate.Loc.Line+1 {
			t.Errorf("the edit of line %d did not follow its op", rate.Loc.Line)
		}
	}
}
