package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestThePageMatchesTheLogBesideIt(t *testing.T) {
	t.Parallel()
	const before = "module {\n  my.func @f(%cell: !my.cell) {\n    %7 = my.load %cell fast : !my.cell\n  }\n}\n"
	log := strings.Repeat("compiling\n", 100) + banner("Before", "Exact", "my-exact") + before +
		banner("After", "Exact", "my-exact") + strings.Replace(before, "fast", "exact", 1)
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "build.log"), log))
	p.click(step, "my-exact")
	p.expect("#dock", "text changed on 1 op")
	p.click("#dock .member", "my.load")
	p.expect(inspector, "%7", "%cell", "unknown type", "line 110 of build.log")
	p.expect(inspector+" ins", "exact")
	for _, tab := range []string{"Text", "Diff"} {
		p.click("[role=tab]", tab)
		p.expect(editor, "%7 = my.load %cell")
		p.expect(".cm-lineNumbers", "108", "110")
	}
}
