// Package lite has the three passes that take a function from TensorFlow's ops to TensorFlow Lite's: tfl-prepare-tf,
// tfl-legalize-tf and tfl-optimize. Each is a catalog of rules, in files by op family.
//
// The rules are written in the notation of core/pattern, with the shorthand of [rules.Notation]:
//
//	rule("use logistic", "div(1, add(exp(neg(x)), 1))", becomes("logistic(x)"))
package lite
