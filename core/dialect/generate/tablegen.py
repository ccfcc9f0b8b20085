"""Reads the records of MLIR's .td files, and tells which types a constraint among them allows."""

import json
import re
import subprocess
from pathlib import Path


class Record:
    """A record, whose fields that name other records are those records."""

    def __init__(self, pool: dict, name: str):
        self.pool, self.fields, self.name = pool, pool[name], name

    def __getitem__(self, field: str):
        return self.resolved(self.fields.get(field))

    def resolved(self, value):
        if isinstance(value, list):
            return [self.resolved(item) for item in value]
        if isinstance(value, dict):
            return Record(self.pool, value["def"]) if value["kind"] == "def" else self.resolved(value.get("args"))
        return value

    def is_a(self, *classes: str) -> bool:
        return any(name == self.name or name in self.fields["!superclasses"] for name in classes)

    def all(self, class_name: str) -> list["Record"]:
        return [Record(self.pool, name) for name in self.pool["!instanceof"].get(class_name, [])]


def read_ops(prefix: Path, source: str) -> list[Record]:
    path = prefix / "include/mlir/Dialect" / source
    command = [prefix / "bin/llvm-tblgen", "--dump-json", "-I", prefix / "include", "-I", path.parent, path]
    pool = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [Record(pool, name) for name in pool["!instanceof"]["Op"]]


# A constraint is tried on one sample of each sort of type. A test that is not understood gives None, for "maybe".
CONTAINERS = ["", "ranked", "unranked", "vector", "memref"]
WIDTHS = ["i8", "i16", "i32", "i64"]
SIGNLESS = ["i1", *WIDTHS, "int"]
ELEMENTS = [*SIGNLESS, "sint", "uint", "index", "float", "complex", "quant", "!llvm.ptr", "any"]
CONTAINER_TESTS = {
    "TensorType": ["ranked", "unranked"], "RankedTensorType": ["ranked"], "UnrankedTensorType": ["unranked"],
    "VectorType": ["vector"], "isCompatibleVectorType": ["vector"], "BaseMemRefType": ["memref"],
    "ShapedType": CONTAINERS[1:],
}
PARTIAL_CONTAINER_TESTS = {"MemRefType": ["memref"], "UnrankedMemRefType": ["memref"]}
ELEMENT_TESTS = {
    "isSignlessInteger": SIGNLESS, "isSignlessIntOrIndex": [*SIGNLESS, "index"], "isSignedInteger": ["sint"],
    "isUnsignedInteger": ["uint"], "IntegerType": [*SIGNLESS, "sint", "uint"], "IndexType": ["index"],
    "FloatType": ["float"], "ComplexType": ["complex"], "QuantizedType": ["quant"], "LLVMPointerType": ["!llvm.ptr"],
}
PARTIAL_ELEMENT_TESTS = {"isCompatibleFloatingPointType": ["float"]}


def passes_test(code: str, container: str, element: str) -> bool | None:
    if code.strip() == "true":
        return True
    if "hasTrait<::mlir::ValueSemantics>" in code:
        return container in ("ranked", "unranked", "vector")
    width = re.fullmatch(r"\$_self\.isSignlessInteger\((\d+)\)", code)
    if width:
        sample = f"i{width[1]}"
        return not container and (element == sample if sample in SIGNLESS else element == "int" and None)
    test = re.fullmatch(r"[:\w]*isa<[:\w]*?(\w+)>\(\$_self\)|\$_self\.(\w+)\(\)|[:\w]*?(\w+)\(\$_self\)", code.strip())
    name = test and (test[1] or test[2] or test[3])
    if name in CONTAINER_TESTS:
        return container in CONTAINER_TESTS[name]
    if name in PARTIAL_CONTAINER_TESTS:
        return container in PARTIAL_CONTAINER_TESTS[name] and None
    if name in ELEMENT_TESTS:
        return not container and element in ELEMENT_TESTS[name]
    if name in PARTIAL_ELEMENT_TESTS:
        return not container and element in PARTIAL_ELEMENT_TESTS[name] and None
    return None


def holds(predicate: Record, container: str, element: str) -> bool | None:
    if predicate.is_a("CPred"):
        return passes_test(predicate["predExpr"].removeprefix("(").removesuffix(")"), container, element)
    children = predicate["children"]
    if predicate.is_a("Concat"):
        is_about_elements = "getElementType()" in predicate["suffix"] and children[0].is_a("SubstLeaves")
        return holds(children[0]["children"][0], "", element) if is_about_elements else None
    if predicate.is_a("SubstLeaves"):
        return holds(children[0], "", element) if predicate["replacement"].endswith("getElementType()") else None
    answers = [holds(child, container, element) for child in children]
    if predicate.is_a("Neg"):
        return None if answers[0] is None else not answers[0]
    decisive = predicate.is_a("Or")
    return decisive if decisive in answers else None if None in answers else not decisive


def elements_text(allowed: list[str]) -> str:
    if "any" in allowed:
        return "any"
    return ",".join(element for element in allowed if element not in WIDTHS or "int" not in allowed)


def constraint_text(constraint: Record) -> str:
    """Returns a constraint in opspec's notation that allows at least what the record does."""
    if "LLVMTokenType" in (constraint["builderCall"] or ""):
        return "!llvm.token"
    sets = {}
    for container in CONTAINERS:
        allowed = [element for element in ELEMENTS if holds(constraint["predicate"], container, element) is not False]
        sets[container] = elements_text(allowed)
    if sets[""] == "any":
        return ""
    unranked = sets.pop("unranked")
    if unranked:
        ranked = sets.pop("ranked")
        sets["tensor"] = "any" if "any" in (ranked, unranked) else ",".join(
            dict.fromkeys(filter(None, f"{ranked},{unranked}".split(","))))
    for name, members in ("like", ["", "tensor", "vector"]), ("shaped", ["tensor", "vector", "memref"]):
        elements = sets.get(members[0])
        if elements and all(sets.get(member) == elements for member in members):
            sets = {name: elements} | {key: value for key, value in sets.items() if key not in members}
    return "|".join(f"{name}({elements})" if name else elements for name, elements in sets.items() if elements)
