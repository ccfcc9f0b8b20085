package rewrite_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/verify"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// load returns a module of one function, whose lines have semicolons between them.
func load(t *testing.T, body string) *ir.Op {
	t.Helper()
	program, err := pass.Load("func.func @f(%x: tensor<f32>) {\n" + strings.ReplaceAll(body, ";", "\n") + "\n}")
	if err != nil {
		t.Fatal(err)
	}
	return program.Root()
}

// names lists the ops in the function.
func names(root *ir.Op) string {
	ops := slices.Collect(root.Walk())[2:]
	return strings.Join(ir.Map(ops, (*ir.Op).Name), " ")
}

func renaming(from, to string) rewrite.Pattern {
	rename := func(r *rewrite.Rewriter, op *ir.Op) bool { return r.ReplaceWithOp(to, op.Operands()) }
	return rewrite.On("make "+to, rename, from)
}

func index(patterns ...rewrite.Pattern) *rewrite.Patterns { return rewrite.Index(patterns) }

const oneOp = `"my.a"() : () -> (); return`

func TestWhichPatternsApply(t *testing.T) {
	toB, toC := renaming("my.a", "my.b"), renaming("my.a", "my.c")
	for name, c := range map[string]struct {
		patterns *rewrite.Patterns
		want     string
	}{
		"the first":           {index(toB, toC), "my.b func.return"},
		"the higher benefit":  {index(toB, toC.WithBenefit(1)), "my.c func.return"},
		"also to what is new": {index(renaming("my.b", "my.d"), toB), "my.d func.return"},
		"none":                {nil, "my.a func.return"},
	} {
		root := load(t, oneOp)
		converged, err := rewrite.Greedily(&rewrite.Trace{}, root, c.patterns, rewrite.Config{})
		if got := names(root); got != c.want || !converged || err != nil {
			t.Errorf("%s: got %s, %v and %v; want %s", name, got, converged, err, c.want)
		}
	}
}

func TestOrderOfVisits(t *testing.T) {
	for topDown, want := range map[bool]string{true: "my.a my.b", false: "my.b my.a"} {
		var visited []string
		note := func(r *rewrite.Rewriter, op *ir.Op) bool {
			visited = append(visited, op.Name())
			return r.Decline("it only looks")
		}
		root := load(t, `"my.a"() : () -> (); "my.b"() : () -> (); return`)
		patterns := index(rewrite.On("note", note, "my.a", "my.b"))
		_, err := rewrite.Greedily(&rewrite.Trace{}, root, patterns, rewrite.Config{TopDown: topDown})
		if got := strings.Join(visited, " "); got != want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestPatternsThatUndoEachOtherEnd(t *testing.T) {
	patterns := index(renaming("my.a", "my.b"), renaming("my.b", "my.a"))
	err := rewrite.Apply(&rewrite.Trace{}, load(t, oneOp), patterns)
	if !errors.As(err, new(*ir.Error)) || !strings.Contains(err.Error(), "without end") {
		t.Errorf("got %v", err)
	}
	root := load(t, oneOp)
	converged, err := rewrite.Greedily(&rewrite.Trace{}, root, patterns, rewrite.Config{MaxRounds: 3, MaxRewrites: 1})
	if got := names(root); got != "my.b func.return" || converged || err != nil {
		t.Errorf("three rewrites gave %s, %v and %v", got, converged, err)
	}
}

func TestWhatNeedsNoPattern(t *testing.T) {
	const (
		one = ` = arith.constant 1 : i32;`
		neg = ` : (tensor<f32>) -> tensor<f32>;`
	)
	for name, c := range map[string]struct{ body, want string }{
		"dead ops": {`%0 = "tf.Abs"(%x)` + neg + `%1 = "tf.Exp"(%0)` + neg + `return`, "func.return"},
		"folds": {
			`%0 = "tf.Neg"(%x)` + neg + `%1 = "tf.Neg"(%0)` + neg + `"my.use"(%1) : (tensor<f32>) -> (); return`,
			"my.use func.return",
		},
		"constants": {
			`"my.a"() : () -> (); %0` + one + `%1` + one + `"my.use"(%0, %1) : (i32, i32) -> (); return`,
			"arith.constant my.a my.use func.return",
		},
		"blocks that are not reached": {`return; ^lost: "my.a"() : () -> (); return`, "func.return"},
		"unused block arguments":      {`%0` + one + `cf.br ^next(%0 : i32); ^next(%unused: i32): return`, "cf.br func.return"},
	} {
		root := load(t, c.body)
		err := errors.Join(rewrite.Apply(&rewrite.Trace{}, root, nil), verify.Op(root))
		if got := names(root); got != c.want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", name, got, err, c.want)
		}
	}
}

func TestEveryPatternThatDeclinesGivesAReason(t *testing.T) {
	var reasons []string
	trace := &rewrite.Trace{OnDecline: func(_ *ir.Op, check, reason string) { reasons = append(reasons, check+": "+reason) }}
	patterns := index(
		rewrite.On("talks", func(r *rewrite.Rewriter, _ *ir.Op) bool { return r.Decline("not %d", 1) }, "my.a"),
		rewrite.On("silent", func(*rewrite.Rewriter, *ir.Op) bool { return false }, "my.a"),
	)
	applied, err := patterns.Try(trace, load(t, oneOp).Find("my.a")[0])
	want := []string{"talks: not 1", "silent: it does not have the form that this pattern looks for"}
	if applied || err != nil || !slices.Equal(reasons, want) {
		t.Errorf("got %v, %v and %q", applied, err, reasons)
	}
}

func TestAFailureOrAMistakeEndsTheDriver(t *testing.T) {
	planted := errors.New("planted")
	failing := rewrite.On("fails", func(r *rewrite.Rewriter, _ *ir.Op) bool { return r.Fail(planted) }, "my.a")
	mistaken := renaming("my.absent", "my.b")
	mistaken.Check = func() error { return planted }
	for _, p := range []rewrite.Pattern{failing, mistaken} {
		root := load(t, oneOp)
		err := rewrite.Apply(&rewrite.Trace{}, root, index(p, renaming("my.a", "my.b")))
		if !errors.Is(err, planted) || names(root) != "my.a func.return" {
			t.Errorf("%s: got %v and %s", p.Name, err, names(root))
		}
	}
}
