// Package passes registers every pass and named pipeline. The passes are in the folders below it, by theme.
package passes

import (
	_ "github.com/passlens/passlens/core/passes/canonical"
	_ "github.com/passlens/passlens/core/passes/cluster"
	_ "github.com/passlens/passlens/core/passes/controlflow"
	_ "github.com/passlens/passlens/core/passes/export"
	_ "github.com/passlens/passlens/core/passes/fusion"
	_ "github.com/passlens/passlens/core/passes/generic"
	_ "github.com/passlens/passlens/core/passes/graph"
	_ "github.com/passlens/passlens/core/passes/hlo"
	_ "github.com/passlens/passlens/core/passes/lite"
	_ "github.com/passlens/passlens/core/passes/outside"
	_ "github.com/passlens/passlens/core/passes/placement"
	_ "github.com/passlens/passlens/core/passes/quantize"
	_ "github.com/passlens/passlens/core/passes/replicate"
	_ "github.com/passlens/passlens/core/passes/resource"
	_ "github.com/passlens/passlens/core/passes/shape"
	_ "github.com/passlens/passlens/core/passes/tpu"
)
