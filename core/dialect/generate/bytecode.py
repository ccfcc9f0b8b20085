"""Writes the table of how ops lay out their properties in bytecode. core/read/bytecode/layouts.go has its notation.

Usage: python3 bytecode.py MLIR TENSORFLOW JAXLIB, where MLIR holds include/mlir of MLIR 21, and the others are the
folders of the Python packages tensorflow 2.19 and jaxlib 0.10.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

MLIR, TENSORFLOW, JAXLIB = map(Path, sys.argv[1:])
TABLE = Path(__file__).parents[2] / "read/bytecode/layouts.tsv"
# The layouts of TensorFlow's own dialects follow from their specs.
DIALECTS = """affine arith bufferization builtin cf chlo func index linalg llvm math memref mhlo quant scf sdy stablehlo
    tensor tosa ub vector vhlo""".split()
# jaxlib has no Python classes for VHLO. These are the versions that it has and TensorFlow lacks.
ACCURATE = "cbrt cosine exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh".split()
NEWER_VHLO = {f"{name}_v2": "result_accuracy" for name in ACCURATE} | {
    "send_v2": "channel_id channel_type is_host_transfer source_target_pairs",
    "recv_v2": "channel_id channel_type is_host_transfer source_target_pairs",
    "composite_v2": "composite_attributes decomposition name version",
    "async_start_v1": "",
    "async_done_v1": "",
}


def in_order(attrs: dict[str, str], others: list[str]) -> str:
    """Attributes come by their names, and other properties after them."""
    return " ".join([name + attrs[name] for name in sorted(attrs)] + others)


def declared_layout(adaptor: str) -> str:
    attrs, others = {}, []
    for name, cpp_type in re.findall(r"^    using (\w+)Ty = (.*);", adaptor, re.M):
        getter = re.search(rf"this->{name};\s*return ::llvm::(\w+)<", adaptor)
        if segments := re.fullmatch(r"std::array<int32_t, (\d+)>", cpp_type):
            attrs[name] = "=" + segments[1]
        elif getter:
            attrs[name] = "" if getter[1] == "cast" else "?"
        else:
            others.append(name + ("=flag" if cpp_type == "bool" else "=enum"))
    return in_order(attrs, others)


def from_headers(*folders: Path):
    for path in (path for folder in folders for path in sorted(folder.rglob("*.h.inc"))):
        text = path.read_text() if "_virtual_includes" not in path.parts else ""
        for part in re.split(r"^class \w+GenericAdaptorBase {", text, flags=re.M)[1:]:
            name = re.search(r'getOperationName\(\) {\s*return ::llvm::StringLiteral\("([^"]+)"', part)[1]
            yield name, declared_layout(part.partition("\n};")[0])


def from_python(folder: Path):
    for path in sorted(folder.glob("_*_ops_gen.py")):
        for body in re.findall(r"^class \w+\(_ods_ir\.OpView\):.*?super\(\)\.__init__", path.read_text(), re.M | re.S):
            setters = re.findall(r'^    (if .*: )?attributes\["(\w+)"\] =', body, re.M)
            attrs = {name: "?" * bool(condition) for condition, name in setters}
            for kind, segments in re.findall(r"_ODS_(OPERAND|RESULT)_SEGMENTS = \[(.*)\]", body):
                attrs[kind.lower() + "SegmentSizes"] = f"={segments.count(',')}"
            yield re.search(r'OPERATION_NAME = "(.*)"', body)[1], in_order(attrs, [])


def main() -> None:
    include = TENSORFLOW / "include"
    folders = "external/llvm-project/mlir", "external/stablehlo", "xla/mlir_hlo"
    by_release = {
        20: from_headers(*(include / folder for folder in folders)),
        21: from_headers(MLIR / "include/mlir"),
        23: [*from_python(JAXLIB / "mlir/dialects"), *((f"vhlo.{name}", row) for name, row in NEWER_VHLO.items())],
    }
    releases = defaultdict(set)
    for release, layouts in by_release.items():
        for name, fields in layouts:
            dialect = name.partition(".")[0]
            if dialect in DIALECTS and (fields or dialect == "vhlo"):
                releases[name, fields].add(release)
    spelt = {layout: " ".join(map(str, sorted(known))) for layout, known in releases.items()}
    rows = [f"{name}\t{known}\t{fields}\n" for (name, fields), known in sorted(spelt.items())]
    TABLE.write_text("op\treleases\tfields\n" + "".join(rows))


main()
