#!/usr/bin/env python3
"""Writes what MLIR 21 makes of each case into the archives that package arraytest reads.

  record.py LLVM_PREFIX ARCHIVE...

In forms.txtar, both files become what mlir-opt prints for the first. In any other archive, "// gives:" gets the numbers of
machine code, and "// invalid:" is held against mlir-opt's verifier. A case that MLIR cannot lower is named, and left as it is.
"""

import itertools
import math
import re
import subprocess
import sys
from pathlib import Path

PREFIX = Path(sys.argv[1])
TRANSFORM = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.structured.lower_pack %packs : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.structured.lower_unpack %unpacks : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
      !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = "innerreduction"
      transform.apply_patterns.vector.lower_scan
    } : !transform.any_op
    transform.yield
  }
}
"""
LOWERING = """func.func(tosa-optional-decompositions,tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg),tosa-to-arith{include-apply-rescale},tosa-to-tensor,
    convert-elementwise-to-linalg,canonicalize,
    one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map
    allow-return-allocs-from-loops},convert-linalg-to-loops,scf-forall-to-for,func.func(lower-vector-mask),
    convert-vector-to-scf{full-unroll},expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-vector-to-llvm,
    convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,reconcile-unrealized-casts"""


def tool(name, text, *flags):
    return subprocess.run([PREFIX / "bin" / name, *flags], input=text, capture_output=True, text=True, check=True).stdout


def parts(type):
    shaped = re.fullmatch(r"(\w+)<((?:\d+x)*)(\w+)>", type)
    return (shaped[1], [int(n) for n in shaped[2].split("x")[:-1]], shaped[3]) if shaped else ("", [], type)


def nested(texts, shape):
    if not shape:
        return texts[0]
    size = len(texts) // shape[0]
    return "[" + ", ".join(nested(texts[i * size:(i + 1) * size], shape[1:]) for i in range(shape[0])) + "]"


def argument(n, type):
    container, shape, element = parts(type)
    numbers = [(7 * i + 3 * n + i * i // 3) % 13 - 6 for i in range(math.prod(shape))]
    text = nested([str(int(x > 0) if element == "i1" else x / 4 if "f" in element else x) for x in numbers], shape)
    if container != "memref":
        return f"%a{n} = arith.constant {f'dense<{text}>' if container else text} : {type}"
    tensor = type.replace("memref", "tensor")
    return (f"%t{n} = arith.constant dense<{text}> : {tensor}\n%a{n} = memref.alloc() : {type}\n"
            f"bufferization.materialize_in_destination %t{n} in writable %a{n} : ({tensor}, {type}) -> ()")


def printing(n, type):
    container, shape, element = parts(type)
    for at, point in enumerate(itertools.product(*map(range, shape))):
        name, indexes = f"%e{n}_{at}", ", ".join(f"%c{i}" for i in point)
        yield {"": "", "tensor": f"{name} = tensor.extract %r#{n}[{indexes}] : {type}",
               "memref": f"{name} = memref.load %r#{n}[{indexes}] : {type}",
               "vector": f"{name} = vector.extract %r#{n}{list(point)} : {element} from {type}"}[container]
        yield f"vector.print {name if container else f'%r#{n}'} : {element}"


def numbers_of(text):
    signature = re.search(r'function_type = (\((.*)\) -> \(?(.*?)\)?), sym_name = "f"', tool("mlir-opt", text, "--mlir-print-op-generic"))
    inputs, results = (listed.split(", ") if listed else [] for listed in signature.groups()[1:])
    main = [f"%c{i} = arith.constant {i} : index" for i in range(32)] + [argument(*pair) for pair in enumerate(inputs)]
    operands = ", ".join(f"%a{n}" for n in range(len(inputs)))
    main.append(f"{f'%r:{len(results)} = ' if results else ''}call @f({operands}) : {signature[1]}")
    main += [line for pair in enumerate(results) for line in printing(*pair)]
    text += "func.func @main() -> i32 {\n" + "\n".join(main) + "\n%ok = arith.constant 0 : i32\nreturn %ok : i32\n}"
    text = tool("mlir-opt", text + TRANSFORM, "--transform-interpreter")
    text = re.sub(r"  module attributes \{transform.*\n  \}\n", "", text, flags=re.S)
    lowered = tool("mlir-opt", text, f"--pass-pipeline=builtin.module({' '.join(LOWERING.split())})")
    llvm = tool("opt", tool("mlir-translate", lowered, "--mlir-to-llvmir"), "-S", "-passes=lower-matrix-intrinsics")
    printed = tool("lli", llvm, f"--dlopen={PREFIX}/lib/libmlir_c_runner_utils.so.21.1")
    return " ".join(re.findall(r"-?(?:nan|inf|\d[\d.e+-]*)", printed))


def recorded(name, text):
    try:
        if "// gives:" in text:
            return re.sub(r"// gives:.*", "// gives: " + numbers_of(text), text)
        tool("mlir-opt", text)
        if "// invalid:" in text:
            print(f"{name}: mlir-opt accepts it")
    except subprocess.CalledProcessError as failure:
        if "// invalid:" not in text:
            print(f"{name}: {failure.stderr[:300]}")
    return text


for path in map(Path, sys.argv[2:]):
    comment, *pieces = re.split(r"^-- (.*) --\n", path.read_text(), flags=re.M)
    if path.name == "forms.txtar":
        files = [("custom", tool("mlir-opt", pieces[1])), ("generic", tool("mlir-opt", pieces[1], "--mlir-print-op-generic"))]
    else:
        files = [(name, recorded(name, text)) for name, text in zip(pieces[::2], pieces[1::2])]
    path.write_text(comment + "".join(f"-- {name} --\n{text.rstrip()}\n" for name, text in files))
