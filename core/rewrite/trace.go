// Package rewrite applies patterns and folds until nothing changes, and lets a debugger watch.
package rewrite

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
)

// Trace is how a pass tells the debugger what it is doing. The zero Trace tells nobody.
type Trace struct {
	// OnRewrite must not keep the list.
	OnRewrite   func(name string, matched []*ir.Op)
	OnDecline   func(op *ir.Op, check, reason string)
	OnOtherwise func(op *ir.Op, check, reason string)
	OnRemark    func(op *ir.Op, text string)
	// matched is lent to OnRewrite, so that the lists of callers can stay on their stacks.
	matched []*ir.Op
}

// Rewrite starts a unit of work, such as one cluster formed, and names the ops that it starts from. The changes up to
// the next call belong to it; if there are none, it is forgotten.
func (t *Trace) Rewrite(name string, matched ...*ir.Op) {
	if t.OnRewrite != nil {
		t.matched = append(t.matched[:0], matched...)
		t.OnRewrite(name, t.matched)
	}
}

// Decline tells why a check left op alone, for "why not?". The check is named for what it would have done. It returns
// false, to end a match.
func (t *Trace) Decline(op *ir.Op, check, format string, arguments ...any) bool {
	if t.OnDecline != nil {
		t.OnDecline(op, check, fmt.Sprintf(format, arguments...))
	}
	return false
}

// Otherwise gives the reason for op, and for each op inside it, of which the pass says nothing more precise and which
// it leaves as it is.
func (t *Trace) Otherwise(op *ir.Op, check, reason string) {
	if t.OnOtherwise != nil {
		t.OnOtherwise(op, check, reason)
	}
}

// Remark reports a finding about op that is no fault.
func (t *Trace) Remark(op *ir.Op, format string, arguments ...any) {
	if t.OnRemark != nil {
		t.OnRemark(op, fmt.Sprintf(format, arguments...))
	}
}
