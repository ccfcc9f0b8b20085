package tpu

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// holderOf numbers and names who has one of the lanes of a value.
func (t thread) holderOf(lane, lanes int) (party int, name string) {
	if t.isXLA && lanes > 1 {
		t.partition = lane
	}
	switch {
	case t.partition != unknown:
		return int(t.process()), t.devices()[0].Name
	case lanes == 1:
		lane = max(t.replica, 0)
	}
	return lane, "replica " + strconv.Itoa(lane)
}

// mergeCopies keeps one summary for the cores that have the same tensor.
func mergeCopies(summaries []Summary, cores int) (merged []Summary) {
	if len(summaries) < 2 || !strings.HasPrefix(summaries[0].Holder, "core") {
		return summaries
	}
	var contents ir.Set[uint64]
	var holders [][]int
	for _, s := range summaries {
		if contents.Add(s.content) {
			merged, holders = append(merged, s), append(holders, nil)
		}
		at := contents.Index(s.content)
		holders[at] = append(holders[at], s.party)
	}
	for i, own := range holders {
		switch len(own) {
		case 1:
		case cores:
			merged[i].Holder = "all cores"
		default:
			merged[i].Holder = "cores " + spellRuns(own)
		}
	}
	return merged
}

// spellRuns lists rising numbers, as in "0–3, 8".
func spellRuns(numbers []int) string {
	const few = 4
	var runs []string
	for len(numbers) > 0 && len(runs) < few {
		length := 1
		for length < len(numbers) && numbers[length] == numbers[0]+length {
			length++
		}
		run := strconv.Itoa(numbers[0])
		if length > 1 {
			run += "–" + strconv.Itoa(numbers[length-1])
		}
		runs, numbers = append(runs, run), numbers[length:]
	}
	if len(numbers) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(runs, ", "), len(numbers))
	}
	return strings.Join(runs, ", ")
}
