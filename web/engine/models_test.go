package engine

import (
	"os"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
)

func graphDef(t *testing.T) project.File {
	data, err := os.ReadFile("../../core/read/graphdef/testdata/dense.pb")
	if err != nil {
		t.Fatal(err)
	}
	return project.File{Name: "dense.pb", Data: data}
}

func TestAProjectKeepsAModelWithItsEnds(t *testing.T) {
	e, plan := &Engine{}, project.Plan{Ends: read.Ends{Fetches: []string{"dense/Relu"}}}
	same(t, must(t, e, protocol.Open, protocol.None{}, graphDef(t)).HasEnds, true)
	must(t, e, protocol.Follow, plan)
	text := must(t, e, protocol.Print, protocol.PrintRequest{}).Text

	saved, other := project.File{Name: "p.passlens", Data: e.Call(string(protocol.Save), []byte("{}"), nil).Bytes}, &Engine{}
	document := must(t, other, protocol.Open, protocol.None{}, saved)
	same(t, document.Plan.Ends, plan.Ends)
	must(t, other, protocol.Follow, document.Plan)
	same(t, must(t, other, protocol.Print, protocol.PrintRequest{}).Text, text)
}

func TestARewrittenModelIsTakenUnlessItIsCutOff(t *testing.T) {
	e, file, rewritten := &Engine{}, graphDef(t), protocol.Reopening{Rewritten: []string{""}}
	must(t, e, protocol.Open, protocol.None{}, file)
	must(t, e, protocol.Follow, project.Plan{})
	same(t, must(t, e, protocol.Reopen, rewritten, file).Document.Model, true)
	file.Data = file.Data[:len(file.Data)/2]
	_, fault := try(e, protocol.Reopen, rewritten, file)
	refused(t, fault, "cut off")
}
