package scene

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// tables are as large as the program. One picture leaves them empty for the next, which spares the collector.
type tables struct {
	// By op ID.
	marks  []display.Mark
	itemOf []*item
	// weights count the boxes that an op has with all that it holds.
	weights []int32
	// hosts has the living op near which a removed one belongs.
	hosts []ir.ID

	// By value or block ID.
	sources []source
	isInner []bool
	// definers is the scratch of [model.membersOf], and userHosts that of [model.findHosts].
	definers  []int32
	userHosts []ir.ID

	uses []use
}

func (t *tables) resize(ops, values int) {
	t.marks, t.itemOf = sized(t.marks, ops), sized(t.itemOf, ops)
	t.weights, t.hosts = sized(t.weights, ops), sized(t.hosts, ops)
	t.sources, t.isInner = sized(t.sources, values), sized(t.isInner, values)
	t.definers, t.userHosts = sized(t.definers, values), sized(t.userHosts, values)
}

func sized[T any](table []T, length int) []T { return slices.Grow(table[:0], length)[:length] }

func (t *tables) empty() {
	clear(t.marks)
	clear(t.itemOf)
	clear(t.weights)
	clear(t.hosts)
	clear(t.sources)
	clear(t.isInner)
	clear(t.definers)
	clear(t.userHosts)
	clear(t.uses)
	t.uses = t.uses[:0]
}
