// Package match tells which ops of two programs are the same.
//
// [Renumber] pairs as many ops as it can, for a diff, where a wrong pair costs little. An [Anchor] finds one op again
// for an edit, where a wrong op is worse than none.
package match
