package aside

// Pass is what a log says of one step.
type Pass struct {
	Diagnostics []Diagnostic
	// LeftOut counts the diagnostics for which there was no room.
	LeftOut int
	// Timed and Counted are its rows in the reports of times and of statistics, or nil.
	Timed, Counted *Measure
	// Executions are its runs on ops. UnclearExecutions says that the log has some that may or may not be its own.
	Executions        []*Execution
	UnclearExecutions bool
}

// Measure is what a report has for a step.
type Measure struct {
	Row
	// Steps counts those that the row is for. IsSum says that it is for all runs of the pass, printed or not.
	Steps int
	IsSum bool
	// Unclear says that several rows fit the step, which therefore has none.
	Unclear bool
}
