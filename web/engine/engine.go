// Package engine answers the page's requests. It holds one document with its run, and runs in a Web Worker; being
// plain Go, it is tested natively.
package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// Reply is the answer to a request: JSON, and for some requests bytes. If Failed, the JSON is a [protocol.Fault].
type Reply struct {
	JSON, Bytes []byte
	Failed      bool
}

// Engine is not safe for concurrent use. Its zero value has no document.
type Engine struct {
	document *document
	// session is the run in view. It is nil while the document is.
	session *project.Session
	// unread is the latest input if it does not parse. The session then has the last plan whose input did.
	unread *protocol.Text
	// asked is the latest plan, whether or not its input parses.
	asked project.Plan
	other otherRun

	// counted has the rows of a large dump's steps that have been read for their counts.
	counted map[int]protocol.Step

	pictures scene.Builder
	lastRun  lastRun
	followed followed
	shelf    shelf

	// What is costly to derive is kept for the last few things asked about.
	moments     recent[momentKey, *moment]
	crossings   recent[crossing, *moment]
	states      recent[stateKey, *state]
	details     recent[*history.Step, *history.Details]
	comparisons recent[*history.Step, *history.Step]
	conventions recent[conventionKey, tpu.Convention]
	surveys     recent[*ir.Snapshot, *sdy.Survey]
	inputMeshes recent[*project.Session, sharding.Meshes]
	workbenches recent[*state, *workbench]
	constants   recent[*ir.Attr, *protocol.Tensor]
	thawed      recent[*ir.Snapshot, thawed]
	errorColors recent[errorKey, map[ir.ID]tpu.Deviation]

	// The bulk data of the request that is being answered.
	files []project.File
	bytes []byte
}

// Call answers one request.
func (e *Engine) Call(method string, request []byte, files []project.File) (reply Reply) {
	catalog.Install()
	e.files = files
	defer func() {
		if failure := recover(); failure != nil {
			switch err := failure.(type) {
			case *protocol.Fault:
				reply = failed(err)
			case ir.LostWeights:
				reply = failed(err)
			default:
				reply = failed(fmt.Errorf("internal error in %s: %v", method, failure))
			}
		}
		e.files, e.bytes = nil, nil
	}()
	at := slices.IndexFunc(handlers, func(h handler) bool { return h.method == method })
	if at < 0 {
		return failed(unknown(method))
	}
	text, err := handlers[at].answer(e, request)
	if err != nil {
		return failed(err)
	}
	return Reply{JSON: text, Bytes: e.bytes}
}

func failed(err error) Reply {
	text, _ := json.Marshal(faultOf(err)) // strings and numbers cannot fail
	return Reply{JSON: text, Failed: true}
}

// refuse ends a request that names something that does not exist.
func refuse(format string, arguments ...any) {
	panic(&protocol.Fault{Message: fmt.Sprintf(format, arguments...)})
}

func faultOf(err error) *protocol.Fault {
	if err == nil {
		return nil
	}
	if fault, is := errors.AsType[*protocol.Fault](err); is {
		return fault
	}
	if ofScript, is := errors.AsType[*pass.ScriptError](err); is {
		return &protocol.Fault{Message: ofScript.Error(), Script: scriptFault(ofScript)}
	}
	if located, is := errors.AsType[*ir.Error](err); is {
		return &protocol.Fault{
			Message: located.Message, Line: int(located.Line), Column: int(located.Col), Op: protocol.ID(located.Op),
		}
	}
	return &protocol.Fault{Message: err.Error()}
}

func (*Engine) words(protocol.None) (protocol.Words, error) {
	var attrs ir.Set[string]
	for _, def := range ir.KnownOps() {
		attrs.AddAll(def.Properties...)
	}
	return protocol.Words{Ops: ir.Map(ir.KnownOps(), func(def *ir.OpDef) string { return def.Name }), Attrs: attrs.Items()}, nil
}

func (*Engine) catalog(protocol.None) (protocol.Catalog, error) {
	option := func(o pass.Option) protocol.Option {
		return protocol.Option{Name: o.Name, Default: o.Default, Help: o.Help, Bool: o.Kind == pass.BoolOption}
	}
	return protocol.Catalog{
		Passes: ir.Map(pass.All(), func(p *pass.Pass) protocol.Pass {
			return protocol.Pass{Name: p.Name, Summary: p.Summary, Doc: p.Doc, Options: ir.Map(p.Options, option)}
		}),
		Pipelines: ir.Map(pass.Pipelines(), func(n pass.Named) protocol.Pipeline { return protocol.Pipeline{Name: n.Name, Summary: n.Summary} }),
	}, nil
}
