//go:build !lean

package catalog

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "write ondemand.json anew")

func TestTheFirstDownloadDescribesThePassesThatItLacks(t *testing.T) {
	want, err := json.MarshalIndent(onDemand(), "", " ")
	if err == nil && *update {
		err = os.WriteFile("ondemand.json", want, 0o666)
	}
	if got, _ := os.ReadFile("ondemand.json"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("ondemand.json is out of date; run go test ./core/catalog -update (%v)", err)
	}
}
