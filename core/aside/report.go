package aside

import (
	"strconv"
	"strings"
)

// Report is one of --mlir-timing or of --mlir-pass-statistics.
type Report struct {
	IsTiming bool
	// IsList is set if it has one row for all passes of a name, and not a row for each in the pipeline's order.
	IsList bool
	Rows   []Row
}

// Row is a pass, or a pipeline, an analysis or another part of the compiler's work.
type Row struct {
	Name  string
	Depth int
	Time  Time
	// Statistics are empty in a report of times.
	Statistics []Statistic
}

// Time is how long some work took.
type Time struct {
	// Wall is in seconds, and Percent is its share of the whole report.
	Wall, Percent float64
	// User is the seconds of all threads together, or 0 if the report has none.
	User float64
}

// Statistic is something that a pass counted.
type Statistic struct {
	Name, Description string
	Value             uint64
}

// maxRows bounds the rows and statistics of all reports.
const maxRows = 100_000

type reportReader struct {
	open *Report
	// margin is the indentation of the open report's first row.
	margin int
	rows   int
}

func (c *Collector) readReport(line string) bool {
	r, content := &c.reports, strings.TrimLeft(line, " ")
	isJSON := strings.HasPrefix(content, `{"user": {"duration"`) || strings.HasPrefix(content, `{"wall": {"duration"`)
	isTiming := content == "... Execution time report ..." || content == "... Pass execution timing report ..."
	isHeading := isTiming || content == "... Pass statistics report ..."
	if r.rows >= maxRows {
		return false
	}
	if isHeading || isJSON && (r.open == nil || !r.open.IsTiming) {
		r.open, c.diagnostics.open = &Report{IsTiming: isTiming || isJSON}, nil
		c.text().Reports = append(c.text().Reports, r.open)
		r.rows++
	}
	switch {
	case r.open == nil:
		return false
	case isHeading || strings.HasPrefix(content, "===-"):
		return true
	case isJSON:
		r.add(jsonRow(content), indentOf(line))
		return true
	case r.open.IsTiming:
		return r.readTime(content)
	}
	r.readStatistic(content, indentOf(line))
	return true
}

func (r *reportReader) add(row Row, indent int) {
	report := r.open
	if len(report.Rows) == 0 {
		r.margin = indent
		report.IsList = row.Name == "root" || !report.IsTiming && indent > 0
	}
	row.Name, row.Depth = keep(row.Name), max(0, indent-r.margin)/2
	report.Rows = append(report.Rows, row)
	r.rows++
	if report.IsTiming && row.Name == "Total" {
		r.open = nil
	}
}

// readTime reads "0.0019 (  7.2%)    0.0019 (  7.7%)  CSE", in which the first column may be missing.
func (r *reportReader) readTime(line string) bool {
	var time Time
	columns := 0
	for {
		column, rest, found := strings.Cut(line, "%)")
		seconds, percent, _ := strings.Cut(column, "(")
		wall, isNumber := number(seconds)
		if !found || !isNumber {
			break
		}
		time.User, time.Wall = time.Wall, wall
		time.Percent, _ = number(percent)
		line, columns = rest, columns+1
	}
	// LLVM's own report has more columns.
	if columns == 1 || columns == 2 {
		r.add(Row{Name: strings.TrimSpace(line), Time: time}, indentOf(line))
	}
	return columns > 0
}

// number accepts no sign, "nan" or "inf".
func number(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || text[0] < '0' || text[0] > '9' {
		return 0, false
	}
	return value, true
}

// jsonRow reads one line, since the report is not always valid JSON and other output may come between its lines.
func jsonRow(line string) Row {
	field := func(text, name, end string) string {
		_, value, _ := strings.Cut(text, `"`+name+`": `)
		value, _, _ = strings.Cut(value, end)
		return value
	}
	user, wall, _ := strings.Cut(line, `"wall"`)
	_, name, _ := strings.Cut(wall, `"name": "`)
	var row Row
	row.Name, _, _ = strings.Cut(name, `"`)
	row.Time.User, _ = number(field(user, "duration", ","))
	row.Time.Wall, _ = number(field(wall, "duration", ","))
	row.Time.Percent, _ = number(field(wall, "percentage", "}"))
	return row
}

// readStatistic reads a pass's name, or "(S) 3 num-cse'd - Number of operations CSE'd". An empty line ends the report.
func (r *reportReader) readStatistic(line string, indent int) {
	counted, isStatistic := strings.CutPrefix(line, "(S) ")
	rows := r.open.Rows
	switch {
	case line == "":
		r.open = nil
	case !isStatistic:
		r.add(Row{Name: line}, indent)
	case len(rows) > 0:
		digits, rest, _ := strings.Cut(strings.TrimSpace(counted), " ")
		name, description, _ := strings.Cut(keep(rest), " - ")
		if value, err := strconv.ParseUint(digits, 10, 64); err == nil {
			last := &rows[len(rows)-1]
			last.Statistics = append(last.Statistics, Statistic{strings.TrimSpace(name), description, value})
			r.rows++
		}
	}
}
