"""Records what JAX computes on a CPU, for the tests of the kernels.

    JAX_PLATFORMS=cpu python record.py | gzip -9n > recorded.mlir.gz

Each case is a module of StableHLO, whose attributes hold the arguments of its main function and the results that it must
give. A float may be off by the tolerance, times the larger of 1 and its size.
"""

import re
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn, random
from jax.extend.mlir import ir
from jax.interpreters import mlir
from jax.scipy import linalg, special

jax.config.update("jax_enable_x64", True)
rng = np.random.default_rng(0)
inf, nan = np.inf, np.nan
FLOATS = ["float64", "float32", "float16", "bfloat16"]
SMALL_FLOATS = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e4m3b11fnuz",
                "float8_e4m3", "float8_e3m4", "float4_e2m1fn"]
INTEGERS = ["int4", "uint4", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
TOLERANCES = {"float64": 1e-12, "float32": 1e-5, "float16": 4e-3, "bfloat16": 3e-2}
cases = []


def case(name, function, *arguments, tolerance=0.0):
    cases.append((name, function, arguments, tolerance))


def f(*shape, dtype="float32", low=-2, high=2):
    return np.round(rng.uniform(low, high, shape), 2).astype(jnp.dtype(dtype))


def n(*shape, dtype="int32", low=-9, high=9):
    return rng.integers(low, high, shape).astype(dtype)


def of(dtype, *values):
    return np.array(values).astype(jnp.dtype(dtype))


def each(module, names):
    return lambda *arguments: [getattr(module, name)(*arguments) for name in names.split()]


def pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))


def elementwise():
    for dtype in INTEGERS:
        info = jnp.iinfo(dtype)
        edges = np.array([info.min, info.max, 0, 1, 2, 3, info.bits, -1 if info.min else 5], object).astype(
            "uint64" if dtype == "uint64" else "int64").astype(jnp.dtype(dtype))
        binary = "add sub mul div rem max min lt ge eq bitwise_and bitwise_or bitwise_xor"
        if info.bits > 4:
            binary += " shift_left shift_right_logical shift_right_arithmetic mulhi"
            case(f"bits of {dtype}", each(lax, "neg sign bitwise_not clz population_count"), edges)
        case(f"pairs of {dtype}", each(lax, binary), *pairs(edges))
        case(f"{dtype} to others", lambda x: [x.astype(t) for t in FLOATS + ["bool", "int8", "uint64"]], edges)
    case("booleans", each(jnp, "add multiply maximum minimum logical_xor less"), *pairs(of("bool", 0, 1)))
    for dtype in FLOATS:
        close = TOLERANCES[dtype]
        edges = of(dtype, -inf, -2.5, -1, -0.0, 0, 0.5, 1, 1.5, 7, inf, nan)
        case(f"exact functions of {dtype}", each(lax, "abs neg sign floor ceil round is_finite"), edges)
        case(f"functions of {dtype}", each(lax, """exp expm1 log log1p logistic sqrt rsqrt cbrt sin cos tan tanh asin acos
            atan sinh cosh asinh acosh atanh erf erfc erf_inv lgamma bessel_i1e square"""), edges, tolerance=close)
        case(f"pairs of {dtype}", each(lax, "add sub mul div rem pow atan2 max min lt le eq ne"), *pairs(edges),
             tolerance=close)
        case(f"next after in {dtype}", lax.nextafter, *pairs(edges))
        case(f"{dtype} to others", lambda x: [x.astype(t) for t in FLOATS + INTEGERS[2:] + ["bool"]],
             np.concatenate([edges, of(dtype, 300, -300, 6e4, 1e-3)]))
        case(f"precision of {dtype}", lambda x: [lax.reduce_precision(x, *bits) for bits in [(5, 2), (3, 4), (2, 1)]],
             np.concatenate([edges, f(20, dtype=dtype, low=-20, high=20), f(9, dtype=dtype, low=0, high=0.3)]))
        case(f"order of {dtype}", lambda x: [jnp.sort(x), jnp.argsort(x), jnp.argmax(x), *lax.top_k(x, 4)], edges[::-1])
    for dtype in SMALL_FLOATS:
        case(f"to {dtype}", lambda x, dtype=dtype: x.astype(dtype).astype("float32"),
             np.concatenate([f(12, low=-6, high=6), of("float32", 0, 0.02, 1.25, 2.5, 300, -1e6, inf)]))
        case(f"pairs of {dtype}", each(lax, "add mul max lt"), *pairs(of(dtype, -1.5, 0, 0.5, 2)))
    case("powers of two", lambda x: x.astype("float8_e8m0fnu").astype("float32"),
         of("float32", 0.3, 1, 1.4, 1.5, 3, 1e30, -1, inf, nan))
    case("clamp", lambda x, y: [lax.clamp(y, x, jnp.float32(1)), lax.select(x[0] > 0, x, y)], f(6), f(6))
    case("bitcasts", lambda x: [lax.bitcast_convert_type(x, t) for t in ["float32", "uint8", "int4", "int64"]], n(3, 2, high=999))
    for dtype in FLOATS[:2]:
        close = 30 * TOLERANCES[dtype]
        x, q = of(dtype, -7.3, -1.5, -0.2, 0.01, 0.9, 3, 11.5, 40, 1e3), of(dtype, 0.3, 1, 2.5, 19, 300)
        case(f"special in {dtype}", each(special, "digamma gammaln i0e i1e ndtr log_ndtr expit"), x, tolerance=close)
        case(f"zeta in {dtype}", lambda q: [special.zeta(q + 1.1, q[::-1]), *(special.polygamma(k, q) for k in range(4))],
             q, tolerance=close)
        case(f"incomplete in {dtype}", lambda q: [special.gammainc(q, q[::-1]), special.betainc(q, q[::-1], 0.25)], q[:4],
             tolerance=close)


def shapes():
    x = n(3, 4, 5)
    case("shapes", lambda x: [x.T, x[::-1, 1::2], jnp.tile(x[0], (2, 1)), jnp.roll(x, 2, 1), jnp.tril(x[1]),
                              jnp.concatenate([x, x[:, :0], x[:, :1]], 1), lax.broadcast_in_dim(x[0, :1], (2, 3, 5), (0, 2))], x)
    for config in [(1, 2, 0), (-1, 1, 2), (-4, -2, 2), (2, -5, 1), (-6, 3, 0)]:
        case(f"pad {config}", lambda x, config=config: lax.pad(x, jnp.int32(7), [(0, 1, 1), config]), x[0])
    case("pad nothing", lambda x: lax.pad(x, jnp.int32(7), [(1, 1, 3)]), n(0))
    for start in [(1, 1), (9, -9)]:
        case(f"dynamic slices at {start}", lambda x, i: [lax.dynamic_slice(x, i, (2, 3), allow_negative_indices=False),
             lax.dynamic_update_slice(x, x[:2, :2] * 9, i, allow_negative_indices=False)], x[0], of("int32", *start))
    case("gathers", lambda x, i: [x[i], x[:, i, 1:3], x[i, :, i], jnp.take(x, i, 1, mode="clip"),
                                  jax.vmap(lambda row, j: row[j], (1, 0))(x[:, :2], i), jnp.take_along_axis(x[0, :2], i, 1)],
         x, n(2, 3, low=-4, high=6))
    case("scatters", lambda x, i: [x.at[i].add(x[0]), x.at[:, i].max(3), x.at[i, 1, i].mul(2), x.at[i[0, 0]].set(0),
                                   jax.vmap(lambda row, j: row.at[j].add(1), (1, 0))(x[:, :2], i),
                                   jax.ops.segment_sum(x[0, 0, :3], i[1], 4)], x, n(2, 3, low=-4, high=6))
    case("searches", lambda x: [jnp.unique(x, size=9), jnp.searchsorted(jnp.sort(x), x), jnp.nonzero(x, size=5)[0],
                                jnp.bincount(x, length=6), jnp.median(x), jnp.lexsort([x, x % 2])], n(15))
    case("sorts", lambda x: [*lax.sort((x % 3, x), 0, num_keys=1), jnp.sort(x, 1, descending=True)], x)
    case("approximate top", lambda x: [*lax.approx_max_k(x, 2), *lax.approx_min_k(x, 1, 0)], f(3, 7))


def reductions():
    for dtype in ["float32", "bfloat16", "int8", "uint64", "bool"]:
        case(f"reductions of {dtype}", lambda x: [g(x, axis) for g in [jnp.sum, jnp.max, jnp.argmin, jnp.any, jnp.cumsum]
                                                 for axis in [0, 1]], n(3, 4, low=0, high=3).astype(jnp.dtype(dtype)))
    case("reductions of nothing", lambda x: [x.sum(0), x.prod(1)], f(0, 3))
    case("long reductions", lambda x: [x.sum(), x.var(1), jnp.cumsum(x, 1), lax.cummax(x, 1, True), lax.cumlogsumexp(x, 1),
                                       lax.cumsum(x, 1, True)], f(2, 70), tolerance=1e-5)
    case("windows", lambda x: [
        lax.reduce_window(x, -inf, lax.max, (2, 3), (2, 1), "SAME"),
        lax.reduce_window(x, 0.0, lax.add, (2, 2), (1, 2), [(1, 0), (2, 1)], (2, 1), (1, 3)),
        lax.reduce_window(x, 0.0, lax.add, (9, 1), (1, 1), "VALID"),
        jax.grad(lambda x: (lax.reduce_window(x, -inf, lax.max, (3, 2), (2, 1), "SAME") ** 2).sum())(x),
        jax.jvp(lambda x: lax.reduce_window(x, inf, lax.min, (2, 2), (1, 1), "VALID"), [x], [x * x])[1]], f(4, 5), tolerance=1e-5)


def products():
    for dtype, result in [("float32", None), ("bfloat16", "float32"), ("int8", "int32"), ("int8", None), ("bool", None)]:
        case(f"dot of {dtype} to {result}", partial(lax.dot_general, dimension_numbers=(((3, 0), (0, 2)), ((1,), (3,))),
             preferred_element_type=result), n(2, 3, 2, 4).astype(jnp.dtype(dtype)), n(4, 2, 2, 3).astype(jnp.dtype(dtype)))
    for name, options in {
        "strides": dict(window_strides=(2, 1), padding="SAME"),
        "dilations": dict(window_strides=(1, 2), padding=[(2, -1), (0, 3)], lhs_dilation=(2, 1), rhs_dilation=(1, 2)),
        "feature groups": dict(window_strides=(1, 1), padding="VALID", feature_group_count=2),
        "batch groups": dict(window_strides=(1, 1), padding="VALID", batch_group_count=2),
    }.items():
        convolve = partial(lax.conv_general_dilated, dimension_numbers=("HNWC", "OWIH", "CWNH"), **options)
        x, filter = n(4, 2, 3, 2 * options.get("feature_group_count", 1)), n(4, 2, 2, 3)
        case(f"convolution with {name}", convolve, x, filter)
        case(f"gradients of a convolution with {name}", jax.grad(lambda x, w, g=convolve: (g(x, w) ** 2).sum(), (0, 1)),
             x.astype("float64"), filter.astype("float64"))
    for dtype in FLOATS[:2]:
        a = f(2, 4, 4, dtype=dtype)
        case(f"solvers in {dtype}", lambda a, b: [
            jnp.linalg.cholesky(a @ a.mT), jnp.linalg.cholesky(a), jnp.linalg.solve(a, b), jnp.linalg.inv(a), jnp.linalg.det(a),
            *linalg.lu(b[0]), *(lax.linalg.triangular_solve(a, b if left else b.mT, left_side=left, lower=lower, transpose_a=t)
                                for left in [False, True] for lower in [False, True] for t in [False, True])],
            a + 3 * np.eye(4, dtype=dtype)[::-1] + np.eye(4, dtype=dtype), f(2, 4, 2, dtype=dtype),
            tolerance=100 * TOLERANCES[dtype])


def programs():
    case("control", lambda x, i: [
        lax.scan(lambda carry, row: (carry + row, carry * row), x[0], x, reverse=True)[1], lax.associative_scan(jnp.add, x),
        lax.while_loop(lambda v: v.sum() < 99, lambda v: abs(v) * 2, x), lax.cond(i > 0, jnp.negative, abs, x),
        lax.switch(i, [abs, jnp.square, jnp.sign], x), lax.optimization_barrier(x),
        lax.composite(lambda v: v * 3, "my.triple")(x)], n(4, 3), np.int32(7))
    for dtype in ["float32", "bfloat16"]:
        case(f"activations in {dtype}", each(nn, "gelu silu elu softplus softmax log_softmax mish standardize"),
             f(2, 6, dtype=dtype), tolerance=TOLERANCES[dtype])
    case("attention", jax.grad(lambda q: nn.dot_product_attention(q, q * 2, q + 1, is_causal=True).var()), f(1, 4, 2, 3),
         tolerance=1e-5)
    for generator in ["threefry2x32", "rbg"]:
        def draws(seed, generator=generator):
            key = random.fold_in(random.key(seed, impl=generator), 3)
            return [random.normal(key, (5,), "float32"), random.randint(key, (5,), 0, 99), random.permutation(key, 6),
                    random.uniform(key, (3,), "bfloat16"), random.gamma(key, 2.0, (2,), "float32")]
        case(f"draws of {generator}", draws, np.uint32(5), tolerance=1e-5)
    for algorithm in lax.RandomAlgorithm:
        case(f"bits of {algorithm.name}", lambda key, algorithm=algorithm: [
            lax.rng_bit_generator(key, shape, dtype, algorithm)
            for shape, dtype in [((), "uint32"), ((3, 5), "uint32"), ((3, 4, 2), "uint8"), ((3,), "uint64")]],
            of("uint32", 1, 2, 2**32 - 2, 2**32 - 1))


def dense(array):
    array = np.asarray(array)
    shape = ir.RankedTensorType.get(array.shape, mlir.dtype_to_ir_type(array.dtype))
    if array.dtype == bool or "int4" in array.dtype.name:
        text = str(array.astype("int8").tolist())
    else:
        text = f'"0x{array.tobytes().hex()}"'
    return f"dense<{text if array.size else ''}> : {shape}"


def main():
    for name, function, arguments, tolerance in cases:
        jitted = jax.jit(function, keep_unused=True)
        results = jax.tree.leaves(jitted(*arguments))
        body = jitted.lower(*arguments).as_text().split("\n", 1)[1]
        with mlir.make_ir_context(), ir.Location.unknown():
            given, wanted = (", ".join(map(dense, arrays)) for arrays in [arguments, results])
        print(f'module attributes {{case.name = "{name}", case.tolerance = {tolerance:e},')
        print(f"    case.arguments = [{given}], case.results = [{wanted}]}} {{")
        print(re.sub(r' \{jax.result_info = "[^"]*"\}', "", body), end="")


for group in [elementwise, shapes, reductions, products, programs]:
    group()
if __name__ == "__main__":
    main()
