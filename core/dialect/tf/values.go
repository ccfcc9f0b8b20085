package tf

import "github.com/passlens/passlens/core/tensor"

var handleType, listType = Resource(), Variant()

// Handle returns a resource that refers to a variable.
func Handle(v *tensor.Variable) *tensor.Tensor { return &tensor.Tensor{Elem: handleType, Variable: v} }

// List returns a variant that holds a list of tensors.
func List(items []*tensor.Tensor, itemShape []int64) *tensor.Tensor {
	return &tensor.Tensor{Elem: listType, List: &tensor.List{Items: items, ItemShape: itemShape}}
}
