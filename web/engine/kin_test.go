package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// loweringLog takes a high.norm through two dialects. The ballast makes the log too large to be at hand.
func loweringLog(ballast int) project.File {
	module := func(body string) string {
		var text strings.Builder
		text.WriteString("module {\n  func.func @f(%x: f32) -> f32 {\n")
		for i := range ballast {
			fmt.Fprintf(&text, "    test.ballast {n = %d}\n", i)
		}
		for op := range strings.SplitSeq(body, "; ") {
			text.WriteString("    " + op + " : (f32) -> f32\n")
		}
		return text.String() + "    return %r : f32\n  }\n}\n"
	}
	stages := []string{
		module(`%r = "high.norm"(%x)`),
		module(`%s = "mid.square"(%x); %r = "mid.root"(%s)`),
		module(`%a = "low.widen"(%x); %s = "low.square"(%a); %r = "mid.root"(%s)`),
		module(`%a = "low.widen"(%x); %s = "low.square"(%a); %r = "low.root"(%s)`),
	}
	var log strings.Builder
	for i := range len(stages) - 1 {
		const banner = "// -----// IR Dump %s Lower%d (lower%[2]d) ('builtin.module' operation) //----- //\n%s\n"
		fmt.Fprintf(&log, banner, "Before", i+1, stages[i])
		fmt.Fprintf(&log, banner, "After", i+1, stages[i+1])
	}
	return project.File{Name: "lowering.log", Data: []byte(log.String())}
}

func TestAnOpIsFollowedThroughADump(t *testing.T) {
	for _, ballast := range []int{0, 15_000} {
		e := &Engine{}
		must(t, e, protocol.Open, protocol.None{}, loweringLog(ballast))
		same(t, must(t, e, protocol.Follow, project.Plan{}).Unread, ballast > 0)
		find := func(step int, name string) protocol.Place {
			at := protocol.At{Step: step}
			return protocol.Place{At: at, Op: must(t, e, protocol.Search, protocol.Query{At: at, Text: name}).Ops[0]}
		}
		kinOf := func(chosen protocol.Place, step int) (names []string, lead string) {
			kin := must(t, e, protocol.FollowOp, protocol.Following{Chosen: chosen, Step: step})
			name := func(op protocol.ID) string {
				return must(t, e, protocol.Inspect, protocol.Place{At: protocol.At{Step: step}, Op: op}).Name
			}
			for _, op := range kin.Ops {
				names = append(names, name(op))
			}
			return names, name(kin.Lead)
		}
		norm := find(0, "high.norm")
		names, lead := kinOf(norm, 3)
		same(t, append(names, lead), []string{"low.widen", "low.square", "low.root", "low.root"})
		names, _ = kinOf(norm, 1)
		same(t, names, []string{"mid.square", "mid.root"})
		_, lead = kinOf(norm, 0)
		same(t, lead, "high.norm")
		events := must(t, e, protocol.FollowOp, protocol.Following{Chosen: norm, Step: 3}).History
		same(t, events[len(events)-1].Text, "turned mid.root into")
		same(t, events[len(events)-1].Basis, "inferred")

		widen := find(3, "low.widen")
		names, _ = kinOf(widen, 0)
		same(t, names, []string{"high.norm"})
		must(t, e, protocol.ReadDump, protocol.None{})
		_, lead = kinOf(widen, 1)
		same(t, lead, "mid.square")

		groups := must(t, e, protocol.Describe, protocol.At{Step: 1}).Groups
		want := protocol.Group{Name: "high.norm", Mark: protocol.Lowered, Count: 1, Into: "mid.root, mid.square"}
		same(t, groups[0], want)
		same(t, slices.ContainsFunc(groups, func(g protocol.Group) bool { return g.Mark == protocol.Removed }), false)
	}
}
