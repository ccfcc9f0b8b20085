package ir

// Trait is a set of facts that hold for every op of one name.
type Trait uint64

// The traits, most of them named as in MLIR.
const (
	// Pure ops have no effects, and may run where they would not have. NoEffects says only the first.
	Pure Trait = 1 << iota
	NoEffects
	RecursiveEffects
	Terminator
	ConstantLike
	Commutative
	Idempotent
	Involution
	Call
	// A Loop runs its body any number of times, and an op that Chooses runs one of its branches.
	Loop
	Chooses
	NoConstantFold
	CannotDuplicate
	InfersType
	// Elementwise ops compute each element of their result from those at its place in the operands.
	Elementwise
	// The results of a View refer to the memory that its first operand refers to.
	View

	IsolatedFromAbove
	SymbolTable
	GraphRegions
	NoTerminator
	SingleBlock
	// An ImplicitBody follows from the op's name, and its text leaves it out.
	ImplicitBody
	// KeepsConstants stops constants from being hoisted out of the op's regions.
	KeepsConstants

	// These relate the types of all operands and results.
	SameShape
	SameElements
	SameType
	SameTypeResolveRef
	CompatibleTypes
	Broadcastable
	SameOperandElements

	// The lengths of several runs of values are given by an attribute. Without these traits they are equal.
	OperandSegments
	ResultSegments
	// NamedResults are printed with the names that the spec gives them.
	NamedResults

	ResourceInstance
	Quantizable
	SameScales
	AffineQuantized
	FixedOutputRange

	// Contraction is a product of matrices, or a convolution, which comes down to one.
	Contraction
	// Distributed ops hand work to other devices, or move data between them.
	Distributed
	// FakeQuantizes rounds floats as a quantized type would, and leaves them floats.
	FakeQuantizes
)
