package ir

import (
	"slices"
	"strings"
	"sync"
)

// Trait is a set of facts that hold for every op of one name.
type Trait uint32

// The traits, named as in MLIR and TensorFlow.
const (
	Pure Trait = 1 << iota
	Terminator
	ConstantLike
	Commutative
	Idempotent
	Involution
	IsolatedFromAbove
	SymbolTable
	GraphRegions
	NoTerminator
	SingleBlock
	RecursiveEffects
	Call
	NoConstantFold
	CannotDuplicate
	InfersType
	SameShape
	SameType
	SameTypeResolveRef
	Broadcastable
	OperandSegments
	ResourceInstance
	Quantizable
	SameScales
	AffineQuantized
	FixedOutputRange
)

// OperandDef describes one operand, or one run of operands.
type OperandDef struct {
	Name     string
	Variadic bool
	// Effects are those on the resource that the operand names, such as "VariableRead".
	Effects []string
}

// OpDef is what the tables say of the ops of one name. It must not be changed once it is defined.
type OpDef struct {
	Name    string
	Dialect string
	// Known is false for an op that no table describes.
	Known  bool
	Traits Trait
	// Properties are the attributes that belong to the op's definition, and print in <{...}>.
	Properties []string
	// Defaults are set on every new op that lacks them.
	Defaults Attrs
	// Derived are attributes that TensorFlow computes from types, such as T.
	Derived  []string
	Operands []OperandDef
	// Effects are those of the op as a whole, such as "MustExecute".
	Effects []string
}

var (
	defsLock sync.Mutex
	defs     = map[string]*OpDef{}
)

// Define registers def; dialects call it as they are initialized.
func Define(def OpDef) {
	def.Known = true
	def.Dialect, _, _ = strings.Cut(def.Name, ".")
	defsLock.Lock()
	defer defsLock.Unlock()
	defs[def.Name] = &def
}

// Lookup returns the definition of an op name. An unknown name gets a definition that knows nothing.
func Lookup(name string) *OpDef { return lookup(name, name, nil) }

// LookupWithProperties returns the definition for an unknown op whose text gave it these properties.
func LookupWithProperties(name string, properties []string) *OpDef {
	return lookup(name+"<"+strings.Join(properties, "\x00"), name, properties)
}

func lookup(key, name string, properties []string) *OpDef {
	defsLock.Lock()
	defer defsLock.Unlock()
	def := defs[key]
	if def == nil {
		def = &OpDef{Name: strings.Clone(name), Properties: properties}
		def.Dialect, _, _ = strings.Cut(def.Name, ".")
		defs[strings.Clone(key)] = def
	}
	return def
}

// KnownOps returns the definitions from the tables, by name.
func KnownOps() []*OpDef {
	defsLock.Lock()
	defer defsLock.Unlock()
	var known []*OpDef
	for _, def := range defs {
		if def.Known {
			known = append(known, def)
		}
	}
	slices.SortFunc(known, func(a, b *OpDef) int { return strings.Compare(a.Name, b.Name) })
	return known
}

// Has reports whether the ops have any of these traits.
func (d *OpDef) Has(traits Trait) bool { return d.Traits&traits != 0 }

// IsProperty reports whether the attribute belongs to the op's definition.
func (d *OpDef) IsProperty(name string) bool { return slices.Contains(d.Properties, name) }

// PropertiesIn returns those of the attributes that belong to the op's definition.
func (d *OpDef) PropertiesIn(attrs Attrs) Attrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(entry NamedAttr) bool { return !d.IsProperty(entry.Name) })
}
