"""Two JAX programs, and what makes the page's examples of them.

    JAX_PLATFORMS=cpu python jax_examples.py

writes NAME.tar.xz, which is XLA's dump of the program, and NAME.arguments.json beside this file.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

DUMP = tempfile.TemporaryDirectory()
os.environ["XLA_FLAGS"] = f"--xla_dump_to={DUMP.name} --xla_dump_hlo_pass_re=.* --xla_dump_large_constants=true"

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec as P

jax.config.update("jax_num_cpu_devices", 8)
jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")


def rms_norm(x):
    return x * jax.lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-6)


@jax.named_scope("attention")
def attention(x, w_qkv, w_out):
    q, k, v = jnp.einsum("btd,dshe->sbhte", x, w_qkv)
    scores = jnp.einsum("bhqe,bhke->bhqk", q, k) / np.sqrt(q.shape[-1])
    is_earlier = jnp.tri(x.shape[1], dtype=bool)
    weights = jax.nn.softmax(jnp.where(is_earlier, scores, -1e9))
    mixed = jnp.einsum("bhqk,bhke->bqhe", weights, v)
    return jnp.einsum("bthe,hed->btd", mixed, w_out)


@jax.named_scope("feed_forward")
def feed_forward(x, w_up, w_down):
    hidden = jax.nn.gelu(x @ w_up)
    return hidden @ w_down


def transformer(tokens, embedding, w_qkv, w_out, w_up, w_down):
    x = embedding[tokens]
    x += attention(rms_norm(x), w_qkv, w_out)
    x += feed_forward(rms_norm(x), w_up, w_down)
    with jax.named_scope("logits"):
        return rms_norm(x) @ embedding.T


MESH = Mesh(np.reshape(jax.devices(), (2, 4)), ("data", "model"))


def on_mesh(*axes):
    return NamedSharding(MESH, P(*axes))


def sharded_step(x, y, w_up, w_down):
    """One step of training. The batch is split over "data", and the weights over both axes."""
    def loss_of(w_up, w_down):
        hidden = jax.nn.relu(x @ w_up)
        hidden = jax.lax.with_sharding_constraint(hidden, on_mesh("data", "model"))
        predicted = hidden @ w_down
        return jnp.mean((predicted - y) ** 2)

    loss, (up_gradient, down_gradient) = jax.value_and_grad(loss_of, (0, 1))(w_up, w_down)
    return loss, w_up - 0.1 * up_gradient, w_down - 0.1 * down_gradient


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, mode=0o644, deep=False)


def save(name, function, arguments, **options):
    jax.jit(function, **options).lower(*arguments).compile()
    folder, module = Path(__file__).parent, f".jit_{function.__name__}"
    with tarfile.open(folder / f"{name}.tar.xz", "w:xz") as archive:
        for path in sorted(Path(DUMP.name).rglob("*")):
            inside = str(path.relative_to(DUMP.name))
            if module in inside and path.suffix in (".txt", ".mlir") and "optimizations-" not in inside:
                archive.add(path, inside, filter=without_owner)
    numbers = [argument.astype(float).round(2) if argument.dtype.kind == "f" else argument for argument in arguments]
    text = json.dumps({"arguments": [argument.tolist() for argument in numbers]}, separators=(",", ":"))
    (folder / f"{name}.arguments.json").write_text(text + "\n")


random = np.random.default_rng(0)


def normal(*shape):
    return random.normal(0, 0.25, shape).round(2).astype("float32")


save("jax_transformer", transformer, [
    random.integers(0, 32, (2, 8), "int32"),
    normal(32, 16), normal(16, 3, 2, 8), normal(2, 8, 16), normal(16, 32), normal(32, 16)])
WEIGHTS = [on_mesh("data", "model"), on_mesh("model", "data")]
save("jax_sharded", sharded_step, [normal(64, 16), normal(64, 8), normal(16, 32), normal(32, 8)],
     in_shardings=[on_mesh("data"), on_mesh("data"), *WEIGHTS], out_shardings=(on_mesh(), *WEIGHTS))
