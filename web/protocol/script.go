package protocol

import "github.com/passlens/passlens/core/pass"

// The requests about the passes that the user writes.
const (
	// CheckStep holds one step against the one before it, if that takes only a moment.
	CheckStep Method[int, Verdict] = "checkStep"
	// ListScriptWords lists what a script can use.
	ListScriptWords Method[None, []ScriptWord] = "scriptWords"
)

// ScriptWord crosses as it is.
type ScriptWord = pass.ScriptWord

// ScriptFault is the place of a fault in a script.
type ScriptFault struct {
	Fault
	// Stack has the calls that led there, the innermost first.
	Stack []string `json:"stack,omitempty"`
}
