package catalog

import (
	"github.com/passlens/passlens/core/calibrate"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes"
	"github.com/passlens/passlens/core/passes/cluster"
	"github.com/passlens/passlens/core/passes/controlflow"
	"github.com/passlens/passlens/core/passes/fusion"
	"github.com/passlens/passlens/core/passes/generic"
	"github.com/passlens/passlens/core/passes/graph"
	"github.com/passlens/passlens/core/passes/outside"
	"github.com/passlens/passlens/core/passes/placement"
	"github.com/passlens/passlens/core/passes/replicate"
	"github.com/passlens/passlens/core/passes/resource"
	"github.com/passlens/passlens/core/passes/shape"
	"github.com/passlens/passlens/core/passes/tpu"
)

// Passes returns every pass.
func Passes() []pass.Pass {
	return append(onDemand(),

		cluster.CanonicalizeCompileAndReplicateAttributes,
		cluster.ConvertToLegacyCompileAndReplicateAttributes,
		cluster.TPUCleanupClusterAttributes,
		cluster.ClusterFormation,
		cluster.GroupByDialect,
		cluster.TPUClusterFormation,
		cluster.ConstantSinking,
		cluster.ClusterOutlining,
		cluster.TestClusteringPolicy,
		cluster.VerifyClusteringPass,
		cluster.VerifyNoOutsideCompilationMarkers,
		cluster.XLAValidateInputs,
		cluster.XLAClusterFormation,
		cluster.XLARewrite,

		controlflow.DropWhileShapeInvariantInDeviceCluster,
		controlflow.DecomposeReduceDataset,
		controlflow.MergeControlFlow,
		controlflow.GuaranteeAllFuncsOneUse,
		controlflow.RegionControlFlowToFunctional,
		controlflow.FunctionalControlFlowToRegions,

		fusion.GPUOpFusion,
		fusion.FusedKernelMatcher,

		generic.Canonicalize,
		generic.CSE,
		generic.Inline,
		generic.LoopInvariantCodeMotion,
		generic.Mem2Reg,
		generic.SCCP,
		generic.SymbolDCE,

		graph.ReplicateToIsland,
		graph.ParallelExecuteToIslands,
		graph.LaunchToDeviceAttribute,
		graph.IslandCoarsening,
		graph.UpdateControlDependencies,
		graph.VerifyForExport,
		graph.ToFunctionalConversion,
		graph.FunctionalToExecutorConversion,
		graph.GraphPruning,
		graph.SplitIntoIslandPerOp,

		outside.TPUHostComputationExpansion,
		outside.ExtractHeadTailOutsideCompilation,
		outside.ExtractOutsideCompilation,
		outside.MarkOpsForOutsideCompilation,

		placement.DeviceAttributeToLaunch,
		placement.SimpleDeviceAssignment,
		placement.TPUDevicePropagation,
		placement.TPUColocateSplits,
		placement.TensorDeviceCopy,
		placement.ResourceDeviceInference,
		placement.TPUColocateCompositeResourceOps,

		calibrate.Pass,

		replicate.InvariantOpHoisting,
		replicate.HoistBroadcastRead,
		replicate.HoistReplicateInvariantResourceWrites,
		replicate.ReplicaIDToDeviceOrdinal,
		replicate.AnnotateParameterReplication,
		replicate.XLABroadcast,

		resource.TPUResourceReadForWrite,
		resource.MarkInputOutputAliases,
		resource.TPUParallelExecuteSinkResourceWrite,
		resource.DecomposeResourceOpsInCluster,
		resource.OpLifting,
		resource.FreezeGlobalTensors,
		resource.ReadonlyReferencesToResources,

		shape.Inference,

		tpu.AnnotateDynamicShapeInputs,
		tpu.ExtractTPUCopyWithDynamicShapeOp,
		tpu.UpdateEmbeddingEnqueueOpInputs,
		tpu.RewriteTPUEmbeddingOps,
		tpu.DynamicLayoutPass,
		tpu.InfeedOpsXLAAdjustLayout,
		tpu.PartitionedOpConversion,
		tpu.ReorderReplicatePartitionedInputs,
		tpu.ResourcePartition,
		tpu.VariableRuntimeReformatting,
		tpu.Rewrite,
		tpu.ShardingIdentification,
		tpu.ValidateInputs,
		tpu.MergeVariablesWithExecute,
	)
}

// Pipelines returns every named pipeline.
func Pipelines() []pass.Named {
	return []pass.Named{
		passes.ReplicatedBridge,
		passes.LowerToTPURuntime,
		passes.NonReplicatedBridge,
		passes.LowerToXLALaunch,
		passes.ToExecutor,
		passes.FreezeModel,
		passes.ToLiteInt8,
		passes.LinalgToCF,
	}
}
