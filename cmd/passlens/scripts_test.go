package main

import (
	"os"
	"strings"
	"testing"
)

func TestScripts(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"same.star":   `rule("x - x", "tf.Sub(x, x)", "0")`,
		"wrong.star":  `rule("small angle", "tf.Sin(x)", "x")` + "\n" + `rule("add", "tf.Sub(x, y)", "tf.AddV2(x, y)")`,
		"cse.star":    "def run(module):\n    print('mine')",
		"broken.star": "def run(module):\n    first(module).erase()\ndef first(module):\n    return module.walk()[9]",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		call, want string
		exit       int
	}{
		{"opt --script same.star -p cse", "return %cst", 0},
		{"opt --script same.star --same --cse", `"tf.Sub"(%0, %0)`, 0},
		{"opt --script cse.star -p func.func(cse)", "remark: mine", 0},
		{"steps --script same.star -p cse,same --json", `"pass": "same"`, 0},
		{"check --script wrong.star", `the difference begins with its rewrite 3, "add"`, exitInput},
		{"compare - --script same.star -a cse -b cse,same", "same", exitInput},
		{"opt --script broken.star", "broken.star:4:25: error: list index 9 out of range", exitInput},
		{"check --script broken.star", "  line 4, in first\n  line 2, in run\n", exitInput},
		{"opt --script same.star -p sane", `did you mean "same"`, exitUsage},
		{"opt --script absent.star", "absent.star", exitInput},
	} {
		var output strings.Builder
		exit := execute(strings.Fields(c.call), strings.NewReader(twice), &output, &output)
		if exit != c.exit || !strings.Contains(output.String(), c.want) {
			t.Errorf("%s exits with %d, and prints\n%s\nwant %d and %s", c.call, exit, &output, c.exit, c.want)
		}
	}
}
