"""Times the programs of main.go in TensorFlow on one thread. transformer_1k is a training step on two replicas."""

import json
import timeit

import tensorflow as tf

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
    return 1e3 * min(timeit.repeat(lambda: graph(*arguments), number=1, repeat=10))


square = tf.random.normal([512, 512])
batches = [[tf.random.normal([2, 16, 32]) for _ in range(2)] for _ in range(2)]
print(json.dumps({"matmul": fastest(tf.matmul, square, square), "transformer_1k": fastest(train, batches)}))
