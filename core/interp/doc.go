// Package interp runs the IR of any dialect. It knows frames, blocks, branches, calls and memory; what an op computes is
// in the Eval of its spec.
//
// A [Run] holds what one execution of a program shares, and a [Thread] is a place in it. A machine that has devices of
// its own sits on top as a [Host]: it is handed each op, and may run it elsewhere, several times, or not at all.
package interp
