package compare

import "slices"

// Stretch is some lines of a diff. Those that are Far lie away from every change.
type Stretch struct {
	Lines []Line
	Far   bool
}

// Stretches parts the lines near changes from the others. A single line is not worth leaving out.
func Stretches(lines []Line) (stretches []Stretch) {
	const context = 3
	isNear := func(i int) bool {
		around := lines[max(0, i-context):min(len(lines), i+context+1)]
		return slices.ContainsFunc(around, func(l Line) bool { return l.Mark != "" })
	}
	isFar := func(i int) bool {
		return !isNear(i) && (i > 0 && !isNear(i-1) || i+1 < len(lines) && !isNear(i+1))
	}
	for start := 0; start < len(lines); {
		far, end := isFar(start), start+1
		for end < len(lines) && isFar(end) == far {
			end++
		}
		stretches = append(stretches, Stretch{lines[start:end], far})
		start = end
	}
	return stretches
}
