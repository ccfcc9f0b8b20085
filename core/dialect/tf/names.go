package tf

// The ops that many passes look for.
const (
	ReadVariable   = "tf.ReadVariableOp"
	AssignVariable = "tf.AssignVariableOp"
	Yield          = "tf.Yield"
	IfRegion       = "tf.IfRegion"
	CaseRegion     = "tf.CaseRegion"
	WhileRegion    = "tf.WhileRegion"
)

// The attributes by which the bridge's passes speak to each other.
const (
	// ReplicationAttr names the replicated cluster that an op belongs to; LegacyReplicationAttr is its older spelling.
	ReplicationAttr       = "_replication_info"
	LegacyReplicationAttr = "_tpu_replicate"
	// CompileDeviceAttr says for which kind of device an op is to be compiled.
	CompileDeviceAttr = "_xla_compile_device_type"
	MustCompileAttr   = "_XlaMustCompile"
	// OutsideAttr marks an op of a cluster that runs on the host.
	OutsideAttr = "_xla_outside_compilation"
	// ParallelIDsAttr lists the branches of replicates and parallel_executes that an op came from, as "r0:1,p2:0".
	ParallelIDsAttr = "_parallel_execution_ids"
	// MirroredAttr lists the arguments of a replicate that are variables with the same value on each replica.
	MirroredAttr = "_mirrored_variable_indices"
	// BroadcastMarkerAttr marks the ops that send a value to one replica, for XLA to hand on to the others.
	BroadcastMarkerAttr = "_ici_weight_distribution_mlir_bridge_marker"
)

// GradientAttr names the function that computes the gradient of the one that has it.
const GradientAttr = "tf.gradient"

// The attributes of a function's arguments.
const (
	ArgDeviceAttr         = "tf.device"
	AliasingOutputAttr    = "tf.aliasing_output"
	SameOnAllReplicasAttr = "mhlo.is_same_data_across_replicas"
)
