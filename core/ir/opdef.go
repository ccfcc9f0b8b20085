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

// meaning is the definition of a name, or until that is needed the way to make it.
type meaning struct {
	def   *OpDef
	build func(name string) *OpDef
}

var (
	defsLock sync.Mutex
	defs     = map[string]meaning{}
)

// Define gives a name its meaning. That is built when it is first needed, since a program uses few of the thousands.
func Define(name string, build func(name string) *OpDef) {
	defsLock.Lock()
	defer defsLock.Unlock()
	defs[name] = meaning{build: build}
}

// Defined returns the definition that a name was given, or nil.
func Defined(name string) *OpDef {
	defsLock.Lock()
	found := defs[name]
	defsLock.Unlock()
	if found.build == nil {
		return found.def
	}
	def := found.build(strings.Clone(name)) // or it would keep the whole source text alive
	def.Dialect, _, _ = strings.Cut(def.Name, ".")
	defsLock.Lock()
	defer defsLock.Unlock()
	if defs[name].def == nil {
		defs[def.Name] = meaning{def: def}
	}
	return defs[name].def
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
func KnownOps() []*OpDef { return knownOps("") }

// KnownOpsOf is KnownOps for one dialect, and leaves the definitions of the others unbuilt.
func KnownOpsOf(dialect string) []*OpDef { return knownOps(dialect + ".") }

func knownOps(prefix string) []*OpDef {
	var names []string
	defsLock.Lock()
	for name := range defs {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	defsLock.Unlock()
	slices.Sort(names)
	return slices.DeleteFunc(Map(names, Defined), func(def *OpDef) bool { return !def.Known })
}

// Has reports whether the ops have any of these traits.
func (d *OpDef) Has(traits Trait) bool { return d.Traits&traits != 0 }

// IsProperty reports whether the attribute belongs to the op's definition.
func (d *OpDef) IsProperty(name string) bool { return slices.Contains(d.Properties, name) }

// PropertiesIn returns those of the attributes that belong to the op's definition.
func (d *OpDef) PropertiesIn(attrs Attrs) Attrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(entry NamedAttr) bool { return !d.IsProperty(entry.Name) })
}
