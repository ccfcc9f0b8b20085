package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
)

func TestCompare(t *testing.T) {
	t.Chdir(t.TempDir())
	after := func(pass, text string) string {
		return "// -----// IR Dump After P (" + pass + ") //----- //\n" + text
	}
	multiplied := strings.Replace(twice, "tf.Sub", "tf.Mul", 1)
	good := after("a", twice) + after("b", twice) + after("c", multiplied)
	plan := project.Plan{Other: &project.Plan{Entries: []project.Entry{{Pass: "cse"}}}}
	saved, _ := project.Project{Text: twice, Plan: plan}.Encode()
	for name, text := range map[string]string{
		"in.mlir": twice, "good.log": good, "cut.log": good[:len(good)-30], "empty.log": "", "both.passlens": string(saved),
		"bad.log":     after("a", twice) + after("b", strings.Replace(twice, "Sin", "Cos", 1)) + after("c", multiplied),
		"renamed.log": strings.ReplaceAll(good, "%1", "%one"),
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		call string
		code int
		says string
	}{
		{"compare good.log renamed.log --json", 0, `"first_divergence": null`},
		{"compare good.log bad.log --json", 1, `"first_divergence": "b"`},
		{"compare good.log bad.log", 1, "they agree again after step 3, c, and their ends are the same"},
		{"compare good.log bad.log --end", 0, "diverge after step 2, b"},
		{"compare good.log bad.log --step 2", 1, `+    %0 = "tf.Cos"`},
		{"compare good.log bad.log --step 1", 0, "step 1, a: same"},
		{"compare good.log bad.log --step 4", 2, "from 0 to 3"},
		{"compare good.log cut.log", 125, "unknown: step 3, c, cannot be compared"},
		{"compare good.log empty.log", 125, "empty.log is empty"},
		{"compare good.log none.log", 125, "none.log"},
		{"compare in.mlir -a cse -b symbol-dce,cse", 0, "same; only in B"},
		{"compare in.mlir -a cse", 1, "step 1, cse; only in A"},
		{"compare in.mlir in.mlir -p cse", 0, "cse"},
		{"compare in.mlir -b nothing", 2, "unknown pass"},
		{"compare in.mlir", 2, "name a second run"},
		{"compare both.passlens", 1, "step 1, cse; only in A"},
		{"steps good.log bad.log", 0, "of 2 modules"},
		{"serve good.log bad.log", 2, "--compare"},
		{"serve --compare good.log", 2, "two paths"},
		{"serve --watch", 2, "takes a path"},
	} {
		var output bytes.Buffer
		code := execute(strings.Fields(c.call), strings.NewReader(""), &output, &output)
		if code != c.code || !strings.Contains(output.String(), c.says) {
			t.Errorf("%s: got exit %d, want %d and %q in\n%s", c.call, code, c.code, c.says, &output)
		}
	}
}
