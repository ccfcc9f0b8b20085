package scene

import (
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func TestRolesComeFromTheSpecs(t *testing.T) {
	e := &emitter{roles: map[*ir.OpDef]string{}}
	for name, want := range map[string]string{
		"tf.MatMul":            "Matrix products",
		"tfl.transpose_conv":   "Matrix products",
		"tf.ReadVariableOp":    "Variables and memory",
		"tf.VarHandleOp":       "Variables and memory",
		"stablehlo.all_reduce": "Devices and collectives",
		"tf_device.launch":     "Devices and collectives",
		"tfl.call_once":        "",
		"tf.XlaPad":            "",
		"my.MatMul":            "",
	} {
		if got := e.roleOf(ir.Lookup(name)); got != want {
			t.Errorf("%s has the role %q, want %q", name, got, want)
		}
	}
}
