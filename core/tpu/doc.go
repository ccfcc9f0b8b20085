// Package tpu is a machine on top of the interpreter: a host, cores, and the links between them. It runs the IR of any
// step of the TPU bridge or of XLA, and estimates how long that would take.
//
// # Using it
//
//	arguments, err := tpu.RandomArguments(snapshot, "", seed) // or ParseArguments
//	report, err := tpu.Run(ctx, snapshot, arguments, tpu.Options{Chip: tpu.ChipNamed("v5e"), Summaries: true})
//
// A [Report] has the results, the final variables, a row of [Event] for each [Device], the cost of each op, and with
// Options.Summaries a [Summary] of every value on every replica. [Report.ChromeTrace] exports the events. An error in the
// program is an *ir.Error on its op, and comes with the report of what ran until then. To show what bf16 costs in accuracy,
// run again with Options.F32 and call [Compare]. [Estimate] fills in the times of a Report without computing anything.
//
// For a program that [IsQuantized], Report.Rescales has each op's multiplier and shift, and [Deviations] gives each value's
// error against the float model.
//
// A run never yields to other goroutines for long enough to be cancelled by them under WebAssembly, so Options.Progress is
// called often, and may return an error to end the run.
//
// # How it works
//
// Each replica, each branch of a parallel_execute, and each node of a graph that can block is a task with its own clock.
// Tasks are coroutines and run one at a time, in a fixed order. They meet at collectives and at transfers, and when none
// can go on, that is a deadlock. Before clusters are formed, the ops that carry a cluster's name run in lockstep, on values
// that have a tensor for each replica. A sharded program is run whole on the shards put together, and costed per core.
//
// So is a program of XLA's before it is partitioned, except for its manual computations: their ops run once for each
// partition, on values that have a tensor for each. After partitioning, each core is a task that runs everything.
package tpu
