package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
)

const maxTurns = 12

func (e *Engine) listAttempts(place protocol.Place) (protocol.Attempts, error) {
	step, m, op := e.step(place.Step), e.moment(protocol.At{Step: place.Step}), ir.ID(place.Op)
	heading := step.Heading()
	if heading.Said == nil {
		return protocol.Attempts{}, nil
	}
	attempts := protocol.Attempts{
		Listed: len(heading.Said.Executions) > 0, Unclear: heading.Said.UnclearExecutions, Idle: true,
		Absent: m.node(op) == nil, Still: !heading.Changed && heading.Note == "", Mark: m.markOf(op),
		Inexact: heading.Note != "",
	}
	for _, execution := range heading.Said.Executions {
		attempts.Partial = attempts.Partial || execution.Partial
		attempts.Idle = attempts.Idle && len(execution.Visits) == 0
	}
	turns := mergeTurns(step.Turns(op))
	doubt := func(turn protocol.Turn) int { return min(turn.Fitting, 2) }
	slices.SortStableFunc(turns, func(a, b protocol.Turn) int { return doubt(a) - doubt(b) })
	attempts.Turns, attempts.More = turns[:min(len(turns), maxTurns)], max(0, len(turns)-maxTurns)
	return attempts, nil
}

// mergeTurns makes one of those that tried the same patterns, and lead to the op in the same way.
func mergeTurns(turns []history.Turn) (merged []protocol.Turn) {
	type key struct {
		patterns string
		fit      protocol.Fit
	}
	var keys ir.Set[key]
	for _, turn := range turns {
		k, last := key{strings.Join(turn.Patterns, "\n"), fitOf(turn.Fit)}, len(turn.Patterns)-1
		if keys.Add(k) {
			names := ir.Map(turn.Patterns, patternName)
			merged = append(merged, protocol.Turn{
				Printed: turn.Op, Line: logLine(turn.File, turn.Line),
				Failed: names[:last], Last: names[last], Fit: k.fit,
			})
		}
		merged[keys.Index(k)].Times++
	}
	return merged
}

// patternName leaves out what C++ compilers write for a namespace without a name.
func patternName(class string) string {
	for _, anonymous := range []string{"{anonymous}::", "(anonymous namespace)::", "`anonymous namespace'::"} {
		class = strings.ReplaceAll(class, anonymous, "")
	}
	if class == "" {
		return "a pattern without a name"
	}
	return class
}
