package history_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func parsed(t *testing.T, text string) *ir.Program {
	t.Helper()
	program, err := syntax.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return program
}

// Passes move values among scopes and make new ones, so kept names can meet.
func TestKeptNamesReadBackAfterEveryPass(t *testing.T) {
	generic := syntax.Options{Generic: true}
	for _, p := range pass.All() {
		handwritten := parsed(t, p.Example)
		printed := parsed(t, syntax.Print(handwritten.Root(), syntax.Options{}))
		for _, timeline := range []*history.Timeline{history.Start(handwritten), history.Start(printed)} {
			timeline.Run(pass.Step{Pass: p})
			after := timeline.Last().After
			listing := history.List(after, syntax.Options{AsRead: true})
			renumbered := parsed(t, history.List(after, syntax.Options{}).Text)
			if syntax.Print(parsed(t, listing.Text).Root(), generic) != syntax.Print(renumbered.Root(), generic) {
				t.Errorf("%s: this is not the IR that it was printed from:\n%s", p.Name, listing.Text)
			}
			name := history.Names(after)
			for node := range after.Root.Walk() {
				for _, operand := range node.Operands {
					if got := name(operand); got != "" && got != listing.ValueName(operand) {
						t.Errorf("%s: %s is also called %s", p.Name, listing.ValueName(operand), got)
					}
				}
			}
		}
	}
}

func TestSymbolsInUnknownTextAreUses(t *testing.T) {
	program := parsed(t, `func.func private @launched() { return }
func.func private @wrapped() { return }
func.func private @quoted() { return }
my.launch @launched, "@quoted" {to = #my.ref<@wrapped>}`)
	timeline := history.Start(program)
	timeline.Run(pass.Step{Pass: pass.Lookup("symbol-dce")})
	text := history.List(timeline.Last().After, syntax.Options{}).Text
	if strings.Count(text, "func.func") != 2 || strings.Contains(text, "private @quoted") {
		t.Errorf("got\n%s", text)
	}
}
