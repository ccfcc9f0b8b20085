// Package catalog is the one list of what Passlens knows.
package catalog

import (
	"sync"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/builtin"
	"github.com/passlens/passlens/core/dialect/cf"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/stablehlo"
	tfops "github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/dialect/tfl"
	"github.com/passlens/passlens/core/dialect/tfr"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

// Dialects returns every dialect.
func Dialects() []dialect.Dialect {
	return []dialect.Dialect{
		builtin.Dialect(), funcs.Dialect(), cf.Dialect(), arith.Dialect(), quant.Dialect(),

		tfops.Dialect(), tfops.Types(), tfops.SavedModel(), device.Dialect(), executor.Dialect(), tfr.Dialect(),
		tfl.Dialect(), quant.Fork(),

		stablehlo.Dialect(), stablehlo.MHLO(), stablehlo.CHLO(),

		// These have no specs. Reading their text takes one fact each.
		{Syntax: syntax.Dialect{Name: "math", OnceStandard: "absf ceil floor exp log sqrt rsqrt tanh"}},
		{Syntax: syntax.Dialect{Name: "memref", OnceStandard: "alloc alloca dealloc load store dim view subview"}},
		{Syntax: syntax.Dialect{Name: "pdl", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "transform", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "irdl", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "emitc", SelfNaming: true}},
	}
}

// Install makes all of the catalog known. A program calls it before it reads any IR.
var Install = sync.OnceFunc(func() {
	dialect.Install(Dialects()...)
	pass.Install(Passes(), Pipelines())
})
