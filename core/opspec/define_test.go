package opspec

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnOpHasOneHome(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "twice.a has two specs") {
			t.Errorf("got %s, want a refusal", cause)
		}
	}()
	Define(&Dialect{Name: "twice", Ops: Family("twice.a b a", Op{})}, nil)
}
