package tpu

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of compile metadata, and of each of its arguments.
const (
	MetadataArgs        = 1
	MetadataResults     = 2
	MetadataReplicas    = 3
	MetadataCores       = 4
	MetadataAssignment  = 8
	MetadataStepMarker  = 12
	MetadataUseSPMD     = 15
	MetadataFingerprint = 17
	MetadataOptions     = 21

	ArgType               = 1
	ArgShape              = 2
	ArgKind               = 3
	ArgSharding           = 4
	ArgSameOnAllReplicas  = 5
	ArgMayBeSharded       = 6
	ArgShardedLikeResult  = 8
	ArgUnrestrictedLayout = 9
	ArgBoundedDynamic     = 12

	ResultSharding = 1
)

// schema names the fields of one kind of message.
type schema map[protowire.Number]fieldSchema

type fieldSchema struct {
	name string
	// values names the values of an enum or a flag; message describes a nested message.
	values           []string
	message          schema
	repeated, isText bool
}

func (f fieldSchema) format(value int64) string {
	switch {
	case value >= 0 && value < int64(len(f.values)) && f.values[value] != "":
		return f.values[value]
	case strings.HasSuffix(f.name, "fingerprint"):
		return strconv.FormatUint(uint64(value), 10)
	}
	return strconv.FormatInt(value, 10)
}

func number(name string) fieldSchema  { return fieldSchema{name: name} }
func numbers(name string) fieldSchema { return fieldSchema{name: name, repeated: true} }
func flag(name string) fieldSchema    { return enum(name, "false true") }
func enum(name, values string) fieldSchema {
	return fieldSchema{name: name, values: strings.Split(values, " ")}
}
func nested(name string, message schema) fieldSchema {
	return fieldSchema{name: name, message: message}
}
func list(f fieldSchema) fieldSchema {
	f.repeated = true
	return f
}

const shardingKinds = "REPLICATED MAXIMAL TUPLE OTHER MANUAL UNKNOWN UNREDUCED"

var (
	stepMarkers = enum("step_marker_location",
		"STEP_MARK_AT_ENTRY STEP_MARK_AT_TOP_LEVEL_WHILE_LOOP STEP_MARK_NONE STEP_MARK_AT_SECOND_LEVEL_WHILE_LOOP")
	dataTypes = enum("dtype", "DT_INVALID DT_FLOAT DT_DOUBLE DT_INT32 DT_UINT8 DT_INT16 DT_INT8 DT_STRING DT_COMPLEX64 DT_INT64 DT_BOOL "+
		"DT_QINT8 DT_QUINT8 DT_QINT32 DT_BFLOAT16 DT_QINT16 DT_QUINT16 DT_UINT16 DT_COMPLEX128 DT_HALF DT_RESOURCE DT_VARIANT DT_UINT32 DT_UINT64 "+
		"DT_FLOAT8_E5M2 DT_FLOAT8_E4M3FN DT_FLOAT8_E4M3FNUZ DT_FLOAT8_E4M3B11FNUZ DT_FLOAT8_E5M2FNUZ DT_INT4 DT_UINT4")
	// dataTypeTexts has MLIR's spelling of each of dataTypes.
	dataTypeTexts = strings.Fields("- f32 f64 i32 ui8 i16 i8 !tf_type.string complex<f32> i64 i1 !tf_type.qint8 !tf_type.quint8 !tf_type.qint32 " +
		"bf16 !tf_type.qint16 !tf_type.quint16 ui16 complex<f64> f16 !tf_type.resource !tf_type.variant ui32 ui64 " +
		"f8E5M2 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2FNUZ i4 ui4")

	topologySchema = schema{1: numbers("mesh_shape"), 2: number("num_tasks"), 3: number("num_tpu_devices_per_task"), 4: numbers("device_coordinates")}
	tileSchema     = schema{
		2: enum("element_type", "PRIMITIVE_TYPE_INVALID PRED S8 S16 S32 S64 U8 U16 U32 U64 F16 F32 F64 TUPLE OPAQUE_TYPE C64 BF16 TOKEN C128"),
		3: numbers("dimensions"), 5: nested("layout", schema{1: numbers("minor_to_major")}), 6: list(flag("is_dynamic_dimension")),
	}
	shardingSchema = newShardingSchema()
	argSchema      = schema{
		ArgType:  dataTypes,
		ArgShape: nested("shape", schema{2: list(nested("dim", schema{1: number("size")})), 3: flag("unknown_rank")}),
		ArgKind:  enum("kind", "INVALID PARAMETER VARIABLE GUARANTEED_CONSTANT"), ArgSharding: nested("sharding", shardingSchema),
		ArgSameOnAllReplicas: flag("is_same_data_across_replicas"), ArgMayBeSharded: enum("enable_xla_sharding", "DISALLOWED TENTATIVE ALLOWED"),
		7: flag("fast_mem"), ArgShardedLikeResult: number("retval_index_for_sharding"), ArgUnrestrictedLayout: flag("unrestricted_layout"),
		10: {name: "name", isText: true}, 11: flag("requires_xla_broadcast"), ArgBoundedDynamic: list(flag("is_bounded_dynamic_dim")),
	}
	metadataSchema = schema{
		MetadataArgs:     list(nested("args", argSchema)),
		MetadataResults:  list(nested("retvals", schema{ResultSharding: nested("sharding", shardingSchema)})),
		MetadataReplicas: number("num_replicas"), MetadataCores: number("num_cores_per_replica"),
		MetadataAssignment: nested("device_assignment", schema{1: number("replica_count"), 2: number("computation_count"),
			3: list(nested("computation_devices", schema{1: numbers("replica_device_ids")}))}),
		MetadataStepMarker: stepMarkers, MetadataUseSPMD: flag("use_spmd_for_xla_partitioning"), MetadataFingerprint: number("mlir_fingerprint"),
		MetadataOptions: nested("compile_options", schema{1: enum("matrix_unit_operand_precision", "DEFAULT BFLOAT16 FLOAT32 TENSOR_FLOAT32")}),
	}
)

// newShardingSchema is a function because a sharding may hold shardings.
func newShardingSchema() schema {
	s := schema{
		1:  enum("type", shardingKinds),
		2:  nested("tile_shape", tileSchema),
		3:  numbers("tile_assignment_dimensions"),
		4:  numbers("tile_assignment_devices"),
		6:  flag("replicate_on_last_tile_dim"),
		8:  list(enum("last_tile_dims", shardingKinds)),
		9:  numbers("iota_reshape_dims"),
		10: numbers("iota_transpose_perm"),
	}
	s[5] = list(nested("tuple_shardings", s))
	return s
}

// StepMarker returns the number of a step_marker_location, or -1.
func StepMarker(name string) int64 {
	if name == "" {
		return 0
	}
	return int64(slices.Index(stepMarkers.values, name))
}

// DataType returns TensorFlow's number for an element type in MLIR's spelling, or -1.
func DataType(text string) int64 { return int64(slices.Index(dataTypeTexts, text)) }
