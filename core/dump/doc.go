// Package dump reads what compilers write about their passes, a log or a folder of files, as a run. [Reader] only
// indexes: the IR of a step is parsed when that step is asked for.
//
// Dumps have no op IDs, so core/match gives each op the ID that it had in the neighbouring step. Ask for a step again
// each time it is shown: after a jump, steps that were opened earlier may be matched anew.
package dump
