// Package passes has the named pipelines. The passes are in the folders below it, by theme, and core/catalog lists both.
package passes

import (
	"strings"

	"github.com/passlens/passlens/core/pass"
)

// named makes a pipeline of a bare list with a pass on each line, in which function passes nest by themselves.
func named(name, summary, passes string) pass.Named {
	return pass.Named{Name: name, Summary: summary, Text: strings.ReplaceAll(strings.TrimSpace(passes), "\n\t", ",")}
}

var ReplicatedBridge = named("tf-replicated-clustering-bridge-v2",
	"Gather the ops of a replicated TPU program into compilable clusters", `
	tf-tpu-validate-inputs
	tf-canonicalize-compile-and-replicate-attributes
	tf-executor-graph-pruning{ops-to-preserve=tf.TPUReplicateMetadata,tf.TPUCompilationResult,tf.TPUReplicatedOutput}
	tf-executor-to-functional-conversion
	tf-guarantee-all-funcs-one-use
	tf-shape-inference
	tf-tpu-partitioned-op-conversion
	tf-tpu-reorder-replicate-partitioned-inputs
	tf-decompose-reduce-dataset
	tf-tpu-cluster-formation
	tf-guarantee-all-funcs-one-use
	tf-tpu-cleanup-cluster-attributes
	tf-device-attribute-to-launch
	func.func(canonicalize)
	tf-device-decompose-resource-ops-in-cluster
	tf-tpu-host-computation-expansion
	tf-tpu-update-embedding-enqueue-op-inputs
	tf-launch-to-device-attribute{legacy-graph-export=true}
	tf-functional-control-flow-to-regions
	inline
	tf-drop-while-shape-invariant-in-device-cluster
	tf-shape-inference
	func.func(canonicalize)
	tf-tpu-cleanup-cluster-attributes
	tf-resource-op-lifting
	func.func(canonicalize)
	func.func(cse)
	tf-merge-control-flow
	tf-mark-ops-for-outside-compilation
	tf-extract-head-tail-outside-compilation
	tf-extract-outside-compilation
	verify-no-outside-compilation-markers
	tf-device-constant-sinking
	tf-resource-device-inference
	tf-hoist-broadcast-read
	tf-xla-broadcast
	tf-device-cluster-outlining
	tf-tpu-resource-read-for-write
	tf-device-mark-input-output-aliases
	tf-tpu-sharding-identification
	tf-tpu-resource-partition
	tf-annotate-parameter-replication
	tf-rewrite-tpu-embedding-ops
	tf-tpu-annotate-dynamic-shape-inputs
	tf-hoist-replicate-invariant-resource-writes
	verify-clustering-pass`)

var LowerToTPURuntime = named("tfrt-lower-cluster-to-runtime-ops-tpu",
	"Turn TPU clusters into compile and execute ops", `
	tf-tpu-rewrite
	symbol-dce
	tf-replicate-invariant-op-hoisting
	tf-tpu-merge-variables-with-execute
	tf-extract-tpu-copy-with-dynamic-shape-op
	tf-tpu-colocate-composite-resource-ops
	tf-tpu-variable-runtime-reformatting`)

var NonReplicatedBridge = named("tf-non-replicated-clustering-bridge",
	"Gather the ops that XLA is to compile for a CPU or GPU into clusters", `
	tf-xla-validate-inputs
	tf-canonicalize-compile-and-replicate-attributes
	tf-executor-graph-pruning
	tf-executor-to-functional-conversion
	tf-guarantee-all-funcs-one-use
	tf-shape-inference
	tf-xla-cluster-formation
	func.func(canonicalize)
	tf-device-decompose-resource-ops-in-cluster
	tf-shape-inference
	func.func(canonicalize)
	inline
	tf-resource-op-lifting
	tf-device-cluster-outlining
	verify-clustering-pass`)

var LowerToXLALaunch = named("tfrt-lower-cluster-to-runtime-ops-non-tpu",
	"Turn CPU and GPU clusters into XlaLaunch ops", `
	tf-xla-rewrite
	func.func(canonicalize)
	func.func(cse)
	symbol-dce`)

var ToExecutor = named("tf-dialect-to-executor-v2",
	"Turn functions back into graphs that TensorFlow's runtime can execute", `
	tf-region-control-flow-to-functional
	tf-functional-to-executor-conversion
	tf-executor-split-into-island-per-op
	tf-replicate-to-island{legacy-graph-export=false}
	tf-replica-id-to-device-ordinal
	tf-parallel-execute-to-islands{legacy-graph-export=false}
	tf-launch-to-device-attribute{legacy-graph-export=false}
	tf-executor-update-control-dependencies
	tf-tpu-device-propagation
	tf-tpu-colocate-splits
	symbol-dce
	tf-executor-graph-pruning
	tf-verify-for-export`)

var FreezeModel = named("tf-freeze-model",
	"Turn a SavedModel or a GraphDef into flat functions with constants", `
	tf-executor-graph-pruning
	tf-executor-to-functional-conversion
	tf-guarantee-all-funcs-one-use
	tf-saved-model-freeze-global-tensors
	tf-shape-inference
	inline
	symbol-dce
	tf-shape-inference
	canonicalize`)

var ToLiteInt8 = named("tf-to-tflite-int8",
	"Turn a model with fake quantization into TensorFlow Lite ops on int8", `
	tf-executor-to-functional-conversion
	tfl-raise-custom-ops{test-raise-tf-targets=tf.FakeQuantWithMinMaxVars}
	tf-shape-inference
	tfl-prepare-tf
	canonicalize
	tf-shape-inference
	tfl-legalize-tf
	tfl-optimize
	canonicalize
	cse
	tfl-prepare-quantize{quantize-signed=true}
	tfl-quantize
	tfl-post-quantize`)

var LinalgToCF = named("linalg-to-cf",
	"Take linalg ops on tensors to buffers, then to loops, and then to branches", `
	linalg-generalize-named-ops
	one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}
	convert-linalg-to-affine-loops
	lower-affine
	convert-scf-to-cf`)
