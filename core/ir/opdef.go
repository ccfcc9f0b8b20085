package ir

import (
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
	Known  bool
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
	if def := defs[name]; def != nil && def.Spec != nil {
		return def
	}
	return nil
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
	if def := defs[key]; def != nil {
		return def
	}
	def := OpDef{Name: strings.Clone(name)}
	def.Dialect, _, _ = strings.Cut(def.Name, ".")
	if plain := defs[name]; plain != nil {
		def = *plain
	}
	def.Properties = properties
	defs[strings.Clone(key)] = &def
	return &def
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
