//go:build lean

package catalog

import (
	_ "embed"
	"encoding/json"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/lean"
	"github.com/passlens/passlens/core/pass"
)

//go:embed ondemand.json
var described []byte

// onDemand returns passes that ask for the whole engine when they run.
func onDemand() (passes []pass.Pass) {
	if err := json.Unmarshal(described, &passes); err != nil {
		panic(err)
	}
	for i := range passes {
		passes[i].IsStandIn = true
		passes[i].Run = func(*pass.Context, *ir.Op) error { return lean.Lack() }
	}
	return passes
}
