// Package spelling suggests what a misspelt name was meant to be.
package spelling

import (
	"fmt"
	"slices"
	"strings"
)

// Suggest returns `; did you mean "x"?` for the known name that is nearest to a wrong one, or "" if none is near.
func Suggest(wrong string, known []string) string {
	best, least := "", min(len(wrong), 60)/3+2
	slices.Sort(known)
	for _, name := range known {
		distance := editDistance(wrong[:min(len(wrong), 200)], name)
		if len(wrong) > 3 && strings.Contains(name, wrong) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
