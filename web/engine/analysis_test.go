package engine

import (
	"testing"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/protocol"
)

var analysisKinds = []protocol.AnalysisKind{
	protocol.Dominators, protocol.Liveness, protocol.Sources, protocol.Consequences, protocol.Constants, protocol.Detour,
}

// analyzeEach asks for every analysis of some ops of a moment, which must all have an answer.
func analyzeEach(t *testing.T, e *Engine, moment protocol.At) {
	const mostOps = 12
	ops := e.moment(moment).after.index().ops
	for i := 0; i < len(ops); i += 1 + len(ops)/mostOps {
		for _, kind := range analysisKinds {
			place := protocol.Place{At: moment, Op: protocol.ID(ops[i].ID)}
			answer := must(t, e, protocol.Analyze, protocol.AnalysisRequest{Place: place, Kind: kind, Back: i})
			if answer.Summary == "" && kind != protocol.Detour {
				t.Errorf("%s says nothing of %s", kind, ops[i].Name())
			}
		}
	}
}

func TestAnalysesAnswerForTheExampleOfEveryPassAndInsideIt(t *testing.T) {
	for _, p := range pass.All() {
		t.Run(p.Name, func(t *testing.T) {
			e := opened(t, p.Example, p.ExamplePipeline())
			analyzeEach(t, e, at(0))
			analyzeEach(t, e, protocol.At{Step: 1, Rewrite: min(e.step(1).Rewrites, 1)})
		})
	}
}

func TestTheLatticeSettlesFindingByFinding(t *testing.T) {
	e := opened(t, `func.func @main(%n: i32) -> i32 {
		%one = arith.constant 1 : i32
		cf.br ^loop(%one : i32)
	^loop(%i: i32):
		%next = arith.addi %i, %one : i32
		%more = arith.cmpi slt, %next, %n : i32
		cf.cond_br %more, ^loop(%next : i32), ^exit
	^exit:
		return %i : i32 }`, "")
	sum := find(t, e, 0, "addi")[0]
	var seen []string
	for back := must(t, e, protocol.Analyze, protocol.AnalysisRequest{Kind: protocol.Constants}).Findings; back >= 0; back-- {
		answer := must(t, e, protocol.Analyze, protocol.AnalysisRequest{Kind: protocol.Constants, Back: back})
		for _, tag := range answer.Overlay.Tags {
			if tag.Op == sum && (seen == nil || seen[len(seen)-1] != tag.Text) {
				seen = append(seen, tag.Text)
			}
		}
	}
	same(t, seen, []string{"?", "2", "varies"})
}
