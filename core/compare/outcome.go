package compare

import "slices"

// Rows are two runs side by side.
type Rows []Row

// Outcome is what the rows come to. Its numbers are indices of rows, or -1.
type Outcome struct {
	// Verdict is Different once a row is, and otherwise empty until all have been judged. It is Same only if all IR
	// that the runs print could be read.
	Verdict Verdict
	// First is the first row that differs, which is 0 if the inputs do. Agreed is the last before it that is the same.
	First, Agreed int
	// Rejoin is the first row after First that is the same again.
	Rejoin int
	// Doubtful is the row that makes the verdict Unknown.
	Doubtful int
	// End is the verdict on what the runs end with.
	End Verdict
}

// Outcome sums the rows up.
func (rows Rows) Outcome() Outcome {
	o := Outcome{First: rows.next(0, Different), Agreed: -1, Rejoin: -1, Doubtful: -1, End: rows.end()}
	switch {
	case o.First >= 0:
		o.Verdict, o.Rejoin = Different, rows.next(o.First, Same)
		o.Agreed = o.First - 1
		for o.Agreed >= 0 && rows[o.Agreed].Verdict != Same {
			o.Agreed--
		}
	case rows.next(0, "") < 0:
		o.Verdict = Same
		o.Doubtful = slices.IndexFunc(rows, func(r Row) bool { return r.Verdict == Unknown && !r.unprinted })
		if o.Doubtful < 0 && o.End != Same {
			o.Doubtful = len(rows) - 1
		}
		if o.Doubtful >= 0 {
			o.Verdict = Unknown
		}
	}
	return o
}

func (rows Rows) next(from int, verdict Verdict) int {
	for i := from; i < len(rows); i++ {
		if rows[i].Verdict == verdict {
			return i
		}
	}
	return -1
}

// end passes over a last pass of both runs whose result neither prints, as in all logs of "before" banners.
func (rows Rows) end() Verdict {
	last := len(rows) - 1
	if row := rows[last]; last > 0 && row.inNeither && row.Has[0] && row.Has[1] {
		last--
	}
	return rows[last].Verdict
}

// Find returns the row in which a side has a step, or -1.
func (rows Rows) Find(side, step int) int {
	return slices.IndexFunc(rows, func(r Row) bool { return r.Has[side] && r.Steps[side] == step })
}
