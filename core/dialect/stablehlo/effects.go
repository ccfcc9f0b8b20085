package stablehlo

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
)

// The tables call an op Pure only if it may also be speculated. Most others are still free of effects; these are not.
var acting = strings.Fields(`all_gather all_reduce all_to_all async_done async_start async_update collective_broadcast
	collective_permute composite custom_call fusion infeed outfeed partition_id recv reduce_scatter rng rng_get_and_update_state
	send trace`)

func init() {
	for _, def := range ir.KnownOps() {
		_, name, _ := strings.Cut(def.Name, ".")
		if slices.Contains([]flavor{stablehlo, mhlo, chlo}, flavor(def.Dialect)) && !def.Has(ir.RecursiveEffects) && !slices.Contains(acting, name) {
			dialect.RegisterEffects(func(*ir.Op) dialect.Effects { return 0 }, def.Name)
		}
	}
}
