package ir

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

// ModuleName is that of the op that holds a program. Like the builtin types, it belongs to the IR itself.
const ModuleName = "builtin.module"

// Spec is the rest of what is known of an op. Package opspec has the only kind.
type Spec interface{ IsSpec() }

// OpDef is what the IR itself needs to know of the ops of one name. It must not be changed once it is defined.
type OpDef struct {
	Name    string
	Dialect string
	// Known is false for an op that its dialect does not register.
	Known bool
	// Misfit marks an op that is not Known since it does not fit the spec of its name.
	Misfit bool
	Traits Trait
	// Properties are the attributes that belong to the op's definition, and print in <{...}>.
	Properties []string
	// Defaults are set on every new op that lacks them.
	Defaults          Attrs
	Operands, Results []Run
	Spec              Spec
}

var (
	defsLock sync.Mutex
	defs     = map[string]*OpDef{}
)

// Define makes def the meaning of its name.
func Define(def *OpDef) {
	def.Dialect, _, _ = strings.Cut(def.Name, ".")
	defsLock.Lock()
	defer defsLock.Unlock()
	defs[def.Name] = def
}

// Defined returns the definition that a name was given, or nil.
func Defined(name string) *OpDef {
	defsLock.Lock()
	defer defsLock.Unlock()
	return defs[name]
}

// Lookup returns the definition of an op name. An unknown name gets a definition that knows nothing.
func Lookup(name string) *OpDef {
	if def := Defined(name); def != nil {
		return def
	}
	return LookupWithProperties(name, nil)
}

// unknownDefs are made from a document's text, and go with it.
var unknownDefs internTable[OpDef]

// LookupWithProperties returns the definition for an unknown op whose text gave it these properties. If the name is
// that of a registered op, this one is a Misfit.
func LookupWithProperties(name string, properties []string) *OpDef {
	hash := maphash.String(hashSeed, name)
	for _, property := range properties {
		hash = mix(hash, maphash.String(hashSeed, property))
	}
	isWanted := func(def *OpDef) bool { return def.Name == name && slices.Equal(def.Properties, properties) }
	return unknownDefs.intern(hash, isWanted, func() *OpDef {
		def := OpDef{Name: strings.Clone(name)}
		def.Dialect, _, _ = strings.Cut(def.Name, ".")
		if defined := Defined(name); defined != nil && defined.Known {
			def.Misfit = true
		} else if defined != nil {
			def = *defined
		}
		def.Properties = Map(properties, strings.Clone)
		return &def
	})
}

// KnownOps returns the definitions of the registered ops, by name.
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
