package tpu

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/pass"
)

// Each program is followed by its list.
func TestTraffic(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/traffic.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		program, err := pass.Load(string(archive.Files[i].Data))
		if err != nil {
			t.Fatal(err)
		}
		snapshot := program.Freeze()
		var got strings.Builder
		for _, transit := range Traffic(snapshot, sdy.NewSurvey(snapshot, nil), DefaultChip) {
			fmt.Fprintf(&got, "%s|%s|%d|%s|%s|%t\n", transit.Kind, transit.Like, transit.Bytes, transit.Among(),
				transit.HowOften(), transit.Microseconds >= 0)
		}
		if difference := cmp.Diff(string(archive.Files[i+1].Data), got.String()); difference != "" {
			t.Errorf("%s:\n%s", archive.Files[i].Name, difference)
		}
	}
}
