//go:build lean

package catalog

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/lean"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/read"
)

var openBytecode, openLite, openSavedModel, openGraphDef = lackReader, lackReader, lackReader, lackReader

func lackReader(read.File, []read.File) (*read.Model, error) { return nil, lean.Lack() }

func decodeBytecode(string) (*ir.Program, error) { return nil, lean.Lack() }

func runScript(*pass.Context, *ir.Op, string, string) error { return lean.Lack() }

// ScriptWords asks for the whole engine.
func ScriptWords() ([]pass.ScriptWord, error) { return nil, lean.Lack() }

// ExportGraphDef asks for the whole engine.
func ExportGraphDef(*ir.Program, bool) ([]byte, error) { return nil, lean.Lack() }
