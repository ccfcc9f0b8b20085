package tf

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// CheckCompilationAttrs checks the attributes that put op in a cluster.
func CheckCompilationAttrs(op *ir.Op) error {
	cluster, kind := op.Attr(ReplicationAttr), op.Attr(CompileDeviceAttr)
	switch {
	case cluster != nil && kind == nil:
		return op.Errorf("has %s, and so needs %s too", ReplicationAttr, CompileDeviceAttr)
	case cluster == nil && kind != nil:
		return op.Errorf("has %s, and so needs %s too", CompileDeviceAttr, ReplicationAttr)
	case cluster != nil && cluster.Str() == "":
		return op.Errorf("has an empty %s", ReplicationAttr)
	case kind != nil && !slices.Contains([]string{"", "CPU", "GPU", "TPU"}, kind.Str()):
		return op.Errorf("has %s = %s, but only CPU, GPU and TPU can be compiled for", CompileDeviceAttr, kind)
	}
	return nil
}

// CopyPlacement gives to the device of from, and its attributes that start with an underscore.
func CopyPlacement(from, to *ir.Op) {
	for _, entry := range from.Attrs() {
		if entry.Name == DeviceAttr || entry.Name != "" && entry.Name[0] == '_' {
			to.SetAttr(entry.Name, entry.Value)
		}
	}
}

// IsEntry reports whether a function is one that the runtime calls.
func IsEntry(fn *ir.Op) bool {
	return fn.HasAttr("tf.entry_function") || fn.HasAttr("tf_saved_model.initializer_type")
}
