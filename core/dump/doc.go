// Package dump reads what compilers write about their passes, and turns it into the steps of a history.
//
// [Read] takes whatever the user brought: a log, a folder's files, an archive, two programs, a crash reproducer,
// or one plain program; any may be compressed. It only indexes, so it is quick:
//
//	d, err := dump.Read(dump.File{Name: name, Text: text})
//	if len(d.Passes) == 0 {
//		// A program: run d.Pipeline (a reproducer's, or "") on d.Source.
//	}
//	for _, p := range d.Passes { ... p.Name, p.Changed, p.Problem ... } // the pass list, with nothing parsed
//	step := d.Step(n)        // parsed now; 0 is the input, and n is d.Passes[n-1]
//	timeline := d.Timeline() // all steps, for an op's history
//	ours := d.Continue(n)    // a timeline that starts at step n, for our passes and edits
//	diff, err := d.Check(n)  // our pass's result against the dump's
//
// Dumps have no op IDs, so core/match gives each op the ID that it had in the neighbouring step. Ask for a step again
// each time it is shown: after a jump, steps that were opened earlier may be matched anew.
package dump
