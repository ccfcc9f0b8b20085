package main

import "github.com/passlens/passlens/core/compare"

type compareOutput struct {
	Verdict compare.Verdict `json:"verdict"`
	// FirstDivergence is a pass, "input" or nil, and Step its row.
	FirstDivergence *string `json:"first_divergence"`
	Step            *int    `json:"step"`
	InputsDiffer    bool    `json:"inputs_differ"`
	// Suspects are the passes since the last row that agreed.
	Suspects   []string        `json:"suspects"`
	AgreeAgain *int            `json:"agree_again"`
	End        compare.Verdict `json:"end"`
	Reason     string          `json:"reason,omitempty"`
	Difference *difference     `json:"difference,omitempty"`
	Steps      []rowOutput     `json:"steps"`
}

// rowOutput has nil for the step of a run that lacks the pass.
type rowOutput struct {
	Pass    string          `json:"pass"`
	A       *int            `json:"a"`
	B       *int            `json:"b"`
	Verdict compare.Verdict `json:"verdict"`
	Failed  []string        `json:"failed,omitempty"`
	Note    string          `json:"note,omitempty"`
}

func (c comparison) describe(o compare.Outcome) compareOutput {
	output := compareOutput{Verdict: o.Verdict, InputsDiffer: o.First == 0, Suspects: []string{}, End: o.End}
	if o.First >= 0 {
		output.FirstDivergence, output.Step = new(c.nameOf(o.First)), &o.First
		for row := o.Agreed + 1; row <= o.First; row++ {
			output.Suspects = append(output.Suspects, c.nameOf(row))
		}
	}
	if o.Rejoin >= 0 {
		output.AgreeAgain = &o.Rejoin
	}
	if o.Doubtful >= 0 {
		output.Reason = c.rows[o.Doubtful].Doubt
	}
	for i := range c.rows {
		output.Steps = append(output.Steps, c.describeRow(i))
	}
	return output
}

func (c comparison) describeRow(index int) rowOutput {
	row := c.rows[index]
	output := rowOutput{Pass: c.nameOf(index), Verdict: row.Verdict, Note: row.Doubt}
	if row.Has[0] {
		output.A = &row.Steps[0]
	}
	if row.Has[1] {
		output.B = &row.Steps[1]
	}
	for side, name := range []string{"a", "b"} {
		if row.Has[side] && row.Failed[side] {
			output.Failed = append(output.Failed, name)
		}
	}
	return output
}
