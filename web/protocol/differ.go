package protocol

import "strings"

// Differ cuts two texts into the whole words with which both begin, those that differ, and those with which both end.
func Differ(a, b string) (prefix, ofA, ofB, suffix string) {
	const breaks = " ,<>()[]{}/:\"="
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = strings.LastIndexAny(a[:start], breaks) + 1
	end := 0
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if at := strings.IndexAny(a[len(a)-end:], breaks); at < 0 {
		end = 0
	} else {
		end -= at
	}
	return a[:start], a[start : len(a)-end], b[start : len(b)-end], a[len(a)-end:]
}
