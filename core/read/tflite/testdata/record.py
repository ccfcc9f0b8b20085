"""Writes the small models beside it, and for each a NAME.json with TensorFlow's answers.

    python record.py

An answer has the ops that TensorFlow's importer makes, arguments, and the results of TensorFlow Lite's reference
kernels. Those of the Flex model are TensorFlow's.
"""

import json
import re
import tempfile
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.compiler.mlir.lite.python import wrap_converter
from tensorflow.lite.python import schema_py_generated as schema

rng = np.random.default_rng(0)
Optimize, OpsSet = tf.lite.Optimize, tf.lite.OpsSet


def w(*shape):
    return np.round(rng.normal(0, 0.5, shape), 2).astype("f")


def convert(f, x, module=None, quantize=None, **settings):
    module = module or tf.Module()
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, tf.function(f).get_concrete_function(tf.TensorSpec(x.shape, x.dtype, "x")))
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.exclude_conversion_metadata = True
        converter.target_spec.supported_ops = [OpsSet.TFLITE_BUILTINS, OpsSet.SELECT_TF_OPS]
        if quantize:
            converter.optimizations = [Optimize.EXPERIMENTAL_SPARSITY if quantize == "sparse" else Optimize.DEFAULT]
        if quantize == "int8":
            converter.representative_dataset = lambda: [[x]]
        vars(converter).update(settings)
        return converter.convert()


def interpret(flat, x):
    resolvers = tf.lite.experimental.OpResolverType
    try:
        interpreter = tf.lite.Interpreter(model_content=flat, experimental_op_resolver_type=resolvers.BUILTIN_REF)
        interpreter.allocate_tensors()
    except (ValueError, RuntimeError):  # some ops have no reference kernel
        interpreter = tf.lite.Interpreter(
            model_content=flat, experimental_op_resolver_type=resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
        interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def numbers(array):
    return np.round(np.asarray(array, "d"), 6).tolist()


def record(name, flat, x, results=None, tolerance=1e-4):
    text = wrap_converter.wrapped_flat_buffer_file_to_mlir(flat, False)
    answer = {
        "ops": re.findall(r'^ *(?:%.*? = )?"?((?:tfl?|stablehlo|vhlo)\.\w+)', text, re.M),
        "arguments": [numbers(x)],
        "results": [numbers(np.ravel(result)) for result in results or interpret(flat, x)],
        "tolerance": tolerance,
    }
    Path(__file__).with_name(name + ".tflite").write_bytes(flat)
    Path(__file__).with_name(name + ".json").write_text(json.dumps(answer) + "\n")


def network(x):
    with tf.name_scope("features"):
        x = tf.nn.relu6(tf.nn.conv2d(x, FILTER, 1, "SAME") + BIAS)
        x = tf.nn.max_pool2d(x, 2, 2, "VALID")
    with tf.name_scope("head"):
        return tf.reshape(x, [1, 12]) @ DENSE


FILTER, BIAS, DENSE, image = w(2, 2, 2, 3), w(3), w(12, 3), w(1, 4, 4, 2)
record("small", convert(network, image), image)
record("int8", convert(network, image, quantize="int8"), image)
record("behind", convert(network, image, _experimental_use_buffer_offset=True), image)

wide, row = w(32, 32), w(2, 32)
flat = convert(lambda x: x @ wide, row, quantize="dynamic",
               _experimental_disable_per_channel_quantization_for_dense_layers=True)
record("dynamic_range", flat, row)
blocks = wide[:, :8] * np.repeat(w(8, 8) > 0.5, 4, 0)
record("sparse", convert(lambda x: x @ blocks, row, quantize="sparse"), row)

state, vector = tf.Module(), w(4)
state.total = tf.Variable(w(4))
entries = tf.lookup.KeyValueTensorInitializer(["a", "bc"], tf.constant([2, 3], tf.int64))
state.table = tf.lookup.StaticHashTable(entries, 1)


def stateful(x):
    turns = state.table.lookup(tf.gather(["bc", "a", "none"], tf.cast(x > 0, tf.int32) * 2))
    for _ in tf.range(tf.cast(tf.reduce_sum(turns), tf.int32)):
        x = tf.tanh(x + 1) if x[0] < 0.9 else x / 2
    return state.total.assign_add(x)


record("stateful", convert(stateful, vector, state), vector)


def flex(x):
    return tf.math.cumprod(tf.math.erf(x), reverse=True)


record("flex", convert(flex, vector), vector, [flex(vector)])

# With a cell that stays below 1, the integer kernel of TensorFlow Lite gives nonsense.
INPUT, RECURRENT, GATES = w(3, 8), w(2, 8), w(8) + 1.5


@tf.function(experimental_attributes={"api_implements": "lstm_0", "time_major": False, "go_backwards": False})
def keras_lstm(x, h, c, kernel, recurrent, bias):
    """The converter takes a function with these attributes for a Keras 2 LSTM, whatever its body does."""
    gates = tf.tanh(x @ kernel + (h @ recurrent + bias)[:, None])[..., :2]
    return gates[:, -1], gates, gates[:, -1], c + 1, tf.constant(1.0)


def lstm(x):
    return keras_lstm(x, tf.zeros([2, 2]), tf.zeros([2, 2]), *map(tf.constant, (INPUT, RECURRENT, GATES)))[1]


sequence = 2 * w(2, 3, 3)
record("lstm", convert(lstm, sequence), sequence)
record("lstm_int8", convert(lstm, sequence, quantize="int8"), sequence, tolerance=0.01)

SOLID = w(2, 1, 2, 1, 2)


def others(x):
    corners = tf.reshape(x, [8, 4])
    volume = tf.nn.conv3d(x[..., None], SOLID, [1, 1, 2, 1, 1], "SAME")
    picked, scores, _ = tf.raw_ops.NonMaxSuppressionV5(
        boxes=corners, scores=tf.abs(corners[:, 0]), max_output_size=7, iou_threshold=0.3, score_threshold=0.1,
        soft_nms_sigma=0.5, pad_to_max_output_size=True)
    return [
        tf.nn.conv3d_transpose(volume, SOLID, [1, 4, 4, 2, 1], [1, 1, 2, 1, 1], "SAME"),
        tf.math.imag(tf.signal.rfft2d(x[0], [2, 4])), tf.raw_ops.Bucketize(input=x, boundaries=[-0.2, 0.3]),
        picked, scores,
    ]


record("others", convert(others, image), image)


def stablehlo():
    """The converter writes these only for JAX, so the model is put together here."""
    def subgraph(name, shapes, operators, inputs, outputs, buffers={}):
        tensors = [schema.TensorT(shape, name=f"{name}/{i}", hasRank=True, buffer=buffers.get(i, 0))
                   for i, shape in enumerate(shapes)]
        return schema.SubGraphT(tensors, inputs, outputs, operators, name)

    def operator(code, inputs, output, options=None):
        number = getattr(schema.BuiltinOperator, code)
        model.operatorCodes.append(schema.OperatorCodeT(min(number, 127), builtinCode=number))
        kind = getattr(schema.BuiltinOptions2, type(options).__name__[:-1]) if options else 0
        return schema.OperatorT(len(model.operatorCodes) - 1, inputs, [output],
                                builtinOptions2Type=kind, builtinOptions2=options)

    model = schema.ModelT(3, [], buffers=[schema.BufferT(), schema.BufferT([0] * 4)])
    window = schema.StablehloReduceWindowOptionsT([2], [2], [1], [1], [1, 0], 1)
    main = [
        operator("STABLEHLO_PAD", [0, 1], 2, schema.StablehloPadOptionsT([1], [0], [1])),
        operator("STABLEHLO_REDUCE_WINDOW", [2, 1], 3, window),
    ]
    model.subgraphs = [
        subgraph("main", [[4], [], [8], [4]], main, [0], [3], {1: 1}),
        subgraph("sum", [[], [], []], [operator("STABLEHLO_ADD", [0, 1], 2)], [0, 1], [2]),
    ]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


record("stablehlo", stablehlo(), vector)
