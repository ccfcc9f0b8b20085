"""Writes the files of this folder from its .mlir files: NAME.VARIANT.mlirbc, and in NAME.txt what their writer reads.

Usage, in this folder: `python make.py upstream MLIR_OPT`; `make.py jax` with JAX and flatbuffers; then
`make.py tensorflow` with TensorFlow.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

os.environ["JAX_PLATFORMS"] = "cpu"
ARGUMENT = [[-2.0, 0.5, 1.0], [0.25, 3.0, -1.5]]


def upstream(mlir_opt: str) -> None:
    def opt(source: str, target: str, *flags: str) -> None:
        subprocess.run([mlir_opt, "--allow-unregistered-dialect", source, "-o", target, *flags], check=True)

    for name, versions in {"upstream": range(7), "native": (5, 6), "foreign": (6,)}.items():
        for version in versions:
            opt(f"{name}.mlir", f"{name}.v{version}.mlirbc", "--emit-bytecode", f"--emit-bytecode-version={version}")
        if name != "foreign":
            opt(f"{name}.v6.mlirbc", f"{name}.txt", "--mlir-print-op-generic", "--mlir-print-debuginfo")


def jax() -> None:
    import jax
    from jax._src.interpreters import mlir
    from jax.experimental import pallas
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    def write_text(name: str, module: ir.Module) -> None:
        Path(f"{name}.txt").write_text(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True))

    jax.config.update("jax_traceback_in_locations_limit", 0)
    with mlir.make_ir_context() as context:
        for name, targets in {"hlo": ("0.9.0", "1.0.0", "1.17.0"), "shardy": ("1.17.0",)}.items():
            source = Path(f"{name}.mlir").read_text()
            write_text(name, ir.Module.parse(source))
            with open(f"{name}.v6.mlirbc", "wb") as file:
                ir.Module.parse(source).operation.write_bytecode(file)
            for target in targets:
                portable = stablehlo.serialize_portable_artifact(ir.Module.parse(source), target, name == "shardy")
                Path(f"portable_{name}.{target}.mlirbc").write_bytes(portable)
            write_text(f"portable_{name}", stablehlo.deserialize_portable_artifact(context, portable))

        # This one takes any number of rows, on two platforms.
        rows = jax.ShapeDtypeStruct((*jax.export.symbolic_shape("rows"), 3), "float32")
        exported = jax.export.export(jax.jit(lambda x: jax.numpy.tanh(x).sum(1)), platforms=["tpu", "cpu"])(rows)
        Path("exported.jax.mlirbc").write_bytes(exported.serialize())
        module = stablehlo.deserialize_portable_artifact(context, exported.mlir_module_serialized)
        write_text("exported", module)
        Path("exported.1.5.0.mlirbc").write_bytes(stablehlo.serialize_portable_artifact(module, "1.5.0"))

    def kernel(x, out):
        out[...] = jax.numpy.exp(x[...])

    tile = jax.ShapeDtypeStruct((8, 128), "float32")
    lowered = jax.jit(pallas.pallas_call(kernel, out_shape=tile)).trace(tile).lower(lowering_platforms=("tpu",))
    Path("holders/pallas.mlir").write_text(lowered.as_text())
    Path("holders/pallas.hlo").write_text(lowered.as_text("hlo"))


def tensorflow() -> None:
    import tensorflow as tf
    from tensorflow.compiler.tf2xla.python import xla

    tf.mlir.experimental.write_bytecode("tensorflow.v6.mlirbc", Path("tensorflow.mlir").read_text())
    module = Path("exported.1.5.0.mlirbc").read_bytes()

    @tf.function(autograph=False, input_signature=[tf.TensorSpec((2, 3))])
    def main(x):
        return xla.call_module([x], version=9, module=module, Tout=[tf.float32], Sout=[(2,)], platforms=["TPU", "CPU"])

    function = main.get_concrete_function()
    text = tf.mlir.experimental.convert_function(function, pass_pipeline="")
    Path("holders/call_module.mlir").write_text(text.replace(f"@{function.name.decode()}(", "@main("))
    numbers = {"argument": sum(ARGUMENT, []), "result": main(ARGUMENT)[0].numpy().tolist()}
    Path("holders/call_module.json").write_text(json.dumps(numbers) + "\n")


Path("holders").mkdir(exist_ok=True)
{"upstream": upstream, "jax": jax, "tensorflow": tensorflow}[sys.argv[1]](*sys.argv[2:])
