package passes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const manualHead = `# Passes

Generated from the passes' own texts by ` + "`go test ./core/passes -update`" + `. Each pass has the name and options that TensorFlow or mlir-opt gives it,
and an example that the page's pass picker opens. The SparseCore passes (` + "`tf-embedding-*`" + `) are left out; a program
that needs them gets an error that says so.
`

// TestManual keeps docs/passes.md in step with the registry.
func TestManual(t *testing.T) {
	var page strings.Builder
	write := func(format string, values ...any) { fmt.Fprintf(&page, format, values...) }
	write("%s\n## Named pipelines\n", manualHead)
	for _, named := range pass.Pipelines() {
		pipeline, err := pass.Parse(named.Name)
		if err != nil {
			t.Fatal(err)
		}
		links := ir.Map(pipeline, func(step pass.Step) string { return fmt.Sprintf("[%s](#%[1]s)", step.Pass.Name) })
		write("\n### %s\n\n%s: %s.\n", named.Name, named.Summary, strings.Join(links, ", "))
	}
	write("\n## Passes by name\n")
	for _, p := range pass.All() {
		write("\n### %s\n\n%s. Runs on `%s`; dumps call it `%s`.\n\n%s\n", p.Name, p.Summary, p.On, p.Class, p.Doc)
		if len(p.Options) > 0 {
			write("\n| Option | Default | Meaning |\n|---|---|---|\n")
		}
		for _, option := range p.Options {
			write("| `%s` | %s | %s |\n", option.Name, option.Default, option.Help)
		}
	}
	compareWithFile(t, "../../docs/passes.md", []byte(page.String()))
}
