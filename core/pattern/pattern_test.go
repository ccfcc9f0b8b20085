package pattern_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// try applies a rule to the last op of a body, and returns the program or else the reason for declining.
func try(t *testing.T, rule rewrite.Pattern, typ, body string) string {
	t.Helper()
	text := "func.func @f(%x: T, %y: T) -> T {\n" + strings.ReplaceAll(body, ";", "\n") + "\nreturn %r : T }"
	program, err := pass.Load(strings.ReplaceAll(text, "T", typ))
	if err != nil {
		t.Fatal(err)
	}
	var reason string
	trace := &rewrite.Trace{OnDecline: func(_ *ir.Op, _, why string) { reason = why }}
	last := program.Root().Body().First().Body().Last().Prev()
	applied, err := rewrite.Index([]rewrite.Pattern{rule}).Try(trace, last)
	if err = errors.Join(err, verify.Op(program.Root())); err != nil {
		return err.Error()
	}
	if !applied {
		return reason
	}
	return syntax.Print(program.Root(), syntax.Options{})
}

func TestRules(t *testing.T) {
	const (
		plusZero = "%c = arith.constant 0 : T; %r = arith.addi %x, %c : T"
		plusY    = "%r = arith.addi %x, %y : T"
		doubled  = "%r = arith.addi %x, %x : T"
		shared   = "%p = arith.muli %x, %y : T; %r = arith.addi %p, %p : T"
	)
	for _, c := range []struct{ from, to, typ, body, want string }{
		{"arith.addi(x, 0)", "x", "i32", plusZero, "return %arg0"},
		{"arith.addi(x, 0)", "x", "tensor<2xi8>", strings.Replace(plusZero, "0", "dense<0>", 1), "return %arg0"},
		{"arith.addi(x, 1)", "x", "i32", plusZero, "operand #1 of arith.addi is not 1"},
		{"arith.addi(x, 256)", "x", "i8", plusZero, "is not 256"},
		{"arith.addi(x, 0.5)", "x", "i32", plusZero, "is not 0.5"},
		{"arith.addf(x, -0.0)", "x", "f32", "%c = arith.constant 0.0 : T; %r = arith.addf %x, %c : T", "is not -0"},
		{"arith.addi(x, #c)", "x", "i32", plusY, "operand #1 of arith.addi is not a constant"},
		{"arith.addi(x, x)", "x", "i32", plusY, "is not the value that the other ops use"},
		{"arith.subi|arith.addi(_, y)", "y", "i32", plusY, "return %arg1"},
		{"arith.addi(x, x)", "arith.muli(x, 2)", "i32", doubled, "arith.muli %arg0, %c2_i32"},
		{"arith.addi(x, x)", "arith.muli(x, 2)", "tensor<?xi32>", doubled, "2 is no constant of tensor<?xi32>"},
		{"arith.addi(x, y)", "arith.subi(x, arith.subi(0, y))", "i32", plusY, "arith.subi %c0_i32, %arg1 : i32"},
		{"arith.addi(p=arith.muli(x))", "p", "i32", shared, "return %0"},
		{"arith.addi(arith.muli(x)!)", "x", "i32", shared, "operand #0 of arith.addi has other users"},
		{"arith.addi(arith.subi(x))", "x", "i32", shared, "does not come from arith.subi"},
		{"arith.extsi(x)", "x", "i32", "%n = arith.trunci %x : T to i8; %r = arith.extsi %n : i8 to T", "x is i8, but"},
	} {
		rule, err := pattern.Rule("test", c.from, c.to)
		if err != nil {
			t.Fatal(err)
		}
		if got := try(t, rule, c.typ, c.body); !strings.Contains(got, c.want) {
			t.Errorf("%s to %s: got %s, want %q in it", c.from, c.to, got, c.want)
		}
	}
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	// A ^ stands in front of the place.
	for _, c := range []struct{ from, to, want string }{
		{"arith.subi|^arith.adi(x)", "x", `unknown op arith.adi; did you mean "arith.addi"?`},
		{"arith.addi(x, y, ^z)", "x", "too many operands: arith.addi has 2"},
		{"arith.addi(x ^y)", "x", "expected ',' or ')'"},
		{"arith.addi(x,^", "x", "but the text ends"},
		{"arith.addi(x) ^y", "x", "expected the end"},
		{"arith.addi:^fast(x)", "x", "unknown tag fast"},
		{"arith.addi(^arith.muli)", "x", "an op needs parentheses"},
		{"arith.addi(x=^y)", "x", "one label"},
		{"^x", "x", "starts from an op"},
		{"arith.addi(left)", "arith.muli(left, ^lift)", `binds no label lift; did you mean "left"?`},
		{"arith.addi(x)", "^arith.muli(x)", "too few operands"},
		{"arith.addi(x)", "arith.muli(x, ^_)", "cannot be built"},
		{"arith.addi(x)", "^x!", "cannot be built"},
		{"arith.addi(x)", "arith.muli(x, ^arith.extsi(x))", "does not follow from its operands"},
		{"arith.addi(x)", "^arith.mulsi_extended(x, x)", "has 2 results"},
		{"arith.mulsi_extended(x)", "^x", "has 2 results"},
	} {
		plain := func(text string) string { return strings.Replace(text, "^", "", 1) }
		_, err := pattern.Rule("test", plain(c.from), plain(c.to))
		mistake, _ := errors.AsType[*pattern.Error](err)
		if mistake == nil || !strings.Contains(mistake.Message, c.want) {
			t.Errorf("%s to %s: got %v, want %q", c.from, c.to, err, c.want)
			continue
		}
		if marked := mistake.Text[:mistake.Offset] + "^" + mistake.Text[mistake.Offset:]; marked != c.from && marked != c.to {
			t.Errorf("%s to %s: the place is %s", c.from, c.to, marked)
		}
	}
}

func TestAMistakeInAStepFailsThePass(t *testing.T) {
	hidden := pattern.Do(func(m *pattern.Match) bool { return pattern.Becomes("z").Run(m) })
	for _, step := range []pattern.Step{pattern.Every("x z", (*ir.Type).IsInt, "is no integer"), hidden} {
		rule := new(pattern.Notation).Rule("test", "arith.addi(x)", step)
		if got := try(t, rule, "i32", "%r = arith.addi %x, %y : T"); !strings.Contains(got, "binds no label z") {
			t.Errorf("got %s", got)
		}
	}
}

func TestHooks(t *testing.T) {
	notation := &pattern.Notation{
		Qualify: func(name string) string { return "arith." + name },
		Tags:    []string{"marked"},
		Refuses: func(op *ir.Op, tag string) string {
			if op.HasAttr("marked") != (tag == "marked") {
				return "the mark differs"
			}
			return ""
		},
	}
	const body = "%r = arith.addi %x, %y {marked} : T"
	for text, want := range map[string]string{"addi:marked(x)": "arith.muli %arg0, %arg0", "addi(x)": "the mark differs"} {
		rule := notation.Rule("test", text, pattern.Becomes("muli(x, x)"))
		if got := try(t, rule, "i32", body); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q in it", text, got, want)
		}
	}
}

func TestAnyTextIsARuleOrALocatedMistake(t *testing.T) {
	pieces := strings.Fields("arith.addi( arith.addi( arith.select ( ) ) , , x y _ 0 -1e-3 # ! | : * = é")
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 9), func(p []string) string { return strings.Join(p, " ") })
	rapid.Check(t, func(t *rapid.T) {
		from, to := text.Draw(t, "from"), text.Draw(t, "to")
		rule, err := pattern.Rule("test", from, to)
		mistake, _ := errors.AsType[*pattern.Error](err)
		switch {
		case err == nil && len(rule.Roots) == 0:
			t.Fatal("the rule has no root")
		case err != nil && (!slices.Contains([]string{from, to}, mistake.Text) || mistake.Offset > len(mistake.Text)):
			t.Fatalf("%v has no place", err)
		}
	})
}
