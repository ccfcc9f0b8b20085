package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

type runOutput struct {
	Results      []json.RawMessage          `json:"results"`
	Variables    map[int]json.RawMessage    `json:"variables"`
	MemRefs      map[int]json.RawMessage    `json:"memrefs,omitempty"`
	Named        map[string]json.RawMessage `json:"named_variables,omitempty"`
	Records      []recordOutput             `json:"records,omitempty"`
	Outfeed      []json.RawMessage          `json:"outfeed,omitempty"`
	TPU          string                     `json:"tpu"`
	Microseconds float64                    `json:"microseconds"`
	MXUUse       float64                    `json:"mxu_use"`
	PeakBytes    int64                      `json:"peak_bytes"`
	PaddingWaste float64                    `json:"padding_waste"`
	Caveats      []string                   `json:"caveats,omitempty"`
}

type recordOutput struct {
	Label string          `json:"label"`
	Value json.RawMessage `json:"value"`
}

func runJSON(r *tpu.Report) runOutput {
	output := runOutput{
		Results:   append([]json.RawMessage{}, ir.Map(r.Results, literal.JSON)...),
		Variables: map[int]json.RawMessage{},
		MemRefs:   map[int]json.RawMessage{},
		Named:     map[string]json.RawMessage{},
		Outfeed:   ir.Map(r.Outfeed, literal.JSON),
		TPU:       r.Chip.Name, Microseconds: r.Microseconds, MXUUse: r.MXUUse,
		PeakBytes: r.PeakBytes, PaddingWaste: r.PaddingWaste, Caveats: r.Caveats,
	}
	for i, value := range r.Variables {
		output.Variables[i] = literal.JSON(value)
	}
	for i, value := range r.MemRefs {
		if output.MemRefs[i] = nil; value != nil {
			output.MemRefs[i] = literal.JSON(value)
		}
	}
	for name, value := range r.Named {
		output.Named[name] = literal.JSON(value)
	}
	for _, record := range r.Records {
		output.Records = append(output.Records, recordOutput{record.Label, literal.JSON(record.Tensor)})
	}
	return output
}

func runText(r *tpu.Report, rounding []tpu.Difference) string {
	var text strings.Builder
	for i, result := range r.Results {
		fmt.Fprintf(&text, "result %d: %s\n", i, describeTensor(result))
	}
	for _, i := range slices.Sorted(maps.Keys(r.Variables)) {
		fmt.Fprintf(&text, "variable %d: %s\n", i, describeTensor(r.Variables[i]))
	}
	for _, i := range slices.Sorted(maps.Keys(r.MemRefs)) {
		fmt.Fprintf(&text, "argument %d afterwards: %s\n", i, describeTensor(r.MemRefs[i]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Named)) {
		fmt.Fprintf(&text, "variable %q: %s\n", name, describeTensor(r.Named[name]))
	}
	for _, record := range r.Records {
		fmt.Fprintf(&text, "%s: %s\n", record.Label, describeTensor(record.Tensor))
	}
	for i, sent := range r.Outfeed {
		fmt.Fprintf(&text, "outfeed %d: %s\n", i, describeTensor(sent))
	}
	var worst tpu.Difference
	for _, d := range rounding {
		if d.Relative > worst.Relative {
			worst = d
		}
	}
	if worst.Relative > 0 {
		fmt.Fprintf(&text, "bf16 differs from f32 by up to %.2g%%, in %s: %s\n", 100*worst.Relative, worst.What, worst.Detail)
	}
	if !r.HasEstimate() {
		return text.String()
	}
	fmt.Fprintf(&text, "estimated for TPU %s: %.1f µs, MXU use %.2g%%, peak memory %.3f MB a core, %.0f%% of the bytes are padding\n",
		r.Chip.Name, r.Microseconds, 100*r.MXUUse, float64(r.PeakBytes)/1e6, 100*r.PaddingWaste)
	for _, caveat := range r.Caveats {
		fmt.Fprintf(&text, "note: %s\n", caveat)
	}
	return text.String()
}

func describeTensor(t *tensor.Tensor) string {
	const shownWhole = 8
	if t == nil {
		return "freed"
	}
	if t.Len() <= shownWhole {
		return fmt.Sprintf("%s %s", t.Type(), literal.JSON(t))
	}
	s := tpu.Summarize(t)
	text := fmt.Sprintf("%s from %.6g to %.6g, mean %.6g", s.Type, s.Min, s.Max, s.Mean)
	if s.NaNs+s.Infinities > 0 {
		text += fmt.Sprintf(", with %d NaN and %d infinite", s.NaNs, s.Infinities)
	}
	return text
}
