// Package ir is MLIR's data model: ops, regions, blocks, values, types and attributes.
//
// Types and attributes are interned, so == compares them, and their accessors accept nil. Every change to an op goes
// through a method here, which tells the listeners of its [Program]. [Program.Freeze] gives an immutable [Node] tree
// that shares whatever did not change with the one before it.
package ir
