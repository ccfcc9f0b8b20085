//go:build !lean

package catalog

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/read/bytecode"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/savedmodel"
	"github.com/passlens/passlens/core/read/tflite"
	"github.com/passlens/passlens/core/script"
)

// What stands here needs a stand-in in whole_lean.go.
var (
	openBytecode   = bytecode.Open
	decodeBytecode = bytecode.Decode
	openLite       = tflite.Open
	openSavedModel = savedmodel.Open
	openGraphDef   = graphdef.Open
	runScript      = script.Run
)

// ScriptWords lists the names that a script can use.
func ScriptWords() ([]pass.ScriptWord, error) { return script.Words(), nil }

// ExportGraphDef returns a program as a GraphDef, in binary or as text. It may change the program.
func ExportGraphDef(program *ir.Program, asText bool) ([]byte, error) {
	return graphdef.Export(program, asText)
}
