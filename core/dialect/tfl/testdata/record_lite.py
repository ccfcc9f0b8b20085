"""Records what TensorFlow Lite's reference kernels compute on small int8 models, for the tests of the integer kernels.

    python record_lite.py | gzip -9n > lite.mlir.gz

Each model is a function with the attributes "given" and "want": the stored integers of its argument and its result.
"""

import re

import numpy as np
import tensorflow as tf
from tensorflow.compiler.mlir.lite.python import wrap_converter

rng = np.random.default_rng(0)
SHAPE = [1, 6, 6, 3]


def w(*shape):
    return rng.normal(0, 0.4, shape).astype("f")


MODELS = {
    "conv": lambda x: tf.nn.relu6(tf.nn.conv2d(x, w(3, 3, 3, 4), 2, "SAME") + w(4)),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, w(2, 2, 3, 2), [1] * 4, "VALID", dilations=[2, 2]) + w(6),
    "transposed": lambda x: tf.nn.conv2d_transpose(x, w(2, 2, 2, 3), [1, 12, 12, 2], 2),
    "dense": lambda x: tf.reshape(x, [4, 27]) @ w(27, 5) + w(5),
    "batch_matmul": lambda x: tf.matmul(x, x, transpose_b=True),
    "arithmetic": lambda x: tf.nn.relu((x + w(6, 3)) * x - w(6, 1)),
    "pools": lambda x: tf.nn.avg_pool2d(tf.nn.max_pool2d(x, 2, 1, "SAME"), 2, 2, "VALID"),
    "layout": lambda x: tf.concat([tf.transpose(tf.pad(x, [[0, 0], [1, 0], [0, 1], [0, 0]]), [0, 2, 1, 3])[:, 1:, :6], 3 * x], 3),
    "relu": tf.nn.relu,
    "mean": lambda x: tf.reduce_mean(x, [1, 2]),
    "logistic": tf.sigmoid,
    "softmax": tf.nn.softmax,
}


def dense(array):
    return f'dense<"0x{array.tobytes().hex()}"> : tensor<{"x".join(map(str, array.shape))}xi8>'


for name, model in MODELS.items():
    function = tf.function(model, autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function.get_concrete_function(tf.TensorSpec(SHAPE))], function)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([w(*SHAPE) + 0.2] for _ in range(4))
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    flat = converter.convert()
    interpreter = tf.lite.Interpreter(model_content=flat, experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    given = rng.integers(-128, 128, SHAPE).astype("b")
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], given)
    interpreter.invoke()
    want = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    text = wrap_converter.wrapped_flat_buffer_file_to_mlir(flat, False)
    for tensor in interpreter.get_tensor_details():  # The text leaves out large weights. No two have one shape.
        if (elided := f'dense_resource<__elided__> : tensor<{"x".join(map(str, tensor["shape"]))}xi8>') in text:
            text = text.replace(elided, dense(interpreter.get_tensor(tensor["index"])))
    head, body = re.search(r"func\.func @\w+(.*) attributes .*\n((?s:.*))^}", text, re.M).groups()
    print(f"func.func @{name}{head} attributes {{given = {dense(given)}, want = {dense(want)}}} {{\n{body}")
