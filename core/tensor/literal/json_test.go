package literal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func TestJSON(t *testing.T) {
	pair := ir.Tensor(ir.I8, 2)
	for text, want := range map[string]string{
		"[1,\r\n-2.0]": "[1,-2]",
		"[1]":          "got shape [1]",
		"[1, 300]":     "beyond the range",
		"[1, 0.5]":     "not a number of type i8",
		"[1, [2]]":     "one length",
		"[1,":          "JSON",
	} {
		read, err := ParseJSON(pair, []byte(text))
		if got := fmt.Sprint(string(JSON(read)), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", text, got, want)
		}
	}
	if _, err := ParseJSON(ir.F32, []byte("[1]")); err == nil {
		t.Error("a list was read as a scalar")
	}
}
