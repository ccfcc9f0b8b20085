package aside

import (
	"slices"
	"strings"
)

// Measures returns what the report has for each of some steps, which are given by their classes. It is nil for a step
// that the report does not name.
func (r *Report) Measures(steps []string) []*Measure {
	rows := inOrderOfEnding(r.Rows)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = Class(row.Name)
	}
	align := Align
	if r.IsList {
		align = byName
	}
	measures, ofRow := make([]*Measure, len(steps)), make([]Measure, len(rows))
	for step, partner := range align(steps, names) {
		switch partner {
		case None:
		case Several:
			measures[step] = &Measure{Unclear: true}
		default:
			ofRow[partner] = Measure{Row: rows[partner], Steps: ofRow[partner].Steps + 1, IsSum: r.IsList}
			measures[step] = &ofRow[partner]
		}
	}
	return measures
}

func byName(steps, names []string) []int {
	rows := map[string]int{}
	for i, name := range names {
		if _, taken := rows[name]; taken {
			i = Several // classes of one name in two namespaces
		}
		rows[name] = i
	}
	partners := slices.Repeat([]int{None}, len(steps))
	for i, step := range steps {
		if row, found := rows[step]; found {
			partners[i] = row
		}
	}
	return partners
}

// inOrderOfEnding lists a tree's passes as the steps of a log are: one that runs others comes after them.
func inOrderOfEnding(rows []Row) (passes []Row) {
	for _, tree := range subtrees(rows) {
		head, inside := tree[0], tree[1:]
		switch {
		case strings.HasPrefix(head.Name, "Pipeline Collection"):
			passes = append(passes, sideBySide(inside)...)
		case strings.HasSuffix(head.Name, "' Pipeline"):
			passes = append(passes, inOrderOfEnding(inside)...)
		case !strings.HasPrefix(head.Name, "(A) "):
			passes = append(append(passes, inOrderOfEnding(inside)...), head)
		}
	}
	return passes
}

func subtrees(rows []Row) (trees [][]Row) {
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end].Depth > rows[0].Depth {
			end++
		}
		trees, rows = append(trees, rows[:end]), rows[end:]
	}
	return trees
}

// sideBySide adds up the pipelines that take different kinds of op through the same passes, since those are the same
// steps.
func sideBySide(rows []Row) []Row {
	var pipelines [][]Row
	for _, tree := range subtrees(rows) {
		passes := inOrderOfEnding(tree)
		isTwin := func(other []Row) bool {
			return slices.EqualFunc(other, passes, func(a, b Row) bool { return a.Name == b.Name })
		}
		twin := slices.IndexFunc(pipelines, isTwin)
		if twin < 0 {
			pipelines = append(pipelines, passes)
			continue
		}
		for i, pass := range passes {
			pipelines[twin][i].add(pass)
		}
	}
	return slices.Concat(pipelines...)
}

func (r *Row) add(other Row) {
	r.Time = Time{r.Time.Wall + other.Time.Wall, r.Time.Percent + other.Time.Percent, r.Time.User + other.Time.User}
	r.Statistics = slices.Clone(r.Statistics)
	for i := range min(len(r.Statistics), len(other.Statistics)) {
		r.Statistics[i].Value += other.Statistics[i].Value
	}
}
