package aside

import (
	"slices"
	"strings"
)

// What [Align] gives for a step that has no single partner.
const (
	None    = -1
	Several = -2
)

// maxCells bounds the tables that align two lists which differ.
const maxCells = 1 << 22

// Class returns the name of a pass's class without its namespaces, as the banners of a log are read.
func Class(name string) string {
	if at := strings.LastIndex(name, "::"); at >= 0 {
		return name[at+len("::"):]
	}
	return name
}

// Align returns for each step the index of its partner in a list of the passes that ran. Either list may have passes
// that the other lacks, so a partner counts only if all the best alignments that give the step one agree on it.
func Align(steps, ran []string) []int {
	ours, theirs := indicesIn(steps, ran), indicesIn(ran, steps)
	same := func(i, j int) bool { return steps[ours[i]] == ran[theirs[j]] }
	partners := slices.Repeat([]int{None}, len(steps))
	isEqual := slices.EqualFunc(ours, theirs, func(i, j int) bool { return steps[i] == ran[j] })
	if isEqual || len(ours) > maxCells/len(theirs) {
		for i, step := range ours {
			partners[step] = Several
			if isEqual {
				partners[step] = theirs[i]
			}
		}
		return partners
	}
	rows, columns := len(ours), len(theirs)
	ahead := commonLengths(rows, columns, same)
	behind := commonLengths(rows, columns, func(i, j int) bool { return same(rows-1-i, columns-1-j) })
	for i, step := range ours {
		for j, run := range theirs {
			switch {
			case !same(i, j) || ahead[i][j]+1+behind[rows-1-i][columns-1-j] < ahead[rows][columns]:
			case partners[step] == None:
				partners[step] = run
			default:
				partners[step] = Several
			}
		}
	}
	return partners
}

// indicesIn returns the indices of the names that another list has too.
func indicesIn(names, other []string) (indices []int) {
	known := map[string]bool{}
	for _, name := range other {
		known[name] = true
	}
	for i, name := range names {
		if known[name] {
			indices = append(indices, i)
		}
	}
	return indices
}

// commonLengths has at [i][j] the length of the longest common subsequence of the first i and j items of two lists.
func commonLengths(rows, columns int, same func(i, j int) bool) [][]uint16 {
	cells := make([]uint16, (rows+1)*(columns+1))
	table := slices.Collect(slices.Chunk(cells, columns+1))
	for i := range rows {
		for j := range columns {
			table[i+1][j+1] = max(table[i][j+1], table[i+1][j])
			if same(i, j) {
				table[i+1][j+1] = table[i][j] + 1
			}
		}
	}
	return table
}
