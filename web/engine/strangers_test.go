package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

const (
	withoutStranger = "func.func @main(%x: i32) -> i32 {\n  return %x : i32\n}\n"
	withStranger    = `func.func @main(%x: i32) -> i32 {
  %dead = arith.addi %x, %x : i32
  %0 = "arith.brand_new"(%x) : (i32) -> i32
  return %0 : i32
}
`
)

func TestAStrangerIsAnErrorInAnInput(t *testing.T) {
	input := follow(t, opened(t, withStranger, "")).Steps[0]
	refused(t, input.Fault, "'arith.brand_new' op is not in the arith dialect")
	same(t, len(input.Strangers), 0)
}

func TestAStrangerIsANoteInADump(t *testing.T) {
	const banner = "// -----// IR Dump After CSE (cse) //----- //\n"
	twice := strings.Replace(withStranger, "  return", `  %1 = "arith.brand_new"(%x) : (i32) -> i32`+"\n  return", 1)
	pass := func(from, to string) string {
		return strings.Replace(banner, "After", "Before", 1) + from + banner + to
	}
	log := pass(withoutStranger, withoutStranger) + pass(withoutStranger, withStranger) + pass(withStranger, twice)
	e := opened(t, log, "")
	notes := func(plan project.Plan) (counts []int) {
		for _, step := range followPlan(t, e, plan).Steps {
			same(t, step.Fault, nil)
			counts = append(counts, len(step.Strangers))
		}
		return counts
	}
	same(t, notes(project.Plan{}), []int{0, 0, 1, 0})
	same(t, follow(t, e).Steps[2].Strangers[0].Op, find(t, e, 2, "brand_new")[0])
	same(t, strings.Contains(textOf(t, e, 2), "func.func @main"), true)
	must(t, e, protocol.Describe, protocol.At{Step: 3, Ours: true})

	handOver := project.Plan{HandOver: true, From: 2, Entries: []project.Entry{{Pass: "cse"}}}
	same(t, notes(handOver), []int{1, 0})
	same(t, e.step(1).Changed(), true)
	edit := project.Edit{Kind: project.SetText, Text: strings.Replace(textOf(t, e, 1), "brand_new", "newer", 1)}
	edit = must(t, e, protocol.Try, protocol.Trial{Step: 1, Edit: edit})
	handOver.Entries = append(handOver.Entries, project.Entry{Edit: edit})
	same(t, notes(handOver), []int{1, 0, 1})
	same(t, notes(project.Plan{HandOver: true, From: 2, Input: twice}), []int{1})
}
