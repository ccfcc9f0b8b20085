"""Reads what the C++ headers of TensorFlow's dialects declare of each op."""

import re
from dataclasses import dataclass, field
from pathlib import Path

HEADERS = """
    tensorflow/compiler/mlir/tensorflow/ir/tf_all_ops.h.inc
    tensorflow/compiler/mlir/tensorflow/ir/host_runtime/tfrt_ops.h.inc
    tensorflow/compiler/mlir/quantization/tensorflow/passes/tf_quant_ops.h.inc
    tensorflow/dtensor/mlir/ir/tf_dtensor.h.inc
    tensorflow/compiler/mlir/tensorflow/ir/tf_device.h.inc
    tensorflow/compiler/mlir/tensorflow/ir/tf_executor.h.inc
    tensorflow/compiler/mlir/tensorflow/ir/tf_saved_model.h.inc
    tensorflow/compiler/mlir/lite/ir/tfl_ops.h.inc
    tensorflow/compiler/mlir/lite/quantization/ir/QuantOps.h.inc
    external/stablehlo/stablehlo/dialect/StablehloOps.h.inc
    external/stablehlo/stablehlo/dialect/ChloOps.h.inc
    xla/mlir_hlo/mhlo/IR/hlo_ops.h.inc
""".split()


@dataclass
class Slot:
    name: str
    arity: str  # "", "?" or "..."
    constraint: str = ""


@dataclass
class Declaration:
    traits: set[str]
    operands: list[Slot]
    results: list[Slot]
    regions: list[Slot]
    attr_classes: dict[str, str] = field(default_factory=dict)  # by the squeezed name


def squeezed(name: str) -> str:
    return name.replace("_", "").lower()


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def slots(body: str, kind: str, unnamed: str) -> list[Slot]:
    found = {}
    accessor = rf"^  (\S[^\n]*) get(\w+)\(\) {{\n([^}}]*?getODS{kind}\((\d+)\)[^}}]*)}}"
    for returned, name, code, index in re.findall(accessor, body, re.M):
        arity = "..." if returned.endswith("_range") else "?" if ".empty()" in code else ""
        found[int(index)] = Slot(snake_case(name), arity)
    fixed = re.search(rf"OpTrait::(?:N{kind}<(\d+)>|(One){kind[:-1]}\b)", body)
    if fixed:
        count = 1 if fixed[2] else int(fixed[1])
        return [found.get(i, Slot(unnamed + str(i) * (count > 1), "")) for i in range(count)]
    if f"OpTrait::Zero{kind}" in body:
        return []
    listed = [found.get(i, Slot(f"{unnamed}s", "...")) for i in range(max(found, default=0) + 1)]
    if not any(slot.arity for slot in listed):
        listed.append(Slot(f"{unnamed}s", "..."))
    return listed


def regions(body: str) -> list[Slot]:
    accessor = r"^  (::mlir::Region &|::mlir::MutableArrayRef<::mlir::Region> )get(\w+)\(\)"
    found = [Slot(snake_case(name), "" if kind.endswith("&") else "...") for kind, name in re.findall(accessor, body, re.M)]
    return found or ([] if "OpTrait::ZeroRegions" in body else [Slot("regions", "...")])


def read(include: Path) -> dict[str, Declaration]:
    declarations = {}
    for header in HEADERS:
        text = (include / header).read_text()
        for body in re.findall(r"^class \w+ : public ::mlir::Op<.*?^};", text, re.M | re.S):
            name = re.search(r'getOperationName\(\) {\s*return ::llvm::StringLiteral\("([^"]+)"', body)[1]
            traits = set(re.findall(r"::(\w+)", body.partition("\n")[0]))
            declared = Declaration(traits, slots(body, "Operands", "operand"), slots(body, "Results", "result"), regions(body))
            for kind, attr in re.findall(r"^  (\S+) get(\w+)Attr\(\) {", body, re.M):
                declared.attr_classes[squeezed(attr)] = kind.rpartition("::")[2]
            declarations[name] = declared
    return declarations
