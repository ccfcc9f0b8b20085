package engine

import (
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/web/protocol"
)

func holder(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../core/read/bytecode/testdata/holders/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnOpInAnAttributeIsFoundAndInspected(t *testing.T) {
	for _, c := range []struct{ file, pipeline, inner, outer string }{
		{"pallas.mlir", "cse", "math.exp", "stablehlo.custom_call"},
		{"pallas.hlo", "symbol-dce", "math.exp", "hlo.custom-call"},
		{"call_module.mlir", "tf-executor-island-coarsening", "stablehlo.tanh", "tf.XlaCallModule"},
	} {
		e := opened(t, holder(t, c.file), c.pipeline)
		found := find(t, e, 0, "op:"+c.inner)
		same(t, len(found), 1)
		same(t, find(t, e, 1, "op:"+c.inner), found)
		place := protocol.Place{At: at(1), Op: found[0]}
		op := must(t, e, protocol.Inspect, place)
		same(t, op.Embedded, true)
		same(t, op.Parents[len(op.Parents)-3].Name, c.outer)
		same(t, strings.HasPrefix(op.Results[0].Name, "%"), true)

		// The page asks all this of the op that is selected.
		must(t, e, protocol.Draw, protocol.Drawing{At: at(1), Reveal: place.Op})
		must(t, e, protocol.FollowOp, protocol.Following{Chosen: place})
		must(t, e, protocol.WhyNot, protocol.Question{Place: place, Pass: "cse"})
		must(t, e, protocol.ListValues, protocol.ValuesRequest{Place: place})
		must(t, e, protocol.ListAttempts, place)
		must(t, e, protocol.ListOffers, protocol.Picked{Step: place.Step, Handles: []protocol.Handle{{Op: place.Op}}})
		must(t, e, protocol.Candidates, place)
		must(t, e, protocol.Save, place)
	}
}

func TestAProgramThatCannotBeReadLeavesTheOuterOne(t *testing.T) {
	e := opened(t, strings.Replace(holder(t, "call_module.mlir"), `ML\EFR`, `ML\EFR\7F`, 1), "")
	call := protocol.Place{Op: find(t, e, 0, "op:XlaCallModule")[0]}
	fault := must(t, e, protocol.Inspect, call).Fault
	refused(t, fault, "holds a program that cannot be read: at byte 4: this is version 63")
	must(t, e, protocol.Draw, protocol.Drawing{})
}
