package engine

import (
	"encoding/json"

	"github.com/passlens/passlens/web/protocol"
)

// handler answers the requests of one method, from JSON to JSON.
type handler struct {
	method string
	answer func(e *Engine, request []byte) ([]byte, error)
}

var handlers = append(onDemand(),
	handle(protocol.Analyze, (*Engine).analyze),
	handle(protocol.Applicable, (*Engine).applicable),
	handle(protocol.Apply, (*Engine).apply),
	handle(protocol.AttrText, (*Engine).attrText),
	handle(protocol.Candidates, (*Engine).candidates),
	handle(protocol.CompareRuns, (*Engine).compareRuns),
	handle(protocol.Configure, (*Engine).configure),
	handle(protocol.CopyOps, (*Engine).copyOps),
	handle(protocol.CountRewrites, (*Engine).countRewrites),
	handle(protocol.CountSteps, (*Engine).countSteps),
	handle(protocol.Describe, (*Engine).describe),
	handle(protocol.DescribeOp, (*Engine).describeOp),
	handle(protocol.Draw, (*Engine).draw),
	handle(protocol.Export, (*Engine).export),
	handle(protocol.ExportGraphDef, (*Engine).exportGraphDef),
	handle(protocol.ExportTensor, (*Engine).exportTensor),
	handle(protocol.ExportTrace, (*Engine).exportTrace),
	handle(protocol.FindSetter, (*Engine).findSetter),
	handle(protocol.FindSources, (*Engine).findSources),
	handle(protocol.Follow, (*Engine).follow),
	handle(protocol.FollowOp, (*Engine).followOp),
	handle(protocol.Inspect, (*Engine).inspect),
	handle(protocol.ListAttempts, (*Engine).listAttempts),
	handle(protocol.ListCatalog, (*Engine).catalog),
	handle(protocol.ListChanged, (*Engine).changed),
	handle(protocol.ListElements, (*Engine).listElements),
	handle(protocol.ListFindings, (*Engine).listFindings),
	handle(protocol.ListInputs, (*Engine).listInputs),
	handle(protocol.ListMembers, (*Engine).listMembers),
	handle(protocol.ListNodes, (*Engine).listNodes),
	handle(protocol.ListOffers, (*Engine).listOffers),
	handle(protocol.ListOps, (*Engine).listOps),
	handle(protocol.ListRewrites, (*Engine).listRewrites),
	handle(protocol.ListScriptWords, (*Engine).scriptWords),
	handle(protocol.ListSourceLines, (*Engine).listSourceLines),
	handle(protocol.ListSourcePaths, (*Engine).listSourcePaths),
	handle(protocol.ListTraffic, (*Engine).listTraffic),
	handle(protocol.ListValues, (*Engine).listValues),
	handle(protocol.ListWires, (*Engine).listWires),
	handle(protocol.ListWords, (*Engine).words),
	handle(protocol.Locate, (*Engine).locate),
	handle(protocol.Open, (*Engine).open),
	handle(protocol.OpsOfLine, (*Engine).opsOfLine),
	handle(protocol.PlaceDrafts, (*Engine).placeDrafts),
	handle(protocol.Preview, (*Engine).preview),
	handle(protocol.Print, (*Engine).print),
	handle(protocol.RankErrors, (*Engine).rankErrors),
	handle(protocol.ReadDump, (*Engine).readWhole),
	handle(protocol.ReadPipeline, (*Engine).readPipeline),
	handle(protocol.ReadTensor, (*Engine).readTensor),
	handle(protocol.Reopen, (*Engine).reopen),
	handle(protocol.RunUntil, (*Engine).runUntil),
	handle(protocol.Save, (*Engine).save),
	handle(protocol.Search, (*Engine).search),
	handle(protocol.Seek, (*Engine).seek),
	handle(protocol.ShowHardware, (*Engine).hardware),
	handle(protocol.ShowValue, (*Engine).showValue),
	handle(protocol.Simulate, (*Engine).simulate),
	handle(protocol.Stage, (*Engine).stage),
	handle(protocol.StepFindings, (*Engine).stepFindings),
	handle(protocol.Try, (*Engine).try),
	handle(protocol.TryEnds, (*Engine).tryEnds),
	handle(protocol.Upgrade, (*Engine).upgrade),
	handle(protocol.WhyNot, (*Engine).whyNot),
)

func handle[Request, Answer any](
	method protocol.Method[Request, Answer], answer func(*Engine, Request) (Answer, error),
) handler {
	return handler{string(method), func(e *Engine, text []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(text, &request); err != nil {
			return nil, err
		}
		reply, err := answer(e, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(reply)
	}}
}
