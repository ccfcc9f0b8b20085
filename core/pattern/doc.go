// Package pattern is the notation for rewrite rules. It knows no dialect.
//
// A rule has a name, a tree of ops to look for, and what takes its place:
//
//	pattern.Rule("add zero", "my.add(x, 0)", "x")
//
// In a tree,
//
//	my.add(a, b)         is an op with these first operands; the others may be anything
//	my.add|my.sub(a, b)  is either op
//	my.add(a, b)!        has no other user
//	my.add:TAG(a, b)     has a tag, whose meaning a [Notation] gives
//	sum=my.add(a, b)     gives the result a label
//	x                    is any value, and the same one wherever the label recurs; _ is any value
//	#c                   is a constant
//	0.5                  is a constant whose elements are all that number
//
// Where a tree does not match, the rule declines with the place at which it differs. As in MLIR, rules with larger
// trees are tried first. A rule is checked against the specs of its ops, and a mistake in it is an [Error].
//
// A rule in Go is made by [Notation.Rule], from a tree and some steps: conditions, and then an action such as
// [Becomes].
package pattern
