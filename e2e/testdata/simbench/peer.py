"""Times the programs of main.go in TensorFlow on one thread, and leaves MobileNetV2 in the folder that it is given.

transformer_1k is a training step on two replicas.
"""

import json
import os
import shutil
import sys
import timeit

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)


def normalized(x):
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


def gradients(weights, x, target):
    with tf.GradientTape() as tape:
        for *attention, wo, up, down in weights:
            h = normalized(x)
            q, k, v = (tf.transpose(tf.reshape(h @ w, [2, 16, 4, 8]), [0, 2, 1, 3]) for w in attention)
            mixed = tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * 8 ** -0.5) @ v
            x += tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), x.shape) @ wo
            x += tf.nn.relu(normalized(x) @ up) @ down
        loss = tf.reduce_mean(tf.square(x - target))
    return tape.gradient(loss, tf.nest.flatten(weights))


shapes = [(32, 32)] * 4 + [(32, 64), (64, 32)]
replicas = [[[tf.Variable(tf.random.normal(s, stddev=0.1)) for s in shapes] for _ in range(4)] for _ in range(2)]


def train(batches):
    totals = [a + b for a, b in zip(*(gradients(w, *batch) for w, batch in zip(replicas, batches)))]
    for weights in replicas:
        for variable, total in zip(tf.nest.flatten(weights), totals):
            variable.assign_sub(0.05 * total)


def fastest(function, *arguments):
    graph = tf.function(function)
    return 1e3 * min(timeit.repeat(lambda: graph(*arguments), number=1, repeat=20))


def mobilenet(images):
    """Returns a network that gives logits. With the batch norms' first statistics, its activations would die away."""
    network = tf.keras.applications.MobileNetV2(weights=None, classifier_activation=None)
    for layer in network.layers:
        if isinstance(layer, tf.keras.layers.BatchNormalization):
            layer.momentum = 0.0
    network(images, training=True)
    return network


def lite(frozen, samples=None):
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    if samples is not None:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
    return converter.convert()


def run_lite(model, image):
    kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def write(name, data):
    with open(os.path.join(sys.argv[1], name), "wb") as file:
        file.write(data)


def export(network, frozen, images):
    image = images[:1]
    int8 = lite(frozen, images)
    compiled = tf.function(lambda x: frozen(x), jit_compile=True)
    write("image", image.numpy().tobytes())
    write("logits", network(image).numpy().tobytes())
    write("int8_logits", run_lite(int8, image).tobytes())
    write("mobilenet.pb", frozen.graph.as_graph_def().SerializeToString())
    write("mobilenet.mlir", compiled.experimental_get_compiler_ir(image)(stage="stablehlo").encode())
    write("mobilenet.tflite", lite(frozen))
    write("int8.tflite", int8)
    saved = os.path.join(sys.argv[1], "mobilenet")
    network.export(saved, input_signature=[tf.TensorSpec(image.shape)], verbose=False)
    shutil.make_archive(saved, "zip", saved)
    shutil.rmtree(saved)


tf.keras.utils.set_random_seed(0)
square = tf.random.normal([512, 512])
batches = [[tf.random.normal([2, 16, 32]) for _ in range(2)] for _ in range(2)]
images = tf.random.normal([4, 224, 224, 3])
network = mobilenet(images)
frozen = convert_variables_to_constants_v2(tf.function(network).get_concrete_function(images[:1]))
export(network, frozen, images)
print(json.dumps({
    "matmul": fastest(tf.matmul, square, square),
    "transformer_1k": fastest(train, batches),
    # TensorFlow folds the batch norms of a frozen graph, so that is the harder one to match.
    "mobilenet": min(fastest(network, images[:1]), fastest(lambda x: frozen(x), images[:1])),
}))
