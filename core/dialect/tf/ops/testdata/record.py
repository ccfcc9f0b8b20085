"""Records what TensorFlow's CPU kernels compute, for the tests of the kernels and of the shape rules.

    python record.py | gzip -9n > recorded.mlir.gz

Each case is one op in generic form, after an "input" or "variable" op for each operand. The attribute "want" holds the
op's results, or a variable's value afterwards.
"""

import inspect

import numpy as np
import tensorflow as tf

rng = np.random.default_rng(0)
ELEMENTS = {"float32": "f32", "float64": "f64", "float16": "f16", "bfloat16": "bf16", "bool": "i1",
            "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64", "uint8": "ui8"}
count = 0


def f(*shape, low=-2, high=2):
    return np.round(rng.uniform(low, high, shape), 2).astype("f")


def positive(*shape):
    return f(*shape, low=0.1, high=0.9)


def n(*shape, low=-9, high=9):
    return rng.integers(low, high, shape).astype("i")


def type_of(t):
    return f"tensor<{''.join(f'{size}x' for size in t.shape)}{ELEMENTS[t.dtype.name]}>"


def dense(t):
    t = tf.convert_to_tensor(t)
    text = str(t.numpy().tolist()).lower() if t.dtype == tf.bool else f'"0x{t.numpy().tobytes().hex()}"'
    return f"dense<{text if t.shape.num_elements() else ''}> : {type_of(t)}"


def attribute(value):
    if isinstance(value, list):
        return f"[{', '.join(map(attribute, value))}]"
    if isinstance(value, str):
        return f'"{value}"'
    return f"{value:e} : f32" if isinstance(value, float) else str(value).lower()


def case(name, *arguments, **attrs):
    """Runs a raw op. A tuple is a variadic operand."""
    global count
    op = getattr(tf.raw_ops, name)
    names = [p for p in inspect.signature(op).parameters if p not in attrs]
    convert = lambda a: a if isinstance(a, tf.Variable) else tf.convert_to_tensor(a)
    groups = [[convert(x) for x in (a if isinstance(a, tuple) else [a])] for a in arguments]
    inputs = [x for group in groups for x in group]
    before = [dense(x) for x in inputs]
    given = [g if isinstance(a, tuple) else getattr(g[0], "handle", g[0]) for a, g in zip(arguments, groups)]
    results = op(**dict(zip(names, given)), **attrs)
    results = [] if results is None else list(results) if isinstance(results, (list, tuple)) else [results]
    if name.startswith("FusedBatchNorm"):
        results = results[:3]  # The others are scratch space.
    for i, (x, value) in enumerate(zip(inputs, before)):
        kind, after = ("variable", f", want = {dense(x)}") if isinstance(x, tf.Variable) else ("input", "")
        print(f'%{count + i} = "test.{kind}"() {{value = {value}{after}}} : () -> {type_of(x)}')
    entries = [f"{k} = {attribute(v)}" for k, v in attrs.items() if not isinstance(v, tf.DType)]
    entries.append(f"want = [{', '.join(map(dense, results))}]")
    operands = ", ".join(f"%{count + i}" for i in range(len(inputs)))
    print(f'"tf.{name}"({operands}) {{{", ".join(entries)}}} : '
          f'({", ".join(map(type_of, inputs))}) -> ({", ".join(map(type_of, results))})')
    count += len(inputs)


def each(names, *arguments, **attrs):
    for name in names.split():
        case(name, *arguments, **attrs)


def elementwise():
    each("""Abs Neg Square Sign Relu Relu6 Round Rint Floor Ceil Exp Expm1 Reciprocal Inv Sin Cos Tan Atan Sinh Cosh Tanh Asinh
         Erf Erfc Sigmoid Softplus Softsign Elu Selu ZerosLike OnesLike Identity L2Loss""", np.float32([-7, -2.5, -0.3, 0.5, 1.5, 6.2]))
    each("Log Log1p Sqrt Rsqrt Asin Acos Atanh Lgamma", positive(5))
    each("IsNan IsInf IsFinite Acosh Log Sqrt", np.float32([np.nan, np.inf, -np.inf, 0, 2]))
    each("Abs Neg Square Sign Relu Invert", n(6))
    case("LeakyRelu", f(5), alpha=0.3)
    case("LeakyReluGrad", f(5), f(5), alpha=0.3)
    shared = "Add AddV2 Sub Mul Div Maximum Minimum Mod FloorMod FloorDiv TruncateDiv SquaredDifference "
    shared += "Less LessEqual Greater GreaterEqual Equal NotEqual"
    each(shared, n(2, 1, 3), np.int32([[4], [-3]]))
    each(shared + " RealDiv Atan2", f(2, 1, 3), f(2, 1))
    each("DivNoNan MulNoNan Xdivy Xlogy Xlog1py Pow", np.float32([0, 1.5, 2, 0]), np.float32([2, 0, 3, 0]))
    each("BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift Pow", n(6), n(6, low=0, high=4))
    each("LogicalAnd LogicalOr", [True, False], [[True], [False]])
    case("LogicalNot", [True, False])
    each("""TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad ReluGrad Relu6Grad EluGrad SeluGrad SoftplusGrad
         SoftsignGrad""", f(8), f(8, low=-0.9, high=8))
    case("AddN", (f(3), f(3), f(3)))
    case("Select", [True, False], f(2, 3), f(2, 3))
    case("SelectV2", [True, False, True], f(2, 1), f(3))
    case("ClipByValue", f(6), -1.0, 0.5)
    for to in (tf.int32, tf.bool, tf.bfloat16, tf.float16, tf.float64):
        case("Cast", f(6) * 3, DstT=to)
    case("Cast", n(6) * 50, DstT=tf.uint8)
    case("Bitcast", f(2), type=tf.int16)
    case("Bitcast", np.int8(n(2, 4)), type=tf.int32)
    for narrow in (tf.bfloat16, tf.float16):
        each("AddV2 Mul MatMul", tf.cast(f(3, 3), narrow), tf.cast(f(3, 3), narrow))
    each("AddV2 Mul", np.int8([100, -100]), np.int8([100, -77]))
    case("FakeQuantWithMinMaxArgs", f(8), min=-1.1, max=1.7, num_bits=4)
    case("FakeQuantWithMinMaxVars", f(8), -1.0, 1.3, narrow_range=True)
    case("FakeQuantWithMinMaxVarsPerChannel", f(3, 2), [-1.0, -0.5], [1.0, 2.0])


def reductions():
    each("Sum Prod Max Min Mean EuclideanNorm", f(2, 3, 4), [0, -1])
    each("Sum Prod Max Min Mean", n(2, 3), 1, keep_dims=True)
    each("All Any", n(3, 2) > 0, [1])
    each("ArgMax ArgMin", f(2, 4, 3), 1)
    each("Cumsum Cumprod", f(2, 4), 1)
    each("Cumsum Cumprod", f(3, 2), 0, exclusive=True, reverse=True)
    each("UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin", f(4, 2), [2, 0, -1, 2], 4)
    each("SegmentSum SegmentMean", f(4, 2), [0, 0, 2, 2])
    each("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", f(4, 2), [3, 0, 1], [0, 0, 2])
    case("TopKV2", n(2, 6, low=0, high=4), 3)
    case("InTopKV2", f(4, 5), [0, 1, 2, 3], 2)


def layouts():
    x = f(2, 3, 4)
    each("Shape Size Rank", x)
    case("Reshape", x, [4, -1])
    case("Squeeze", f(1, 3, 1))
    case("ExpandDims", x, -2)
    case("Transpose", x, [2, 0, 1])
    case("ConcatV2", (x, f(2, 1, 4)), -2)
    case("Pack", (f(2, 3), f(2, 3)), axis=-1)
    case("Unpack", x, num=3, axis=1)
    case("Split", 2, x, num_split=2)
    case("SplitV", x, [1, -1], 2, num_split=2)
    case("Slice", x, [1, 0, 1], [1, -1, 2])
    case("StridedSlice", x, [0, -1, 3], [2, 0, 0], [1, 1, -2], shrink_axis_mask=2, end_mask=4)
    case("StridedSlice", x, [0, 0, 1], [0, 0, 3], [1, 1, 1], ellipsis_mask=1, new_axis_mask=2)
    case("StridedSliceGrad", [4, 3], [1], [4], [2], f(2, 3))
    case("TensorStridedSliceUpdate", f(4, 3), [1], [4], [2], f(2, 3))
    case("Tile", f(2, 3), [2, 2])
    case("Pad", f(2, 3), [[1, 0], [2, 1]])
    case("PadV2", f(2, 3), [[1, 0], [2, 1]], 7.0)
    for mode in ("REFLECT", "SYMMETRIC"):
        case("MirrorPad", f(2, 3), [[1, 0], [2, 1]], mode=mode)
        case("MirrorPadGrad", f(3, 6), [[1, 0], [2, 1]], mode=mode)
    case("ReverseV2", x, [0, 2])
    case("ReverseSequence", x, [3, 2], seq_dim=2, batch_dim=0)
    case("Roll", x, [-1, 5], [1, 2])
    case("MatrixBandPart", x, 1, 0)
    case("MatrixDiagV3", f(2, 3), 0, -1, -1, 0.5)
    case("MatrixDiagPartV3", x, 0, 0.0)
    case("MatrixSetDiagV3", x, f(2, 3), 0)
    case("Fill", [2, 3], 1.5)
    case("BroadcastTo", f(3, 1), [2, 3, 2])
    case("Range", 9, 0, -4)
    case("LinSpace", 1.0, 2.0, 5)
    each("BroadcastArgs BroadcastGradientArgs", [2, 1, 3], [4, 1])
    case("ConcatOffset", 1, ([2, 3], [2, 5]))
    case("InvertPermutation", [2, 0, 1])
    case("GatherV2", x, [[2, 0]], 1)
    case("GatherV2", x, [[2, 0], [3, 3]], 2, batch_dims=1)
    case("GatherNd", x, [[1, 2], [0, 0]])
    case("ScatterNd", [[1], [1], [3]], f(3, 2), [4, 2])
    each("TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin", f(3, 2), [[2], [0]], f(2, 2))
    case("DynamicStitch", ([0, 2], [1]), (f(2, 2), f(1, 2)))
    case("DynamicPartition", f(4, 2), [1, 0, 1, 1], num_partitions=3)
    case("OneHot", [[1, -1], [0, 2]], 3, 2.0, -1.0, axis=1)
    case("Where", n(2, 3) > 0)
    case("ListDiff", [3, 1, 3, 2, 1], [1, 5])
    case("Unique", [3, 1, 3, 2, 1])


def networks():
    case("MatMul", f(7, 300), f(300, 5))
    case("MatMul", f(4, 100), f(5, 4), transpose_a=True, transpose_b=True)
    case("MatMul", n(2, 3), n(3, 4))
    case("BatchMatMulV2", f(2, 1, 3, 4), f(3, 2, 4), adj_y=True)
    for equation, shapes in (("bqhd,bkhd->bhqk", [(2, 3, 2, 4), (2, 5, 2, 4)]), ("...i,ij->...j", [(2, 3, 4), (4, 2)]), ("ijk->ki", [(2, 3, 4)])):
        case("Einsum", tuple(f(*shape) for shape in shapes), equation=equation)
    x, filters = f(2, 6, 5, 2), f(3, 2, 2, 3)
    for padding in ("SAME", "VALID"):
        window = dict(strides=[1, 2, 2, 1], padding=padding)
        for conv in ("Conv2D", "DepthwiseConv2dNative"):
            g = f(*getattr(tf.raw_ops, conv)(input=x, filter=filters, **window).shape)
            case(conv, x, filters, **window)
            case(conv + "BackpropInput", list(x.shape), filters, g, **window)
            case(conv + "BackpropFilter", x, list(filters.shape), g, **window)
        window["ksize"] = [1, 3, 2, 1]
        y = tf.raw_ops.MaxPool(input=x, **window)
        each("MaxPool AvgPool", x, **window)
        case("MaxPoolGrad", x, y, f(*y.shape), **window)
        case("AvgPoolGrad", list(x.shape), f(*y.shape), **window)
    case("Conv2D", x, filters, strides=[1] * 4, padding="SAME", dilations=[1, 2, 2, 1])
    case("Conv2D", x, f(2, 2, 1, 4), strides=[1] * 4, padding="EXPLICIT", explicit_paddings=[0, 0, 1, 0, 0, 2, 0, 0])
    case("Conv3D", f(1, 3, 4, 3, 2), f(2, 2, 2, 2, 2), strides=[1, 1, 2, 1, 1], padding="SAME")
    each("MaxPool3D AvgPool3D", f(1, 3, 4, 3, 2), ksize=[1, 2, 2, 2, 1], strides=[1, 1, 2, 1, 1], padding="VALID")
    for layout, channels in (("NHWC", 2), ("NCHW", 6)):
        case("BiasAdd", x, f(channels), data_format=layout)
        case("BiasAddGrad", x, data_format=layout)
    for training in (True, False):
        mean, variance = (x.mean((0, 1, 2)), x.var((0, 1, 2))) if training else (f(2), positive(2))
        case("FusedBatchNormV3", x, f(2), f(2), f(2), positive(2), is_training=training, exponential_avg_factor=0.25, epsilon=0.01)
        case("FusedBatchNormGradV3", f(*x.shape), x, f(2), mean, variance, 0.0, is_training=training, epsilon=0.01)
    each("Softmax LogSoftmax", f(2, 4) * 30)
    case("SoftmaxCrossEntropyWithLogits", f(2, 3), [[0.2, 0.8, 0.0], [0.0, 0.0, 1.0]])
    case("SparseSoftmaxCrossEntropyWithLogits", f(2, 3), [2, 0])
    case("LRN", f(1, 2, 1, 6), depth_radius=2, alpha=0.5)
    for mode in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
        each("ResizeBilinear ResizeNearestNeighbor", f(2, 3, 4, 2), [5, 3], **mode)
        case("ResizeBilinearGrad", f(1, 5, 3, 2), f(1, 3, 4, 2), **mode)
        case("ResizeNearestNeighborGrad", f(1, 5, 3, 2), [3, 4], **mode)
    each("SpaceToDepth DepthToSpace", f(1, 2, 4, 8), block_size=2)
    each("SpaceToBatchND BatchToSpaceND", f(6, 3, 4, 2), [2, 3], [[1, 0], [1, 1]])


def variables():
    def fresh(number):
        return [tf.Variable(positive(3, 2) + 2 * i) for i in range(number)]

    each("AssignVariableOp AssignAddVariableOp AssignSubVariableOp", *fresh(1), f(3, 2))
    case("ResourceGather", *fresh(1), [2, 0], dtype=tf.float32)
    for how in "Update Add Sub Mul Div Max Min".split():
        case("ResourceScatter" + how, *fresh(1), [2, 0], f(2, 2))
    case("ResourceScatterNdAdd", *fresh(1), [[2, 1], [2, 1]], f(2))
    # In each list of operands, g stands for the gradient.
    g = None
    for name, slots, operands in (
            ("GradientDescent", 1, [0.1, g]), ("Momentum", 2, [0.1, g, 0.9]), ("KerasMomentum", 2, [0.1, g, 0.9]),
            ("Adam", 3, [0.8, 0.9, 0.1, 0.9, 0.99, 0.01, g]), ("AdamWithAmsgrad", 4, [0.8, 0.9, 0.1, 0.9, 0.99, 0.01, g]),
            ("AdaMax", 3, [0.8, 0.1, 0.9, 0.99, 0.01, g]), ("Adagrad", 2, [0.1, g]), ("AdagradV2", 2, [0.1, 0.01, g]),
            ("Adadelta", 3, [0.1, 0.9, 0.01, g]), ("RMSProp", 3, [0.1, 0.9, 0.5, 0.01, g]),
            ("CenteredRMSProp", 4, [0.1, 0.9, 0.5, 9.0, g]), ("ProximalAdagrad", 2, [0.1, 0.2, 0.3, g]),
            ("Ftrl", 3, [g, 0.1, 0.2, 0.3, -0.5]), ("FtrlV2", 3, [g, 0.1, 0.2, 0.3, 0.4, -0.5])):
        at = operands.index(g)
        for attrs in [{}] + [{"use_nesterov": True}] * (name in ("Momentum", "KerasMomentum", "Adam")):
            case("ResourceApply" + name, *fresh(slots), *operands[:at], f(3, 2), *operands[at + 1:], **attrs)
        if hasattr(tf.raw_ops, "ResourceSparseApply" + name):
            case("ResourceSparseApply" + name, *fresh(slots), *operands[:at], f(2, 2), [2, 0], *operands[at + 1:])


def grids():
    case("QuantizeAndDequantizeV4", f(7), -1.0, 3.0, num_bits=4)
    case("QuantizeAndDequantizeV4", f(7), -1.0, 0.5, range_given=True, narrow_range=True, num_bits=3)
    case("QuantizeAndDequantizeV2", f(7), 0.0, 1.5, range_given=True, signed_input=False, round_mode="HALF_UP")


for group in (elementwise, reductions, layouts, networks, variables, grids):
    group()
