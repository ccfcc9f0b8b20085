// Package catalog is the one list of what Passlens knows.
package catalog

import (
	"sync"

	"github.com/passlens/passlens/core/dialect"
	affines "github.com/passlens/passlens/core/dialect/affine"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/bufferization"
	"github.com/passlens/passlens/core/dialect/builtin"
	"github.com/passlens/passlens/core/dialect/cf"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/dialect/index"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/llvm"
	maths "github.com/passlens/passlens/core/dialect/math"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/scf"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/stablehlo"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	tfops "github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/dialect/tfl"
	"github.com/passlens/passlens/core/dialect/tfr"
	"github.com/passlens/passlens/core/dialect/tfrt"
	"github.com/passlens/passlens/core/dialect/tosa"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/dialect/vector"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/pass"
	hlotext "github.com/passlens/passlens/core/read/hlo"
	"github.com/passlens/passlens/core/syntax"
)

// Dialects returns every dialect.
func Dialects() []dialect.Dialect {
	return []dialect.Dialect{
		builtin.Dialect(), funcs.Dialect(), cf.Dialect(), arith.Dialect(), quant.Dialect(),
		maths.Dialect(), index.Dialect(), ub.Dialect(), scf.Dialect(), affines.Dialect(), memref.Dialect(),
		tensors.Dialect(), linalg.Dialect(), bufferization.Dialect(), vector.Dialect(), tosa.Dialect(), llvm.Dialect(),

		tfops.Dialect(), tfops.Types(), tfops.SavedModel(), device.Dialect(), executor.Dialect(), tfr.Dialect(),
		tfl.Dialect(), quant.Fork(), tfrt.Fallback(),

		stablehlo.Dialect(), stablehlo.MHLO(), stablehlo.CHLO(), sdy.Dialect(),
		hlo.Dialect(hlotext.Notation),

		// These have no specs. Reading their text takes one fact each.
		{Syntax: syntax.Dialect{Name: "pdl", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "transform", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "irdl", SelfNaming: true}},
		{Syntax: syntax.Dialect{Name: "emitc", SelfNaming: true}},
	}
}

// Install makes all of the catalog known. A program calls it before it reads any IR.
var Install = sync.OnceFunc(func() {
	dialect.Install(Dialects()...)
	nested.DecodeBytecode = decodeBytecode
	pass.Install(Passes(), Pipelines())
})
