package tf

import (
	"path"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// AnonymousName is the shared_name with which TensorFlow asks for a new resource each time.
const AnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

// NamedVariable evaluates an op that gives the handle of the variable that its container and shared_name say.
func NamedVariable(c *opspec.Call) error {
	shared := c.Op.Attr("shared_name").Str()
	if shared == "" && IsRef(c.Op.Result(0).Type()) {
		shared = c.Op.Loc().Name() // a variable of TensorFlow 1 goes by the name of its node
	}
	if shared == "" || shared == AnonymousName {
		c.Out[0].Object = Handle(&tensor.Variable{})
		return nil
	}
	name := path.Join(c.Op.Attr("container").Str(), shared)
	c.Out[0].Object = c.Machine.Global(name, func() opspec.Object {
		return Handle(&tensor.Variable{Value: c.Machine.Stored(name, HeldType(c.Op.Result(0)))})
	})
	return nil
}

// HeldType returns the type of the value of the variable to which a value is a handle, as far as the IR tells it.
func HeldType(handle *ir.Value) *ir.Type {
	if IsRef(handle.Type()) {
		return DropRef(handle.Type())
	}
	if subtypes := Subtypes(handle.Type()); len(subtypes) == 1 {
		return subtypes[0]
	}
	for _, user := range handle.Users() {
		if user.Is(ReadVariable) {
			return user.Result(0).Type()
		}
	}
	return ir.Unranked(ir.F32)
}
