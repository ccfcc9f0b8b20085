// Package lite has the three passes that take a function from TensorFlow's ops to TensorFlow Lite's: tfl-prepare-tf,
// tfl-legalize-tf and tfl-optimize. Each is a catalog of rules, in files by op family.
//
// # Rules
//
// A rule has a name, a tree of ops to look for, and an action:
//
//	rule("use logistic", "div(1, add(exp(neg(x)), 1))", becomes("logistic(x)"))
//
// In a tree,
//
//	add(a, b)        is a tfl.add; a name with a capital, like AddV2, is an op of the tf dialect
//	add|sub(a, b)    is either op
//	add(a, b)!       has no other user
//	add:RELU6(a, b)  has that fused activation; add:*(a, b) has any, and add(a, b) none
//	sum=add(a, b)    gives the result a name
//	x                is any value, and the same one wherever the name recurs; _ is any value
//	#c               is a constant
//	0.5              is a constant whose elements are all that number
//
// Operands beyond those that a tree lists may be anything. Where a tree does not match, the rule declines with the place at
// which it differs. As in MLIR, rules with larger trees are tried first.
package lite
