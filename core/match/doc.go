// Package match tells which ops of two programs are the same, and which came from which.
//
// [Renumber] pairs as many ops as it can, for a diff, where a wrong pair costs little. [Trace] relates those that are
// left over, one to many and many to one. An [Anchor] finds one op again for an edit, where a wrong op is worse than
// none.
package match
