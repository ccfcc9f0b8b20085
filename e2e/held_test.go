package e2e

import (
	"os"
	"testing"
)

func TestSelectAnOpOfAPallasKernel(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../core/read/bytecode/testdata/holders/pallas.mlir")
	if err != nil {
		t.Fatal(err)
	}
	p := openProgram(t, string(text), "cse")
	p.clickCaption("math.exp")
	p.expect(".crumbs", "custom_call", "@kernel", "math.exp")
	p.expect(inspector, "vector.load")
	p.selectOp("stablehlo.custom_call")
	p.expect(inspector, "the program that is drawn inside this op")
}
