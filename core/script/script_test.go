package script_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/script"
	"github.com/passlens/passlens/core/syntax"
)

const plusZero = `func.func @main(%x: i32) -> i32 {
	%zero = arith.constant 0 : i32
	%sum = arith.addi %x, %zero : i32
	return %sum : i32
}`

const timesEight = `func.func @main(%x: i32) -> (i32, i32) {
	%c8 = arith.constant 8 : i32
	%a = arith.muli %x, %c8 : i32
	%b = arith.divsi %x, %c8 : i32
	return %a, %b : i32, i32
}`

const diamond = `func.func @main(%c: i1, %x: i32, %y: i32) -> i32 {
	%square = arith.muli %x, %x : i32
	cf.cond_br %c, ^left, ^right
^left:
	%sum = arith.addi %square, %y : i32
	cf.br ^join(%sum : i32)
^right:
	cf.br ^join(%x : i32)
^join(%r: i32):
	return %r : i32
}`

func TestRules(t *testing.T) {
	for _, c := range []struct{ script, program, want string }{
		{`rule("shift", "arith.muli(x, #c)", lambda c: "arith.shli(x, %d)" % (c // 2 - 1), when=lambda c: c == 8)`,
			timesEight, "arith.shli %arg0, %c3_i32"},
		{`rule("flag", "arith.muli(x, y)", lambda op, x, y: build(op, "arith.muli", [y, x], attrs={"overflowFlags": "nsw"}),
			when=lambda x: x.constant == None)`, timesEight, "arith.muli %c8_i32, %arg0 overflow<nsw>"},
		{`rule("floats", "stablehlo.add(#a, #b)", lambda a, b: [x + b for x in a])`, `func.func @main() -> tensor<2xf32> {
			%a = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
			%b = stablehlo.constant dense<0.5> : tensor<2xf32>
			%c = stablehlo.add %a, %b : tensor<2xf32>
			return %c : tensor<2xf32> }`, "stablehlo.constant dense<[1.500000e+00, 2.500000e+00]>"},
		{`rule("negate twice", "tf.Neg(tf.Neg(x))", "x")`, `func.func @main(%x: tensor<f32>) -> tensor<f32> {
			%a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
			%b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
			return %b : tensor<f32> }`, "return %arg0"},
		{"\uFEFFdef run(m):\r\n  op = m.walk('arith.addi')[0]\r\n" +
			"  op.replace(build(op, 'arith.extui', [build(op, 'arith.cmpi', op.operands, attrs={'predicate': 'sge'})], type='i32'))\r\n",
			plusZero, "arith.cmpi sge, %arg0, %c0_i32"},
		{`def run(m):
    branch = m.walk("cf.cond_br")[0]
    kept, dropped = branch.successors
    build(branch, "cf.br", successors=[kept])
    branch.erase()
    dropped.erase()`, diamond, "cf.br ^bb1\n^bb1:"},
		{`def run(m): m.walk("arith.constant")[0].set_attr("value", 0x1ffffffff)`, plusZero, "arith.constant -1 : i32"},
	} {
		if body := mustRun(t, c.script, c.program).body(); !strings.Contains(body, c.want) {
			t.Errorf("%s\ngives\n%s\nwant %s", c.script, body, c.want)
		}
	}
}

func TestARuleFoldsAndRemovesNothingElse(t *testing.T) {
	if o := mustRun(t, `rule("other", "arith.subi(x, 0)", "x")`, strings.Replace(plusZero, "return %sum", "return %x", 1)); o.Changed() {
		t.Errorf("the IR became\n%s", o.body())
	}
}

func TestADivisionIsPureOnlyByASafeConstant(t *testing.T) {
	o := mustRun(t, "def run(m): print([op.is_pure for op in m.walk()])", `func.func @main(%x: i32) {
		%two = arith.constant 2 : i32
		%0 = arith.divsi %x, %two : i32
		%1 = arith.divsi %two, %x : i32
		%2 = arith.remui %x, %two : i32
		%3 = arith.remui %two, %x : i32
		return }`)
	equal(t, o.printed(), "[True, True, False, True, False, False, False]")
}

func TestRulesSayWhyNot(t *testing.T) {
	o := mustRun(t, `
rule("by one", "arith.muli(x, 1)", "x")
rule("odd", "arith.muli(x, #c)", "x", when=lambda c: c % 2 == 1)
rule("small", "arith.muli(x, #c)", "x", when=lambda c: c < 2, otherwise="it is too large")
rule("never", "arith.muli(x, y)", lambda op: decline(op, "not today"))
rule("nothing", "arith.muli(x, y)", lambda: None)`, timesEight)
	equal(t, o.whyNot("arith.muli"), `
by one: operand #1 of arith.muli is not 1
odd: its condition, on line 3, does not hold
small: it is too large
never: not today
nothing: its function, on line 6, gives None`)
}

func TestCheckNamesTheWrongRewrite(t *testing.T) {
	verdict := mustRun(t, `
rule("multiply", "arith.muli(x, 8)", "arith.shli(x, 3)")
rule("divide", "arith.divsi(x, 8)", "arith.shrsi(x, 3)")
def run(m): m.walk("func.func")[0].set_attr("seen", True)`, timesEight).verdict(t)
	equal(t, fmt.Sprint(verdict.Outcome, " ", verdict.Rewrite, " ", verdict.RewriteName), "different 2 divide")
}

func TestAnalyses(t *testing.T) {
	o := mustRun(t, `def run(m):
    entry, left, right, join = m.walk("func.func")[0].regions[0]
    square, sum = entry.ops[0], left.ops[0]
    print(join.dominator == entry, entry.dominator, join.predecessors)
    print(dominates(square, sum), dominates(sum, join), dominates(sum.result, sum), dominates(entry.arguments[0], square))
    print(live_in(left), live_out(entry), live_in(square), live_out(sum))
    print(sorted([op.name for op in depends_on(join.arguments[0])]), affects(entry.arguments[2])[0])
    two = constant(sum, 2, "i32")
    print(lattice(sum), lattice(build(sum, "arith.muli", [two, two])))`, diamond)
	equal(t, o.printed(), `
True None [^left, ^right]
True False False True
[%y, %square] [%x, %y, %square] [%c, %x, %y] [%sum]
["arith.addi", "arith.muli"] arith.addi
varies 4`)
}

func TestListsAndNumbersWorkAsInStarlark(t *testing.T) {
	o := mustRun(t, `def run(m):
    a = [1]
    b = a
    b += b
    b.extend((3,))
    s = "x" * 2 + "y"
    s *= 2
    print(a, 2 * [0], (1,) + (2,), s, "-".join(["a", "b"]), 2.5 * 2 + 1, (1 << 70) * 2, list(range(2)), math.floor(1.5))`, plusZero)
	equal(t, o.printed(), `[1, 1, 3] [0, 0] (1, 2) xxyxxy a-b 6.0 2361183241434822606848 [0, 1] 1`)
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	const inRun = "def run(m):\n  op = m.walk('arith.addi')[0]\n  "
	for _, c := range []struct{ script, want string }{
		{"def run(m)\n  pass", "1:11 got newline, want ':'"},
		{"\nrul('a', 'b', 'c')", "2:1 undefined: rul"},
		{`load("other.star", "x")`, "1:1 cannot load other.star: a script cannot load others"},
		{"def main(m): pass", "1:1 the script has no rule and no function run(module)"},
		{"def run(): pass", "function run accepts no arguments"},
		{`rule("a", "arith.adi(x, 0)", "x")`, `1:12 unknown op arith.adi; did you mean`},
		{"rule('a',\n  'arith.addi(x, 0)',\n  'y')", "3:4 the rule binds no label y"},
		{`rule("a", "arith.addi(x, #c)", lambda d: d)`, "1:5 rule: the rule has no d; its functions can take c, x, op"},
		{"\n" + `rule("a", "arith.addi(x, #c)", lambda: 0.5)`, `2:5 the rule "a": the float 0.5 is no constant of i32`},
		{`rule("a", "s=arith.addi(x, y)", "s")`, `1:5 the rule "a": it replaces an op by its own result`},
		{`rule("a", "arith.addi(x, #c)", lambda c: 1 // c)`, "1:44 floored division by zero"},
		{`rule("swap", "arith.addi(x, y)", "arith.addi(y, x)")`, `1:5 the rule "swap" applies without end`},
		{`rule("grow", "arith.addi(x, y)", "arith.addi(arith.addi(x, y), 0)")`, `1:5 the rule "grow" applies without end`},
		{inRun + "op.erase()", "3:11 erase: arith.addi is still used by func.return"},
		{inRun + "op.operand", "3:5 op has no .operand field or method (did you mean .operands?)"},
		{inRun + "op.replace(1); op.users", "this arith.addi has been erased"},
		{inRun + "op.attrs['a'] = 1", "frozen"},
		{inRun + "op.parent.move_before(op)", "cannot go beside itself"},
		{inRun + "m.erase()", "a script works inside the builtin.module"},
		{inRun + "build(op, 'arith.subi', [op.operands[0]], type='i32')", "build: 'arith.subi' op"},
		{inRun + "m.walk('arith.add')", "unknown op arith.add"},
		{inRun + "while True: pass", "3:9 it was stopped after 5 million steps"},
		{inRun + "while True: constant(op, 1, 'i32')", "it changes the IR without end"},
		{inRun + "while True: op.parent.clone(op)", "it changes the IR without end"},
		{inRun + "run(m)", "calls are nested more than 200 deep"},
		{inRun + "s = ''\n  while True: s += 'x'", "it was stopped after"},
		{inRun + "s = 'x'\n  while True: s += s", "more than 4194304 elements"},
		{inRun + "l = [1]\n  while True: l += l", "it was stopped after"},
		{inRun + "l = [1]\n  while True: l.extend(l)", "more than 4194304 elements"},
		{inRun + "s = 'x'\n  while True: s = '%s%s' % (s, s)", "more than 4194304 elements"},
		{inRun + "s = 'a' * 100000\n  s.replace('a', s)", "more than 4194304 elements"},
		{inRun + "l = []\n  for i in range(60): l = [l, l]\n  str(l)", "more than 4194304 elements"},
		{inRun + "s, all = 'x' * 4000000, []\n  while True: all.append(s.upper())", "it was stopped for"},
		{inRun + "n = 3\n  while True: n *= n", "more than 16384 bits"},
		{inRun + "[0] * 1000000000", "more than 4194304 elements"},
		{inRun + "max(range(1 << 60))", "a range has at most"},
	} {
		fault, isOfScript := errors.AsType[*pass.ScriptError](run(t, c.script, plusZero).Err)
		if !isOfScript || !strings.Contains(fmt.Sprintf("%d:%d %s", fault.Line, fault.Col, fault.Message), c.want) {
			t.Errorf("%s\nfails with %#v, want %s", c.script, fault, c.want)
		}
	}
}

func TestAFaultShowsItsStack(t *testing.T) {
	err := run(t, "def down(n):\n  return down(n - 1) if n else fail('low')\ndef run(m):\n  down(3)", plusZero).Err
	fault, _ := errors.AsType[*pass.ScriptError](err)
	equal(t, fmt.Sprint(fault.Stack), "[line 2, in down (4 times) line 4, in run]")
}

func TestTheVerifierRunsAfterAScript(t *testing.T) {
	err := run(t, "def run(m): m.walk('arith.muli')[0].move_before(m.walk('cf.br')[1])", diamond).Err
	if want := "the path entry → ^left avoids ^right, which defines %square (after mine)"; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// argumentsFor has some that a parameter takes, and some that it does not.
func argumentsFor(parameter string) []string {
	some := func(kind string) (texts []string) {
		for i := range thingCounts[kind] {
			texts = append(texts, fmt.Sprintf("%ss[%d]", kind, i))
		}
		return texts
	}
	switch parameter {
	case "op", "before", "*ops":
		return append(some("op"), "m")
	case "value", "*values":
		return append(some("value"), "1", "ops[0]", "None")
	case "name", "*names", "reason":
		return []string{"'arith.addi'", "'arith.muli'", "'sym_name'", "'function_type'", "'operandSegmentSizes'"}
	case "operands":
		return []string{"[values[1], values[3]]", "[values[4], values[0]]", "[]"}
	case "index", "number":
		return []string{"0", "1", "2"}
	case "type", "text":
		return []string{"'i32'", "'f32'", "'tensor<2xi1>'"}
	}
	return slices.Concat(some("op"), some("value"), some("block"))
}

var thingCounts = map[string]int{"op": 7, "value": 5, "block": 4}

func randomCall(t *rapid.T) string {
	words := rapid.Permutation(script.Words()).Draw(t, "words")
	// Fields seldom matter, so they get one chance in two.
	word := words[0]
	if word.Call == "" {
		word = words[1]
	}
	line := word.Name
	if word.Of != "" {
		line = fmt.Sprintf("%ss[%d].%s", word.Of, rapid.IntRange(0, thingCounts[word.Of]-1).Draw(t, "of"), line)
	}
	if word.Call == "" {
		return line
	}
	var arguments []string
	for parameter := range strings.SplitSeq(strings.Trim(word.Call, "()"), ", ") {
		if parameter != "" && !strings.HasSuffix(parameter, "=") {
			arguments = append(arguments, rapid.SampledFrom(argumentsFor(parameter)).Draw(t, parameter))
		}
	}
	return line + "(" + strings.Join(arguments, ", ") + ")"
}

// Whatever a script calls, on whatever it has, it gets an error and never a crash. Its step can be shown and replayed.
func TestRandomCallsNeverCrash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "def run(m):\n  ops = m.walk()\n  blocks = ops[-1].regions[0]\n" +
			"  values = blocks[0].arguments + [ops[0].result, ops[2].result]\n"
		for range 30 {
			longer := text + "  str(" + randomCall(t) + ")\n"
			o := run(t, longer, diamond)
			if errors.As(o.Err, new(*pass.Crash)) {
				t.Fatalf("%s%v", longer, o.Err)
			}
			if errors.As(o.Err, new(*pass.ScriptError)) {
				continue
			}
			text = longer
			_, after := o.Replay(max(o.Rewrites-1, 0))
			equal(t, strings.TrimSpace(history.List(after, syntax.Options{}).Text), history.List(o.After, syntax.Options{}).Text)
		}
	})
}
