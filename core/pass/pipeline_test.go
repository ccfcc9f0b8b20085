package pass_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

func parse(t *testing.T, text string) pass.Pipeline {
	t.Helper()
	pipeline, err := pass.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return pipeline
}

func TestSpellingsOfAPipeline(t *testing.T) {
	want := parse(t, "builtin.module(inline{max-iterations=2},func.func(tf-executor-graph-pruning{ops-to-preserve=a.b,c.d}))").String()
	for _, text := range []string{
		want,
		"inline{max-iterations=2}, tf-executor-graph-pruning{ops-to-preserve=a.b,c.d}",
		"inline{ max-iterations=2 }\r\ntf-executor-graph-pruning{ops-to-preserve={a.b,c.d}}\r\n",
	} {
		if got := parse(t, text).String(); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestOptionValuesReadBack(t *testing.T) {
	step := parse(t, "tf-simple-device-assignment")[0]
	for _, value := range []string{"", "a b", "a\rb", "{", "}{", "{a}", "it's", `"a"`, `a "b`, `'a' "b"`} {
		step.Options["default-device"] = value
		text := pass.Pipeline{step, step}.String()
		if again := parse(t, text); len(again) != 2 || again[0].Options["default-device"] != value {
			t.Errorf("%q is written as %s, which reads back as %s", value, text, again)
		}
	}
}

func TestWrongPipelines(t *testing.T) {
	for text, words := range map[string]string{
		"cse,canonicalise":           `did you mean "canonicalize"`,
		"inline{max-iteration=2}":    "max-iterations",
		"inline{max-iterations=two}": "two",
		"func.func(tf-tpu-rewrite)":  "builtin.module",
		"builtin.module(cse":         ")",
		"inline{max-iterations='2}":  "quote is never closed",
		`tf-executor-graph-pruning{ops-to-preserve="{'" ops-to-preserve='"'}`: "do not pair up",
	} {
		_, err := pass.Parse(text)
		if fault, ok := errors.AsType[*pass.PipelineError](err); !ok || !strings.Contains(fault.Message, words) {
			t.Errorf("%s: got %v, want an error about %s", text, err, words)
		}
	}
}

func TestAFaultyPassEndsInALocatedError(t *testing.T) {
	for words, run := range map[string]func(*pass.Context, *ir.Op) error{
		"internal error": func(*pass.Context, *ir.Op) error { panic("lost") },
		"(after faulty)": func(_ *pass.Context, module *ir.Op) error {
			module.Find("func.return")[0].SetOperands()
			return nil
		},
	} {
		program, err := pass.Load("func.func @f(%x: i32) -> i32 { return %x : i32 }")
		if err != nil {
			t.Fatal(err)
		}
		err = pass.Pipeline{{Pass: &pass.Pass{Name: "faulty", On: pass.Module, Run: run}}}.Run(program)
		if fault, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(fault.Message, words) {
			t.Errorf("got %v, want a located error with %q", err, words)
		}
	}
}
