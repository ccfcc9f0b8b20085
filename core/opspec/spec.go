package opspec

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Op is the spec of the ops of one name. If its dialect's table has a row for it, the facts come from there.
type Op struct {
	Name string
	// Unregistered is for an op that can be computed, but that the real compiler treats as unknown.
	Unregistered bool

	Operands, Results, Regions, Successors []Slot
	// Attrs add to those of the table, and replace those of the same name.
	Attrs []Attr
	// Derived are attributes that are not stored, but follow from the types.
	Derived []string
	Traits  ir.Trait
	// Effects are those of the op as a whole. Each operand has its own.
	Effects []Effect
	// OperandEffects, if set, takes the place of the effects in Operands. It is for those that depend on the op.
	OperandEffects func(op *ir.Op, operand int) Effects
	// Loop describes an op that counts or carries values.
	Loop func(op *ir.Op) Loop
	// Passes says which operands a branch hands to each of its successors.
	Passes *Passing
	// Flow says how control goes through the regions. Without it any of them may run, on any arguments.
	Flow Flow
	// Traps says how the op may fail or never end, as in "may divide by zero", or returns "". Without it, only a Pure op
	// is safe to run where it would not have.
	Traps func(op *ir.Op) string
	// Gives makes a constant of an op that has no attribute value.
	Gives func(op *ir.Op) *ir.Attr
	// Terminator ends each region. A format leaves it out where it has no operands.
	Terminator string

	// Holds is for an op that has a whole program in an attribute.
	Holds *Holder

	// Alone tells a user why no pattern applies to an op that is the only one inside this one.
	Alone string

	// Format is the custom syntax, and Custom has the directives that it names.
	Format string
	Custom Directives
	// DefaultDialect may be left out of the names of the ops inside this one.
	DefaultDialect string
	// NameResult suggests a name for result i, or "" to group it with the one before. NameArg is for block arguments.
	NameResult func(op *ir.Op, i int) string
	NameArg    func(argument *ir.Value) string

	// Verify runs in order, once the op is known to fit the facts above.
	Verify []Check
	Infer  Inferrer
	// InferNeeds names, with spaces between them, the attributes without which the real compiler infers nothing.
	InferNeeds string
	Fold       Folder
	Eval       Evaluator
	// Cost is nil for an op that reads its operands and writes its results once.
	Cost Coster

	dialect         *Dialect
	formatFromTable bool
	// effects sums up Effects and those of the operands.
	effects Effects
}

// Holder says where an op has a program, in text or in bytecode.
type Holder struct {
	Attr string
	// When, if set, tells the ops that have one from the others.
	When func(attrs ir.Attrs) bool
	// Unwrap, if set, takes the program out of the attribute's text.
	Unwrap func(text string) (string, error)
}

// IsSpec marks an Op as the spec of an [ir.OpDef].
func (*Op) IsSpec() {}

// Directive is a hand-written piece of a format. Package syntax has the kinds.
type Directive interface{ IsDirective() }

// Directives has them by the names in custom<Name>.
type Directives map[string]Directive

// Directive returns the directive of a name, which is the op's own or its dialect's, or nil.
func (s *Op) Directive(name string) Directive {
	if own := s.Custom[name]; own != nil || s.dialect == nil {
		return own
	}
	return s.dialect.Custom[name]
}

// Inferrer returns a type for each of op's first results, or nil for one of which nothing is known.
type Inferrer func(op *ir.Op, facts Facts) []*ir.Type

// Facts is what is known of the values in a program.
type Facts interface {
	// Constant returns the elements of a value, or nil.
	Constant(v *ir.Value) *ir.Attr
	// AsShape returns a type whose shape a vector of integers spells, as far as that is known.
	AsShape(v *ir.Value) *ir.Type
}

// Dialect is the specs of one dialect, and what holds for all of them.
type Dialect struct {
	Name string
	// Complete says that no other ops exist, so that another name is a mistake.
	Complete bool
	// Table has a row of facts for each op. The package's documentation lists the columns.
	Table string
	Ops   []Op
	// Custom has directives that the format of any of its ops may name.
	Custom Directives
	// Marks gives ops the traits that the table lacks, since the real compiler has none like them.
	Marks map[ir.Trait][]string
	// Plain returns the element type that another counts as when types are checked.
	Plain func(elem *ir.Type) *ir.Type
	// Verify is run on each op, after its own checks.
	Verify Check
	// Fold is tried on each op that does not fold otherwise.
	Fold        Folder
	Materialize Materializer
}

var (
	dialects = map[string]*Dialect{}
	nothing  = &Op{dialect: &Dialect{}}
)

// Of returns the spec of an op. For an unknown op it is empty.
func Of(op *ir.Op) *Op { return OfDef(op.Def()) }

// OfDef is Of for a definition.
func OfDef(def *ir.OpDef) *Op {
	if spec, has := def.Spec.(*Op); has {
		return spec
	}
	return nothing
}

// Find returns the spec of a name, or nil.
func Find(name string) *Op {
	if def := ir.Defined(name); def != nil {
		return OfDef(def)
	}
	return nil
}

// DialectOf returns the dialect of an op, also if the op is unknown. For an unknown dialect it is empty.
func DialectOf(op *ir.Op) *Dialect {
	if spec := Of(op); spec != nothing {
		return spec.dialect
	}
	if dialect := dialects[op.Dialect()]; dialect != nil {
		return dialect
	}
	return nothing.dialect
}

// Family returns a copy of a spec for each of some names. A name that lacks a dialect gets that of the first.
func Family(names string, shared Op) (specs []Op) {
	dialect, _, _ := strings.Cut(strings.TrimSpace(names), ".")
	for name := range strings.FieldsSeq(names) {
		if shared.Name = name; !strings.Contains(name, ".") {
			shared.Name = dialect + "." + name
		}
		specs = append(specs, shared)
	}
	return specs
}
