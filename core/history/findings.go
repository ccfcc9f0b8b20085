package history

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/ir"
)

// Finding is a diagnostic of a log, or a remark of one of our passes, with the ops that it may be about.
type Finding struct {
	aside.Diagnostic
	// Fit has no evidence for a remark of ours, which knows its op.
	Fit
}

func (s *Step) findings() (findings []Finding) {
	for _, remark := range s.Remarks {
		own := aside.Diagnostic{Severity: aside.Remark, Message: aside.Message{Text: remark.Text}}
		findings = append(findings, Finding{own, Fit{Ops: []ir.ID{remark.Op}}})
	}
	if s.Printed == nil || s.Printed.Said == nil || len(s.Printed.Said.Diagnostics) == 0 {
		return findings
	}
	f := newFinder(s)
	for _, d := range s.Printed.Said.Diagnostics {
		fit := f.find(clues{name: quotedOp(d.Text), place: d.Place, printed: d.Op, within: d.Within})
		findings = append(findings, Finding{d, fit})
	}
	return findings
}

// quotedOp returns the name in "'arith.addi' op ..." or in "failed to legalize operation 'arith.addi'", or "".
func quotedOp(message string) string {
	name, _, isOpError := strings.Cut(message, "' op ")
	if isOpError {
		return name[strings.LastIndexByte(name, '\'')+1:]
	}
	_, name, _ = strings.Cut(message, "operation '")
	name, _, _ = strings.Cut(name, "'")
	return name
}

// Culprit returns the op of the step's first error, if only one fits it; otherwise 0.
func (s *Step) Culprit() ir.ID {
	for _, finding := range s.Findings() {
		if finding.Severity != aside.Error {
			continue
		}
		if len(finding.Ops) == 1 {
			return finding.Ops[0]
		}
		break
	}
	return 0
}

// Turn is a visit of a log's actions that may be to a given op.
type Turn struct {
	aside.Visit
	Fit
	File string
}

// Turns returns the visits of the step's pass that an op fits, in the order of the log.
func (s *Step) Turns(op ir.ID) (turns []Turn) {
	if s.Printed == nil || s.Printed.Said == nil {
		return nil
	}
	f := newFinder(s)
	// Fits with the same first op in memory are of the same crowd.
	fits, holds := map[clues]Fit{}, map[*ir.ID]bool{}
	for _, execution := range s.Printed.Said.Executions {
		for _, visit := range execution.Visits {
			c := clues{printed: visit.Op, within: execution.Symbol}
			fit, known := fits[c]
			if !known {
				fit = f.find(c)
				fits[c] = fit
			}
			if len(fit.Ops) > 0 && remember(holds, fit.Ops, op) {
				turns = append(turns, Turn{visit, fit, execution.File})
			}
		}
	}
	return turns
}

func remember(holds map[*ir.ID]bool, ops []ir.ID, op ir.ID) bool {
	held, known := holds[&ops[0]]
	if !known {
		held = slices.Contains(ops, op)
		holds[&ops[0]] = held
	}
	return held
}
