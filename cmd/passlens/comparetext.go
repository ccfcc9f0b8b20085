package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/history"
)

type comparison struct {
	runs twoRuns
	rows compare.Rows
}

var sideNames = [2]string{"A", "B"}

// nameOf is that of a row's pass.
func (c comparison) nameOf(row int) string { return c.rows[row].Name(c.runs[0].Run, c.runs[1].Run) }

func (c comparison) placeOf(row int) string { return fmt.Sprintf("step %d, %s", row, c.nameOf(row)) }

// table has the steps of both runs. Their own numbers are left out where they are those of the rows.
func (c comparison) table() string {
	var table strings.Builder
	fmt.Fprintf(&table, "A is %s, B is %s\n", c.runs[0].name, c.runs[1].name)
	isShifted := len(c.rows) != min(c.runs[0].Run.Len(), c.runs[1].Run.Len())
	for i, row := range c.rows {
		fmt.Fprintf(&table, "%3d  ", i)
		for side := 0; isShifted && side < len(sideNames); side++ {
			step := ""
			if row.Has[side] {
				step = sideNames[side] + strconv.Itoa(row.Steps[side])
			}
			fmt.Fprintf(&table, "%-5s ", step)
		}
		fmt.Fprintf(&table, "%-50s %s\n", c.nameOf(i), strings.Join(c.findings(row), "; "))
	}
	return table.String()
}

// findings has a row's verdict, and then what else is to be said of it.
func (c comparison) findings(row compare.Row) []string {
	findings := []string{string(row.Verdict)}
	for side, name := range sideNames {
		if !row.Has[1-side] {
			findings = append(findings, "only in "+name)
		}
		if row.Failed[side] && row.Has[side] {
			findings = append(findings, "fails in "+name)
		}
	}
	nameInA := c.runs[0].Run.Heading(row.Steps[0]).Name
	if row.Has[0] && nameInA != row.Name(c.runs[0].Run, c.runs[1].Run) {
		findings = append(findings, "A calls it "+nameInA)
	}
	if row.Doubt != "" {
		findings = append(findings, firstLine(row.Doubt))
	}
	return findings
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (c comparison) summary(o compare.Outcome) string {
	switch o.Verdict {
	case compare.Same:
		return "same: the runs agree in all IR that they show\n"
	case compare.Unknown:
		doubt := firstLine(c.rows[o.Doubtful].Doubt)
		return fmt.Sprintf("unknown: %s, cannot be compared: %s\n", c.placeOf(o.Doubtful), doubt)
	}
	first := "the runs diverge after " + c.placeOf(o.First)
	if o.First == 0 {
		first = "the inputs differ already"
	}
	lines := []string{"different: " + strings.Join(append([]string{first}, c.findings(c.rows[o.First])[1:]...), "; ")}
	if o.First > 0 && o.Agreed < o.First-1 {
		lines = append(lines, "the step before could not be compared, so the difference may be older")
	}
	if o.Rejoin >= 0 {
		lines = append(lines, "they agree again after "+c.placeOf(o.Rejoin)+", and their ends are "+endWords[o.End])
	}
	lines = append(lines, fmt.Sprintf("--step %d prints the difference", o.First))
	return strings.Join(lines, "\n") + "\n"
}

var endWords = map[compare.Verdict]string{
	compare.Same: "the same", compare.Different: "different", compare.Unknown: "not known",
}

// difference leads from the IR of A to that of B.
type difference struct {
	Added    int    `json:"added"`
	Removed  int    `json:"removed"`
	Modified int    `json:"modified"`
	Moved    int    `json:"moved"`
	Text     string `json:"text"`
}

// differenceAt returns nil for a row that cannot be compared.
func (c comparison) differenceAt(index int) *difference {
	row := c.rows[index]
	switch row.Verdict {
	case compare.Unknown:
		return nil
	case compare.Same:
		return &difference{}
	}
	a, b := c.runs[0].Run.Alone(row.Steps[0]).After, c.runs[1].Run.Alone(row.Steps[1]).After
	a = compare.Pair(a, b).Renumber(a)
	diff := history.Compare(a, b)
	return &difference{
		Added: len(diff.Added), Removed: len(diff.Removed), Modified: len(diff.Modified), Moved: len(diff.Moved),
		Text: hunks(compare.Lines(compare.List(a), compare.List(b), diff)),
	}
}

// explain says what differs in a row.
func (c comparison) explain(index int) string {
	row, d := c.rows[index], c.differenceAt(index)
	var text strings.Builder
	if row.Verdict != compare.Different || d.Text == "" || row.Doubt != "" {
		fmt.Fprintf(&text, "%s: %s\n", c.placeOf(index), strings.Join(c.findings(row), "; "))
	}
	for side, run := range c.runs {
		if row.Failed[side] {
			fmt.Fprintf(&text, "%s failed: %s\n", sideNames[side], run.Run.Alone(row.Steps[side]).Problem())
		}
	}
	if d == nil || d.Text == "" {
		return text.String()
	}
	for side, sign := range []string{"---", "+++"} {
		run, step := c.runs[side], row.Steps[side]
		fmt.Fprintf(&text, "%s %s, step %d, %s\n", sign, run.name, step, run.Run.Heading(step).Name)
	}
	return text.String() + d.Text
}

// hunks writes the lines near changes as a diff does. An op that only stands elsewhere has a ~.
func hunks(lines []compare.Line) string {
	var text strings.Builder
	for _, stretch := range compare.Stretches(lines) {
		if stretch.Far {
			continue
		}
		text.WriteString(hunkHead(stretch.Lines))
		for _, line := range stretch.Lines {
			switch line.Mark {
			case compare.Changed:
				text.WriteString("-" + line.Was + "\n+" + line.Now + "\n")
			case compare.Removed:
				text.WriteString("-" + line.Was + "\n")
			case compare.Added:
				text.WriteString("+" + line.Now + "\n")
			case compare.Moved:
				text.WriteString("~" + line.Now + "\n")
			default:
				text.WriteString(" " + line.Now + "\n")
			}
		}
	}
	return text.String()
}

func hunkHead(lines []compare.Line) string {
	number := 0
	for _, line := range lines {
		if line.Mark != compare.Removed {
			number = cmp.Or(number, line.Number)
		}
	}
	if number == 0 {
		return "@@\n"
	}
	return fmt.Sprintf("@@ line %d of B @@\n", number)
}
