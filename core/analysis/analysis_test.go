package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// named is a program whose values are found by their names.
type named struct {
	root   *ir.Op
	values map[string]*ir.Value
	name   func(ir.ID) string
}

func parse(t interface{ Fatal(...any) }, text string) named {
	catalog.Install()
	program, err := syntax.Parse(text)
	if err != nil {
		t.Fatal(err, text)
	}
	n := named{program.Root(), map[string]*ir.Value{}, syntax.Names(program.Root())}
	for op := range n.root.Walk() {
		for _, value := range append(op.Operands(), op.Results()...) {
			n.values[n.name(value.ID())] = value
		}
	}
	return n
}

func (n named) list(values []*ir.Value) string {
	names := ir.Map(values, func(v *ir.Value) string { return n.name(v.ID()) })
	slices.Sort(names)
	return strings.Join(names, " ")
}

const structured = `func.func @main(%m: memref<i32>, %other: memref<i32>, %n: index, %a: i32, %b: i32, %c: i1) -> (i32, i32, i32) {
	%early = memref.load %m[] : memref<i32>
	%x, %y = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b) -> (i32, i32) {
		%twice = arith.addi %p, %early : i32
		%same = arith.muli %q, %q : i32
		scf.yield %twice, %same : i32, i32
	}
	scf.if %c {
		memref.store %b, %m[] : memref<i32>
	}
	memref.store %a, %other[] : memref<i32>
	%late = memref.load %m[] : memref<i32>
	return %x, %y, %late : i32, i32, i32
}`

func TestSlices(t *testing.T) {
	n := parse(t, structured)
	for value, want := range map[string]string{
		"%early": "%early %m",
		"%late":  "%b %c %late %m",
		"%x":     "%a %early %m %n %p %twice %x",
		"%y":     "%b %n %q %same %y",
	} {
		if got := n.list(analysis.Sources(n.values[value]).Values); got != want {
			t.Errorf("%s depends on %s, want %s", value, got, want)
		}
	}
	if got, want := n.list(analysis.Consequences(n.values["%b"]).Values), "%b %late %q %same %y"; got != want {
		t.Errorf("%%b affects %s, want %s", got, want)
	}
}

func TestAValueThatALoopCapturesLivesAllThroughIt(t *testing.T) {
	n := parse(t, structured)
	got := n.list(new(analysis.Liveness).Before(n.values["%same"].Def()))
	if want := "%a %b %c %early %m %other %q %twice"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// randomBlocks has a value in each block, and uses that need not be dominated.
func randomBlocks(t *rapid.T) string {
	count := rapid.IntRange(2, 7).Draw(t, "blocks")
	anyBlock, later := rapid.IntRange(0, count-1), rapid.IntRange(1, count-1)
	text := "func.func @main(%c: i1) {\n"
	for i := range count {
		if i > 0 {
			text += fmt.Sprintf("^b%d:\n", i)
		}
		text += fmt.Sprintf("%%v%d = \"my.make\"() : () -> i1\n", i)
		text += fmt.Sprintf("cf.cond_br %%v%d, ^b%d, ^b%d\n", anyBlock.Draw(t, "use"), later.Draw(t, "to"), later.Draw(t, "to"))
	}
	return text + "}"
}

// reachable searches from a block, without going through another.
func reachable(from, avoided *ir.Block) (seen ir.Set[*ir.Block]) {
	if from != avoided {
		seen.Add(from)
	}
	for i := 0; i < seen.Len(); i++ {
		for _, next := range seen.Items()[i].Successors() {
			if next != avoided {
				seen.Add(next)
			}
		}
	}
	return seen
}

func TestLivenessAndDetoursAgreeWithASearchOfAllPaths(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		region := parse(t, randomBlocks(t)).root.Body().First().Region(0)
		tree, live := analysis.DominatorsOf(region), new(analysis.Liveness)
		for _, home := range region.Blocks() {
			value := home.First().Result(0)
			fromEntry := reachable(region.Entry(), home)
			for _, block := range region.Blocks() {
				onward := reachable(block, home)
				isUsed := value.AnyUse(func(use ir.Use) bool { return onward.Has(use.Op.Block()) })
				path := analysis.Detour(value, block.Last())
				switch {
				case slices.Contains(live.In(block), value) != isUsed:
					t.Fatalf("a value is used later: %t, and live: %t", isUsed, !isUsed)
				case (path != nil) != fromEntry.Has(block) || (path == nil) != tree.Dominates(home, block):
					t.Fatalf("the detour is %v", path)
				case slices.Contains(path, home):
					t.Fatal("the detour passes the definition")
				}
			}
		}
	})
}
