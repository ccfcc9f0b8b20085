package protocol

import "github.com/passlens/passlens/web/scene/display"

// Analyze works out an analysis of a moment.
const Analyze Method[AnalysisRequest, Analysis] = "analyze"

// AnalysisKind names an analysis.
type AnalysisKind string

// The analyses.
const (
	Dominators   AnalysisKind = "dominators"
	Liveness     AnalysisKind = "liveness"
	Sources      AnalysisKind = "depends-on"
	Consequences AnalysisKind = "affects"
	Constants    AnalysisKind = "constants"
	// Detour is the path on which the op at fault is reached without the definition of an operand.
	Detour AnalysisKind = "detour"
)

// AnalysisRequest is about the function of the selected op, or without one about all.
type AnalysisRequest struct {
	Place
	Kind AnalysisKind
	// Value is the one that Sources and Consequences start from. If the op does not offer it, they take the first.
	Value ID `json:",omitempty"`
	// Back is how many of its findings Constants has yet to make.
	Back int `json:",omitempty"`
}

// Analysis is what to draw on the graph, and the same in words.
type Analysis struct {
	Overlay display.Overlay
	Summary string
	Rows    []AnalysisRow
	// More counts the rows that are left out.
	More int
	// Choices are the values that the selected op offers, of which one is Chosen.
	Choices []Value
	Chosen  ID
	// Findings counts all those of Constants.
	Findings int
}

// AnalysisRow is a block or a value, which leads to an op.
type AnalysisRow struct {
	Depth      int
	Op         ID
	Name, Text string
	IsCurrent  bool `json:",omitempty"`
}
