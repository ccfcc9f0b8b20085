package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

type fataler interface{ Fatal(...any) }

func stepOf(t fataler, before, after string) *history.Step {
	var numberer Numberer
	var sides [2]*ir.Snapshot
	for i, text := range []string{before, after} {
		program, err := syntax.ParseDump(text)
		if err != nil {
			t.Fatal(err)
		}
		sides[i] = numberer.Renumber(sides[0], program.Freeze())
	}
	return NewStep("", sides[0], sides[1])
}

// checkOrigins holds a step against the comments in its text, such as "// from 2 3 by location".
func checkOrigins(t fataler, before, after string) {
	step, lines := stepOf(t, before, after), strings.Split(after, "\n")
	for op := range step.After.Root.Walk() {
		number := step.After.Source().Lines(op.ID).First
		if number == 0 {
			continue
		}
		_, want, checked := strings.Cut(lines[number-1], "// from")
		origin, got := step.Lineage().Origin(op.ID), ""
		for _, from := range origin.From {
			got += " " + strconv.Itoa(int(step.Before.Source().Lines(from).First))
		}
		if len(origin.From) > 0 && origin.Basis != history.Inferred {
			got += " " + origin.Basis.String()
		}
		if checked && got != want {
			t.Fatal("got from", got, " for line ", number, ": ", lines[number-1])
		}
	}
}

func TestOrigins(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/lowerings.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(archive.Files, 2) {
		t.Run(strings.TrimSuffix(pair[0].Name, "/before"), func(t *testing.T) {
			checkOrigins(t, string(pair[0].Data), string(pair[1].Data))
		})
	}
}

// Each op of a random graph either stays or becomes a chain that ends in a namesake.
func TestExpansionsAreTracedToTheirOps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const head, signature = "func.func @f(%v0: f32) {\n", " : (f32) -> f32"
		before, after := head, head
		count := rapid.IntRange(1, 30).Draw(t, "ops")
		for i := 1; i <= count; i++ {
			operand := fmt.Sprintf("%%v%d", rapid.IntRange(0, i-1).Draw(t, "operand"))
			op := fmt.Sprintf("%%v%d = \"high.op%d\"(%s)%s\n", i, i, operand, signature)
			keep := fmt.Sprintf("\"test.keep\"(%%v%d) {n = %[1]d} : (f32) -> ()\n", i)
			before += op + keep
			length := rapid.IntRange(0, 4).Draw(t, "length")
			for link := 1; link <= length; link++ {
				result, name := fmt.Sprintf("%%t%d_%d", i, link), "prepare"
				if link == length {
					result, name = fmt.Sprintf("%%v%d", i), fmt.Sprint("op", i)
				}
				after += fmt.Sprintf("%s = \"low.%s\"(%s)%s // from %d\n", result, name, operand, signature, 2*i)
				operand = result
			}
			if length == 0 {
				after += op
			}
			after += keep
		}
		checkOrigins(t, before+"return\n}", after+"return\n}")
	})
}

func TestContentsOfAReplacedHolderDoNotChange(t *testing.T) {
	const body = `(%a: i64) {
  llvm.br ^next(%a : i64)
^next(%b: i64):
  %0 = llvm.add %a, %b : i64
  llvm.br ^next(%0 : i64)
}`
	step := stepOf(t, "func.func @f"+body, "llvm.func @f"+body)
	diff, lowerings := step.Diff(), step.Lowerings()
	if len(diff.Moved)+len(diff.Modified) > 0 || len(lowerings) != 1 || lowerings[0].Main.Name() != "llvm.func" {
		t.Errorf("%d moved, %d modified, and the lowerings are %v", len(diff.Moved), len(diff.Modified), lowerings)
	}
}

func TestAnImplicitBodyStaysWithItsOp(t *testing.T) {
	const head = "func.func @f(%a: memref<2xf32>) {\n"
	step := stepOf(t, head+`linalg.add ins(%a, %a : memref<2xf32>, memref<2xf32>) outs(%a : memref<2xf32>)
return }`, head+`affine.for %i = 0 to 2 {
  %0 = affine.load %a[%i] : memref<2xf32>
  %1 = arith.addf %0, %0 : f32
  affine.store %1, %a[%i] : memref<2xf32>
}
return }`)
	lowerings := step.Lowerings()
	if len(step.Diff().Moved) > 0 || len(lowerings) != 1 || len(lowerings[0].Into) != len(step.Diff().Added) {
		t.Errorf("%d moved, and the lowerings are %v", len(step.Diff().Moved), lowerings)
	}
}
