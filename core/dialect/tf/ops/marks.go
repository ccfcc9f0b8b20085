package ops

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

var marks = map[ir.Trait][]string{
	ir.Contraction: strings.Fields(`
		tf.BatchMatMul tf.BatchMatMulV2 tf.BatchMatMulV3 tf.Conv2D tf.Conv2DBackpropFilter
		tf.Conv2DBackpropFilterV2 tf.Conv2DBackpropInput tf.Conv2DBackpropInputV2 tf.Conv3D
		tf.Conv3DBackpropFilter tf.Conv3DBackpropFilterV2 tf.Conv3DBackpropInput tf.Conv3DBackpropInputV2
		tf.DepthwiseConv2dNative tf.DepthwiseConv2dNativeBackpropFilter tf.DepthwiseConv2dNativeBackpropInput
		tf.Einsum tf.MatMul tf.SparseMatMul tf.SparseTensorDenseMatMul tf.TridiagonalMatMul tf.XlaConv
		tf.XlaConvV2 tf.XlaDot tf.XlaDotV2 tf.XlaEinsum tf._FusedConv2D tf._FusedMatMul`),
	ir.Distributed: strings.Fields(`
		tf.AllToAll tf.CollectiveAllToAllV2 tf.CollectiveAssignGroupV2 tf.CollectiveBcastRecv
		tf.CollectiveBcastSend tf.CollectiveGather tf.CollectiveGatherV2 tf.CollectivePermute tf.CollectiveReduce
		tf.CollectiveReduceScatterV2 tf.CollectiveReduceV2 tf.ConfigureDistributedTPU tf.CrossReplicaSum
		tf.NcclAllReduce tf.ShutdownDistributedTPU tf.TPUAnnotateTensorsWithDynamicShape tf.TPUCompilationResult
		tf.TPUCompileMlirAndExecute tf.TPUCompileSucceededAssert tf.TPUCopyWithDynamicShape tf.TPUCopyWithLayout
		tf.TPUExecute tf.TPUExecuteAndUpdateVariables tf.TPUGetLayoutOp tf.TPUOrdinalSelector
		tf.TPUPartitionedCall tf.TPUPartitionedInput tf.TPUPartitionedInputV2 tf.TPUPartitionedOutput
		tf.TPUPartitionedOutputV2 tf.TPUReplicateMetadata tf.TPUReplicatedInput tf.TPUReplicatedOutput
		tf.XlaAllReduce tf.XlaHostCompute tf.XlaLaunch tf.XlaLaunchV2 tf.XlaRecv tf.XlaRecvFromHost
		tf.XlaReduceScatter tf.XlaReplicaId tf.XlaSend tf.XlaSendToHost tf.XlaSharding tf.XlaSpmdFullToShardShape
		tf.XlaSpmdShardToFullShape tf._TPUCompileMlir tf._TPUDeviceOrdinalPlaceholder tf._XlaCompile
		tf._XlaCompileMlirPlaceholderProgramKey tf._XlaHostComputeMlir tf._XlaRecvAtHost tf._XlaRecvAtHostV2
		tf._XlaRun tf._XlaSendFromHost tf._XlaSendFromHostV2`),
}
