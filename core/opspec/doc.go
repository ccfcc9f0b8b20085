// Package opspec says what the spec of an op is. One [Op] holds all that is known of the ops of one name, and the
// parser, the printer, the verifier, the folder, the interpreter and the cost model all read it.
//
// The facts of a spec have a notation, which Go code and the generated tables share. Entries have ";" between them.
//
// # Operands and results
//
//	name            one value; name? may be left out, and name... is any number
//	name: TYPES     what the type may be: alternatives with "|" between them
//	name: =other    the type is that of another operand, result or attribute
//	name: =elem(x)  the element type of x; =bool(x) is x with elements of i1
//	name @read:Heap the op reads what the operand names; also write, alloc and free
//
// An alternative is an element, or a container of elements, as in tensor(f32,int). The containers are tensor, ranked,
// rank0 to rank5, vector, memref, shaped, and like, which is a tensor, a vector or the bare element. An element is a
// type's text, a dialect type's name, or one of any, float, int (signless), sint, uint, complex, quant, tuple and
// function.
//
// # Attributes
//
//	name: KIND          a required attribute; name? may be missing
//	name: KIND = TEXT   a new op gets this value if it has none
//	name?: KIND ~ TEXT  a missing one means this value; custom forms leave out both kinds of default
//
// The kinds are any, bool, unit, flag (unit, or false), int, float, string, symbol, name (a string that is written
// @so), type, array, dict, map, set and elements; a number's type such as i64; array<i64>; string(A,B) for one of some
// strings; i64(eq,ne) for an integer that stands for a word, counted from 0 or given as in i32(a=1,b=4) or by a table's
// enum as in i32(#llvm.overflow); and a dialect's attribute, as #arith.fastmath or #stablehlo<precision>.
// [EnumWord] gives the word for a value of any of these enums.
//
// # Tables
//
// After its heading, a dialect's table has a row for each op: name, operands, results, attributes, regions, traits,
// effects, derived attributes, successors, implicit terminator, allowed parents and format. The last four may be left
// off. A row that starts with # is an enum: the name of its attribute, its cases, and in quotes what separates its
// bits.
//
// An [Op] of the same name adds behaviour to a row. Its operands, results, regions, successors, effects, terminator and
// format replace the row's, and its attributes those of the same name. Its traits and checks add to the row's. A row
// has no format where MLIR's is written in C++, and no effects where those are. Its format is not used until the op's
// Custom, or its dialect's, has each directive that it names.
//
// # Formats
//
// A format is in the manner of MLIR's declarative assembly, and is spaced as MLIR spaces it. Package syntax lists its
// directives.
package opspec
