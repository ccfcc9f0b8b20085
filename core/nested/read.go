// Package nested opens the programs that ops hold in their attributes: those that a pass has embedded, and those that
// came with the input, as text or as bytecode.
package nested

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// DecodeBytecode reads MLIR bytecode. The catalog sets it, since not every build has that reader.
var DecodeBytecode func(data string) (*ir.Program, error)

// decoded has a *reading for each attribute that was read, as long as a program has that attribute.
var decoded sync.Map

type reading struct {
	once     sync.Once
	snapshot *ir.Snapshot
	err      error
}

// holding returns the attribute in which the spec of an op says that it has a program. The value is nil for none.
func holding(def *ir.OpDef, attrs ir.Attrs) ir.NamedAttr {
	holder := opspec.OfDef(def).Holds
	if holder == nil || holder.When != nil && !holder.When(attrs) || attrs.Get(holder.Attr).Str() == "" {
		return ir.NamedAttr{}
	}
	return ir.Named(holder.Attr, attrs.Get(holder.Attr))
}

// Read returns the program that is serialized in an attribute of an op, or nil if it has none. The program is not
// verified, and has IDs of its own. The error ends a sentence that starts with the op's name.
func Read(def *ir.OpDef, attrs ir.Attrs) (*ir.Snapshot, error) {
	attr := holding(def, attrs).Value
	if attr == nil {
		return nil, nil
	}
	key := weak.Make(attr)
	entry, isOld := decoded.LoadOrStore(key, &reading{})
	if !isOld {
		runtime.AddCleanup(attr, func(key weak.Pointer[ir.Attr]) { decoded.Delete(key) }, key)
	}
	r := entry.(*reading)
	r.once.Do(func() {
		if program, err := decode(opspec.OfDef(def).Holds, attr.Str()); err != nil {
			// The error's own place is none in the user's file, so it is not passed on.
			r.err = fmt.Errorf("holds a program that cannot be read: %s", err.Error())
		} else {
			r.snapshot = program.Freeze()
		}
	})
	return r.snapshot, r.err
}

func decode(holder *opspec.Holder, data string) (_ *ir.Program, err error) {
	if holder.Unwrap != nil {
		if data, err = holder.Unwrap(data); err != nil {
			return nil, err
		}
	}
	if strings.HasPrefix(data, "ML\xefR") {
		return DecodeBytecode(data)
	}
	return syntax.ParseDump(data)
}
