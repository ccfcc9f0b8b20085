"""The models of against_tensorflow.py. One of GRAPHS returns a GraphDef and arguments; one of SAVED writes a folder."""

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework import convert_to_constants

layers, v1 = keras.layers, tf.compat.v1
random = np.random.default_rng(0)


def floats(*shape):
    return random.normal(0, 0.5, shape).astype("f")


def network(build, x):
    """A Keras model in which no weight is left at zero or one."""
    inputs = keras.Input(x.shape[1:], dtype=x.dtype.name, name="x")
    model = keras.Model(inputs, build(inputs))
    for w in model.weights:
        value = floats(*w.shape) * min(1, 3 / np.prod(w.shape[:-1]) ** 0.5)
        w.assign(abs(value) + 0.5 if "variance" in w.name else value)
    return model


def stack(*steps):
    def build(x):
        for step in steps:
            x = step()(x)
        return x
    return build


def transformer(x):
    x = layers.Embedding(20, 8)(x)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    return layers.Dense(3)(layers.GlobalAveragePooling1D()(layers.Dense(8, "gelu")(layers.Dropout(0.1)(x))))


def unet(x):
    down = layers.SeparableConv2D(4, 3, 2, "same", activation="swish")(x)
    up = [layers.Conv2DTranspose(3, 3, 2, "same")(down), layers.UpSampling2D()(down),
          layers.UpSampling2D(interpolation="bilinear")(down), layers.Conv2D(2, 3, padding="same", dilation_rate=2)(x)]
    return layers.Cropping2D(1)(layers.GroupNormalization(1)(layers.PReLU()(layers.Concatenate()(up))))


def activations(x):
    names = "elu selu softplus softsign hard_sigmoid hard_silu mish exponential log_softmax relu6 celu leaky_relu"
    results = [layers.Activation(name)(x) for name in names.split()]
    return layers.Concatenate()(results + [layers.UnitNormalization()(x)])


TOKENS, SEQUENCE, IMAGE = random.integers(0, 20, (2, 5)).astype("i"), floats(2, 8, 3), floats(2, 8, 8, 4)
NETWORKS = {
    "gru": (stack(lambda: layers.Embedding(20, 4, mask_zero=True), lambda: layers.GRU(5)), TOKENS),
    "lstm": (stack(lambda: layers.Bidirectional(layers.LSTM(4, return_sequences=True)), lambda: layers.SimpleRNN(3)),
             SEQUENCE),
    "transformer": (transformer, TOKENS),
    "conv1d": (stack(lambda: layers.Conv1D(4, 3, padding="causal", dilation_rate=2), layers.MaxPooling1D,
                     lambda: layers.Conv1DTranspose(2, 3, 2), layers.UpSampling1D, lambda: layers.AveragePooling1D(2),
                     layers.GlobalMaxPooling1D), SEQUENCE),
    "unet": (unet, IMAGE),
    "grouped": (stack(lambda: layers.Conv2D(4, 3, groups=2), layers.BatchNormalization, layers.Flatten), IMAGE),
    "conv3d": (stack(lambda: layers.Conv3D(2, 2), layers.MaxPooling3D, lambda: layers.Conv3DTranspose(2, 2),
                     lambda: layers.AveragePooling3D(2)), floats(1, 5, 5, 5, 2)),
    "resizing": (stack(lambda: layers.Resizing(5, 6), lambda: layers.Rescaling(0.5), layers.ZeroPadding2D,
                       lambda: layers.Resizing(9, 9, "bicubic"), lambda: layers.CenterCrop(4, 4),
                       lambda: layers.Permute((2, 1, 3))), IMAGE),
    "convlstm": (stack(lambda: layers.ConvLSTM1D(2, 3), lambda: layers.TimeDistributed(layers.Dense(2))), IMAGE),
    "activations": (activations, floats(2, 6)),
}


def exported(build, x):
    def save(folder):
        signature = [tf.TensorSpec((None, *x.shape[1:]), x.dtype, "x")]
        network(build, x).export(folder, verbose=False, input_signature=signature)
        return {"x": x}
    return save


def frozen(build, x):
    def make():
        model = network(build, x)
        function = tf.function(lambda x: tf.identity(model(x), "result_0"))
        concrete = function.get_concrete_function(tf.TensorSpec(x.shape, x.dtype, "x"))
        return convert_to_constants.convert_variables_to_constants_v2(concrete).graph.as_graph_def(), {"x": x}
    return make


def graph(build, x, functional=False):
    def make():
        (v1.enable_control_flow_v2 if functional else v1.disable_control_flow_v2)()
        with tf.Graph().as_default() as g:
            for i, result in enumerate(tf.nest.flatten(build(v1.placeholder(x.dtype, x.shape, "x")))):
                tf.identity(result, f"result_{i}")
        v1.enable_control_flow_v2()
        return g.as_graph_def(), {"x": x}
    return make


def scans(x):
    def body(i, h):
        return i + 1, tf.concat([h, tf.cond(i % 2 > 0, lambda: h[:1] * 2, lambda: x[i])], 0)
    first = x[:, :1][0]
    grown = tf.while_loop(lambda i, _: i < 2, body, (0, first), (tf.TensorShape([]), tf.TensorShape([None, 3])))
    return tf.scan(lambda a, b: tf.tanh(a + b), x), tf.map_fn(tf.reduce_sum, x), grown[1]


def loop_gradient(x):
    w = tf.constant(floats(3, 3))
    y = tf.while_loop(lambda i, _: i < 3, lambda i, h: (i + 1, tf.tanh(h @ w)), (0, x))[1]
    return tf.gradients(tf.reduce_sum(y), [x, w])


def branches(x):
    index = tf.cast(x[0, 0] > 9, tf.int32) + 1
    never = tf.cond(x[0, 0] > 9, lambda: tf.while_loop(lambda h: h[0, 0] < 99, lambda h: (h * 2,), (x,))[0], lambda: x)
    return tf.switch_case(index, [lambda: -x, lambda: x * x, lambda: x + 1]), never


def legacy_call(x):
    from tensorflow.python.framework import function
    gradient = function.Defun(tf.float32, tf.float32, func_name="Back")(lambda x, dy: 3 * dy)
    triple = function.Defun(tf.float32, grad_func=gradient, func_name="Triple")(lambda x: 3 * x)
    return triple(x), tf.gradients(triple(x), x)


def constants(x):
    kinds = [tf.float16, tf.bfloat16, tf.float64, tf.int8, tf.int16, tf.int64, tf.uint8,
             tf.uint16, tf.uint32, tf.uint64]
    values = [v1.constant(v, kind, [3]) for kind in kinds for v in ([7], [1, 2, 3], [1, 2])]
    values += [tf.constant(-3, tf.int8, [3]), tf.constant([True] * 3), tf.constant([True, False, True])]
    return [x * tf.cast(value, tf.float32) for value in values]


def assorted(x):
    parts = tf.split(x, [1, 2], 1)
    values, indexes = tf.math.top_k(x, 2)
    return (tf.add_n(tf.unstack(x)), tf.identity_n([parts[1], indexes]), values, tf.where(x > 0), tf.cumsum(x, 1),
            tf.one_hot(indexes, 3), tf.clip_by_norm(x, 1), tf.argsort(x), tf.nn.l2_normalize(x),
            tf.shape_n([x, values]), tf.einsum("ij,kj->ik", x, x), tf.repeat(x, [1, 2], 0), tf.boolean_mask(x, x > 0),
            tf.math.reduce_std(x))


def vision(x):
    images = [tf.image.resize(x, (7, 3), "bicubic"), v1.image.resize_bicubic(x, (3, 8), align_corners=True)]
    images += [tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 2, 1, 1], how) for how in ("SAME", "VALID")]
    rows, boxes = tf.reshape(x, [2, -1]), tf.reshape(x, [-1, 4])
    places = [tf.searchsorted(tf.sort(rows), rows, side) for side in ("left", "right")]
    picked = tf.image.non_max_suppression(boxes, boxes[:, 0], 6, 0.1)
    return images, places, picked, tf.raw_ops.Bucketize(input=x, boundaries=[-0.5, 0, 0.25])


def training(x):
    """One step of each optimizer, on variables of TensorFlow 1."""
    def variable(value):
        return tf.raw_ops.Assign(ref=tf.raw_ops.VariableV2(shape=x.shape, dtype=x.dtype), value=value)
    raw, ones = tf.raw_ops, tf.ones_like(x)
    updated = [
        raw.ApplyAdam(var=variable(x), m=variable(x), v=variable(ones), beta1_power=0.9, beta2_power=0.99, lr=0.1,
                      beta1=0.9, beta2=0.99, epsilon=1e-7, grad=variable(x * x)),
        raw.ApplyMomentum(var=variable(x), accum=variable(ones), lr=0.1, grad=x, momentum=0.5),
        raw.ApplyAdagrad(var=variable(x), accum=variable(ones), lr=0.1, grad=x),
        raw.ApplyRMSProp(var=variable(x), ms=variable(ones), mom=variable(x), lr=0.1, rho=0.9, momentum=0.5,
                         epsilon=1e-7, grad=x),
        raw.ScatterAdd(ref=raw.AssignSub(ref=variable(x), value=ones), indices=[1], updates=x[:1]),
    ]
    return updated, raw.IsVariableInitialized(ref=raw.VariableV2(shape=[], dtype=x.dtype))


def module(save):
    def write(folder, **options):
        m = tf.Module()
        serve, arguments = save(m)
        specs = {name: tf.TensorSpec(x.shape, x.dtype, name) for name, x in arguments.items()}
        concrete = tf.function(serve).get_concrete_function(**specs)
        tf.saved_model.save(m, folder, concrete, tf.saved_model.SaveOptions(**options))
        return arguments
    return write


@module
def text_and_lists(m):
    m.words, m.w = tf.Variable(["one", "two", "three"]), tf.Variable(floats(2, 3))
    m.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["three", "one"], [3.0, 1.0]), -1)

    def serve(x):
        rows = tf.TensorArray(x.dtype, 2, infer_shape=False).write(0, x).write(1, m.w[:1])
        return {"y": rows.concat() * m.table.lookup(m.words)}
    return serve, {"x": floats(2, 3)}


@module
def shared_function(m):
    m.a, m.b, m.rows, m.calls = (tf.Variable(x) for x in (floats(3, 3), floats(3, 40), floats(20, 3), 2))
    layer, offset = tf.function(lambda x, w: tf.tanh(x @ w)), tf.constant(floats(200, 3))
    keys = tf.lookup.KeyValueTensorInitializer(tf.range(0, 20, 2), tf.range(10, 20))
    m.table = tf.lookup.StaticHashTable(keys, 1)

    def serve(ids, gain):
        x = tf.gather(m.rows, m.table.lookup(ids))[0] + offset[:5]
        return {"y": layer(layer(x, m.a), m.b) * gain, "calls": m.calls.assign_add(1)}
    return serve, {"ids": TOKENS, "gain": np.float32(2)}


def sharded(folder):
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=200)
    return shared_function(folder, experimental_sharding_callback=policy)


def without_signatures(folder):
    """Returns its argument and what its function inner.scale gives."""
    m, x = tf.Module(), floats(2, 3)
    m.inner = tf.Module()
    m.inner.w, offset = tf.Variable(floats(3)), tf.constant(floats(130))
    m.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1], [5.0]), 0)
    m.inner.scale = tf.function(lambda x: x * m.inner.w + offset[:3] * m.table.lookup(tf.constant(1)))
    y = m.inner.scale(x)
    tf.saved_model.save(m, folder, signatures={})
    return x, y


def session_model(resources):
    def save(folder):
        with tf.Graph().as_default(), v1.Session() as session:
            x = v1.placeholder(tf.float32, (None, 70), "input")
            options = {"use_resource": resources, "initializer": v1.random_normal_initializer(0, 0.1, seed=1)}
            w = v1.get_variable("w", (70, 3), partitioner=v1.fixed_size_partitioner(2), **options)
            bias, total = v1.get_variable("bias", (3,), **options), v1.get_variable("total", (3,), **options)
            y = tf.nn.bias_add(x @ tf.convert_to_tensor(w), bias)
            v1.train.MomentumOptimizer(0.1, 0.9).minimize(tf.reduce_sum(y))
            summed = tf.identity(v1.assign_add(total, y[0]))
            session.run(v1.global_variables_initializer())
            v1.saved_model.simple_save(session, folder, {"x": x}, {"y": y, "summed": summed})
        return {"x": floats(1, 70)}
    return save


GRAPHS = {f"frozen_{name}": frozen(*model) for name, model in NETWORKS.items()} | {
    f"{build.__name__}_v{1 + functional}": graph(build, x, functional) for functional in (False, True)
    for build, x in [(scans, floats(4, 1, 3)), (loop_gradient, floats(2, 3)), (branches, floats(2, 3))]
} | {build.__name__: graph(build, floats(2, 3)) for build in (legacy_call, constants, assorted, training)}
GRAPHS["vision"] = graph(vision, floats(1, 5, 4, 2))
SAVED = {f"keras_{name}": exported(*model) for name, model in NETWORKS.items()} | {
    "shared_function": shared_function, "sharded": sharded, "text_and_lists": text_and_lists,
    "session_references": session_model(False), "session_resources": session_model(True),
}
