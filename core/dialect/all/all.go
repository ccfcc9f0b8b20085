// Package all registers every dialect.
package all

import (
	_ "github.com/passlens/passlens/core/dialect/arith"
	_ "github.com/passlens/passlens/core/dialect/builtin"
	_ "github.com/passlens/passlens/core/dialect/cf"
	_ "github.com/passlens/passlens/core/dialect/device"
	_ "github.com/passlens/passlens/core/dialect/executor"
	_ "github.com/passlens/passlens/core/dialect/funcs"
	_ "github.com/passlens/passlens/core/dialect/quant"
	_ "github.com/passlens/passlens/core/dialect/stablehlo"
	_ "github.com/passlens/passlens/core/dialect/tf"
	_ "github.com/passlens/passlens/core/dialect/tf/fold"
	_ "github.com/passlens/passlens/core/dialect/tfl"
	_ "github.com/passlens/passlens/core/dialect/tfl/fold"
	_ "github.com/passlens/passlens/core/dialect/tfr"
)
