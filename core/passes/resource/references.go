package resource

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ReadonlyReferencesToResources = pass.Pass{
	Name: "tf-readonly-references-to-resources", Class: "ConvertReadonlyReferenceVariablesToResourceVariablesPass",
	On: funcs.Func, Run: convertReferences,
	Roots:   []string{"tf.VariableV2"},
	Summary: "Turn TensorFlow 1 variables that are only read into resources",
	Doc: `A tf.VariableV2 gives a reference type, which no other pass understands. If it is only read, through
		tf.Identity, it becomes a tf.VarHandleOp with reads.`,
	Example: `
func.func @main() -> tensor<4xf32> {
  %0 = "tf.VariableV2"() {container = "", shared_name = "weights", shape = #tf_type.shape<4>} : () -> tensor<4x!tf_type.f32ref>
  %1 = "tf.Identity"(%0) : (tensor<4x!tf_type.f32ref>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}`,
}

func convertReferences(c *pass.Context, fn *ir.Op) error {
	for _, variable := range fn.Find("tf.VariableV2") {
		users := variable.Users()
		if at := slices.IndexFunc(users, func(user *ir.Op) bool { return !user.Is("tf.Identity") }); at >= 0 {
			return variable.Errorf("may be used only by tf.Identity, but %s uses it", users[at].Name())
		} else if len(users) == 0 {
			c.Rewrite("remove unused variable", variable)
			variable.Erase()
			continue
		}
		name, err := variableName(variable, users)
		if err != nil {
			return err
		}
		c.Rewrite("turn into resource", variable)
		held := tf.DropRef(variable.Result(0).Type())
		handle := ir.Before(variable).Value("tf.VarHandleOp", nil, ir.Tensor(tf.Resource(held)),
			ir.Named(tf.DeviceAttr, ir.String(tf.Device(variable))),
			ir.Named("container", variable.Attr("container")), ir.Named("shared_name", ir.String(name)))
		for _, user := range users {
			user.Replace(tf.Read(ir.Before(user), handle, held))
		}
		variable.Erase()
	}
	return nil
}

// variableName takes the name from the colocation class of the variable or of a read, or else from its shared_name.
func variableName(variable *ir.Op, users []*ir.Op) (string, error) {
	for _, op := range append([]*ir.Op{variable}, users...) {
		if !op.HasAttr("_class") {
			continue
		}
		names := slices.DeleteFunc(op.Attr("_class").Strings(),
			func(class string) bool { return !strings.HasPrefix(class, "loc:@") })
		if len(names) != 1 {
			return "", variable.Errorf("needs exactly one loc:@NAME in _class, but has %s", op.Attr("_class"))
		}
		return strings.TrimPrefix(names[0], "loc:@"), nil
	}
	if name := variable.Attr("shared_name").Str(); name != "" {
		return name, nil
	}
	return "", variable.Errorf("has no name: neither a _class nor a shared_name")
}
