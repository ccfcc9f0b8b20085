package project

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const offMark = "// "

// PipelineText lists the passes of some entries, one a line. Those that are off are comments.
func PipelineText(entries []Entry) string {
	var text strings.Builder
	for _, entry := range entries {
		if entry.Pass == "" {
			continue
		}
		if entry.Off {
			text.WriteString(offMark)
		}
		text.WriteString(entry.Pass + "\n")
	}
	return text.String()
}

// ReadPipeline is the reverse of PipelineText, for any pipeline text. A line that is a comment of just one pass,
// between whole passes, is that pass switched off.
func ReadPipeline(text string, scripts ...*pass.Pass) ([]Entry, error) {
	pipeline, err := pass.Parse(text, scripts...)
	if err != nil {
		return nil, err
	}
	entries, offset, off := Entries(pipeline), 0, 0
	for line := range strings.Lines(text) {
		before := text[:offset]
		offset += len(line)
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "//")
		if !isComment {
			continue
		}
		step, stepErr := OnePass(comment, scripts...)
		earlier, earlierErr := pass.Parse(before, scripts...)
		if stepErr == nil && earlierErr == nil {
			entry := entryOf(step)
			entry.Off = true
			entries = slices.Insert(entries, len(earlier)+off, entry)
			off++
		}
	}
	return entries, nil
}

// WithPasses replaces the passes of some entries and keeps every edit. An edit stays behind the pass that it followed,
// or behind the one that took its place.
func WithPasses(old, passes []Entry) []Entry {
	var oldPasses []string
	edits := [][]Entry{nil} // by the number of passes before them
	for _, entry := range old {
		if entry.Pass == "" {
			edits[len(oldPasses)] = append(edits[len(oldPasses)], entry)
		} else {
			oldPasses, edits = append(oldPasses, entry.Pass), append(edits, nil)
		}
	}
	changes := lcs.DiffLines(oldPasses, ir.Map(passes, func(entry Entry) string { return entry.Pass }))
	entries := slices.Clone(passes)
	for count, group := range slices.Backward(edits) {
		entries = slices.Insert(entries, passesBefore(count, changes), group...)
	}
	return entries
}

// passesBefore returns how many new passes come before an edit that had count old ones before it.
func passesBefore(count int, changes []lcs.Diff) int {
	shift := 0
	for _, change := range changes {
		if count <= change.Start {
			break
		}
		if count < change.End {
			return min(change.ReplStart+count-change.Start, change.ReplEnd)
		}
		shift = change.ReplEnd - change.End
	}
	return count + shift
}
