// Package compare tells where two runs part.
//
// A [Trace] keeps a fingerprint of each step of a run, and none of its IR. [Align] sets two traces side by side and
// judges each row. [Pair] finds the ops of two steps that are the same, and [Lines] spells what differs.
//
// The names of values, blocks and aliases, and all locations, count for nothing.
package compare
