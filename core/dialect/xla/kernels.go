package xla

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// kernels has the kernel of each instruction by its name.
var kernels = merged(elementwiseKernels(), shapingKernels(), numericKernels(), controlKernels())

func merged(tables ...map[string]kernel) map[string]kernel {
	all := map[string]kernel{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

func shapingKernels() map[string]kernel {
	return map[string]kernel{
		"bitcast_convert":          free(moving(single(bitcastConvert))),
		"broadcast":                moving(single(broadcast)),
		"broadcast_in_dim":         moving(toResultShape((*call).broadcastInDim)),
		"concatenate":              moving(single(concatenate)),
		"constant":                 free(moving(single(constant))),
		"constant_like":            free(computing(single(constantLike))),
		"dynamic_broadcast_in_dim": moving(toGivenShape((*call).broadcastInDim)),
		"dynamic_gather":           picking(moving(single(dynamicGather))),
		"dynamic_iota":             computing(toGivenShape((*call).iota)),
		"dynamic_pad":              moving(single(dynamicPad)),
		"dynamic_reshape":          free(moving(toGivenShape((*call).reshape))),
		"dynamic_slice":            picking(moving(single(dynamicSlice))),
		"dynamic_update_slice":     costing(moving(single(dynamicUpdateSlice)), updatesBlock),
		"gather":                   picking(moving(single(staticGather))),
		"get_dimension_size":       free(moving(single(getDimensionSize))),
		"iota":                     computing(toResultShape((*call).iota)),
		"pad":                      moving(single(staticPad)),
		"real_dynamic_slice":       picking(moving(single(realDynamicSlice))),
		"reshape":                  free(moving(toResultShape((*call).reshape))),
		"reverse":                  moving(single(reverse)),
		"set_dimension_size":       free(moving(single(setDimensionSize))),
		"slice":                    picking(moving(single(staticSlice))),
		"torch_index_select":       picking(moving(single(torchIndexSelect))),
		"transpose":                moving(single(transpose)),
	}
}

func numericKernels() map[string]kernel {
	asReals := single(func(c *call) *tensor.Tensor { return c.converted(c.operand(0), c.elem(0)) })
	return map[string]kernel{
		"batch_norm_grad":          computing(normalizing(batchNormGrad)),
		"batch_norm_inference":     computing(normalizing(batchNormInference)),
		"batch_norm_training":      computing(normalizing(batchNormTraining)),
		"cholesky":                 computing(single(cholesky)),
		"convolution":              multiplying(computing(single(staticConvolution)), convolutionWork),
		"custom_call":              customCall,
		"dot":                      multiplying(computing(single(dot)), dotWork),
		"dot_general":              multiplying(computing(single(dot)), dotWork),
		"dynamic_conv":             multiplying(computing(single(dynamicConvolution)), convolutionWork),
		"einsum":                   multiplying(computing(single(einsum)), einsumWork),
		"map":                      moving(single(mapElements)),
		"ragged_dot":               multiplying(computing(single(raggedDot)), dotWork),
		"reduce":                   moving(reduce),
		"reduce_window":            moving(reduceWindow),
		"rng":                      computing(single(rng)),
		"rng_bit_generator":        computing(rngBitGenerator),
		"rng_get_and_update_state": computing(single(rngState)),
		"scatter":                  costing(moving(scatter), updatesScattered),
		"select_and_scatter":       moving(single(selectAndScatter)),
		"sort":                     moving(sortInputs),
		"top_k":                    computing(topK),
		"topk":                     computing(topK),
		"triangular_solve":         computing(single(triangularSolve)),
		"unary_einsum":             computing(single(einsum)),
		"uniform_dequantize":       computing(asReals),
		"uniform_quantize":         computing(asReals),

		"xla.rng_get_and_update_state": computing(single(rngState)),
	}
}

func controlKernels() map[string]kernel {
	return map[string]kernel{
		"add_dependency":       onValues(0, passOn),
		"after_all":            onValues(0, makeToken),
		"async_done":           onValues(0, finishAsync),
		"async_start":          having(ir.Call, onValues(1, startAsync)),
		"async_update":         onValues(0, passOn),
		"case":                 having(ir.Chooses, onValues(1, chooseByIndex)),
		"composite":            having(ir.Call, onValues(1, callComputation)),
		"copy":                 costing(onValues(0, passOn), nil),
		"create_token":         onValues(0, makeToken),
		"domain":               onValues(0, passOn),
		"fusion":               fusionKernel(),
		"get_tuple_element":    onValues(0, getTupleElement),
		"if":                   having(ir.Chooses, onValues(2, chooseByPredicate)),
		"optimization_barrier": onValues(0, passOn),
		"scan":                 having(ir.Loop, free(moving(scan))),
		"trace":                onValues(0, passOn),
		"tuple":                onValues(0, makeTuple),
		"while":                having(ir.Loop, onValues(2, loop)),
	}
}

func having(traits ir.Trait, k kernel) kernel {
	k.traits = traits
	return k
}

func costing(k kernel, cost opspec.Coster) kernel {
	k.plainCost = cost
	return k
}

func free(k kernel) kernel { return costing(k, opspec.Free) }

func picking(k kernel) kernel { return costing(k, tensorop.Picks) }

// updatesBlock and updatesScattered are the costs of what a compiler changes in place.
func updatesBlock(_ *ir.Op, inputs, _ []*ir.Type) opspec.Work {
	block := inputs[min(1, len(inputs)):min(2, len(inputs))]
	return opspec.Work{Reads: block, Writes: block}
}

func updatesScattered(_ *ir.Op, inputs, _ []*ir.Type) opspec.Work {
	indexes := len(inputs) / 2
	updates := inputs[min(indexes+1, len(inputs)):]
	return opspec.Work{Reads: slices.Concat(inputs[indexes:], updates), Writes: updates}
}
