package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) reduce(at protocol.At) (string, error) {
	const tries = 2000
	step := e.step(at.Step)
	reduced, fault, err := step.Reduce(tries)
	if err != nil {
		return "", err
	}
	bare := *step.Pass
	bare.Nest = nil
	pipeline := bare.String() // MLIR's tools need the nesting spelled out
	for _, anchor := range slices.Backward(step.Pass.Nest) {
		pipeline = string(anchor) + "(" + pipeline + ")"
	}
	// The check leaves out what only our runner adds to a message.
	message, _, _ := strings.Cut(strings.TrimSuffix(fault.Message, " (after "+step.Name+")"), "\n")
	return fmt.Sprintf("// RUN: not passlens opt %%s --pass-pipeline='builtin.module(%s)' 2>&1 | FileCheck %%s\n// CHECK{LITERAL}: %s\n\n%s",
		pipeline, message, history.List(reduced, syntax.Options{}).Text), nil
}
