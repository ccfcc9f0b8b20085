"""Writes the op tables of MLIR's own dialects from their .td files. core/opspec describes the notation.

Usage: python3 mlir.py PREFIX, where PREFIX holds bin/llvm-tblgen and include/mlir of MLIR 21.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True

from tablegen import Record, constraint_text, read_ops  # noqa: E402

SOURCES = {
    "arith": ["Arith/IR/ArithOps.td"], "math": ["Math/IR/MathOps.td"], "index": ["Index/IR/IndexOps.td"],
    "ub": ["UB/IR/UBOps.td"], "cf": ["ControlFlow/IR/ControlFlowOps.td"], "scf": ["SCF/IR/SCFOps.td"],
    "affine": ["Affine/IR/AffineOps.td"], "memref": ["MemRef/IR/MemRefOps.td"], "tensor": ["Tensor/IR/TensorOps.td"],
    "linalg": ["Linalg/IR/LinalgOps.td", "Linalg/IR/LinalgStructuredOps.td", "Linalg/IR/LinalgRelayoutOps.td"],
    "bufferization": ["Bufferization/IR/BufferizationOps.td"], "vector": ["Vector/IR/VectorOps.td"],
    "tosa": ["Tosa/IR/TosaOps.td"], "llvm": ["LLVMIR/LLVMOps.td", "LLVMIR/LLVMIntrinsicOps.td"],
}
HEADING = "op operands results attributes regions traits effects derived successors terminator parents format"
TRAITS = {
    "IsTerminator": "Terminator", "IsCommutative": "Commutative", "IsIdempotent": "Idempotent",
    "IsIsolatedFromAbove": "IsolatedFromAbove", "SymbolTable": "SymbolTable", "NoTerminator": "NoTerminator",
    "SingleBlock": "SingleBlock", "HasOnlyGraphRegion": "GraphRegions", "LoopLikeOpInterface": "Loop",
    "SameOperandsAndResultShape": "SameShape", "SameOperandsAndResultType": "SameType",
    "SameOperandsAndResultElementType": "SameElements", "SameOperandsElementType": "SameOperandElements",
    "ResultsBroadcastableShape": "Broadcastable", "AttrSizedOperandSegments": "OperandSegments",
}
ATTR_KINDS = {
    "BoolAttr": "bool", "StringAttr": "string", "ArrayAttr": "array", "TypeAttr": "type", "UnitAttr": "unit",
    "SymbolRefAttr": "symbol", "FlatSymbolRefAttr": "symbol", "DictionaryAttr": "dict", "IntegerAttr": "int",
    "FloatAttr": "float", "ElementsAttr": "elements", "DenseIntElementsAttr": "elements", "AffineMapAttr": "map",
    "IntegerSetAttr": "set", "DenseI64ArrayAttr": "array<i64>", "DenseI32ArrayAttr": "array<i32>",
}
NUMBERS = {"I1": "bool"} | {name: name.lower() for name in "I8 I16 I32 I64 Index F32 F64".split()}
POISON = "#ub.poison"
VERBS = {"MemRead": "read", "MemWrite": "write", "MemAlloc": "alloc", "MemFree": "free"}
TRANSFORMERS = {
    r"\$_self|::llvm::cast<Type>\(\$_self\)": "{}", r".*getI1SameShape\(\$_self\)": "bool({})",
    r"::llvm::cast<[:\w]+>\(\$_self\)\.getElementType\(\)|SmallVector<Type, 2>.*getElementType\(\)\)": "elem({})",
}
# What C++ arguments and the printers of properties add to a format.
RESPELLINGS = {
    r'custom<DynamicIndexList>\((\$\w+, \$\w+), "{}", "[:\w]+Paren"\)': r"custom<DynamicIndexTuple>(\1)",
    r"\(\$overflowFlags\^\)\?": "(`overflow` `<` $overflowFlags^ `>`)?",
}


@dataclass
class Slot:
    name: str
    arity: str
    types: str
    effects: str
    tie: str = ""

    def __str__(self) -> str:
        types = self.types + f"={self.tie}" * bool(self.tie)
        return self.name + self.arity + f": {types}" * bool(types) + self.effects


def effect_text(effect: Record) -> str:
    verb = next(verb for class_name, verb in VERBS.items() if effect.is_a(class_name))
    return verb + (":Stack" if "Automatic" in effect["resource"] else ":Heap")


def undecorated(argument: Record) -> tuple[Record, list[Record]]:
    return (argument["constraint"], argument["decorators"]) if argument.is_a("OpVariable") else (argument, [])


def slot_of(argument: Record, name: str) -> Slot:
    constraint, decorators = undecorated(argument)
    arity = "..." if constraint.is_a("Variadic") else "?" if constraint.is_a("Optional") else ""
    while constraint.is_a("Variadic", "Optional"):
        constraint = constraint["baseType"]
    effects = "".join(f" @{effect_text(effect)}" for effect in decorators if effect.is_a("SideEffect"))
    return Slot(name, arity, constraint_text(constraint), effects)


def cases_text(enum: Record) -> str:
    cases = [(case["str"], case["value"]) for case in enum["enumerants"]]
    counted = all(value == i for i, (_, value) in enumerate(cases))
    return ",".join(word if counted else f"{word}={value}" for word, value in cases)


def bases(attr: Record) -> list[Record]:
    return [attr] + (bases(attr["baseAttr"]) if attr["baseAttr"] else [])


def enum_of(attr: Record) -> Record | None:
    for base in bases(attr):
        if base["enumerants"] or base["enum"]:
            return base["enum"] or base
    return None


def wrapped_enum(definition: Record) -> Record | None:
    """Returns the enum of an attribute whose one parameter is a C++ enum."""
    types = [parameter for parameter, _ in definition["parameters"]]
    name = types[0].rpartition("::")[2] if len(types) == 1 and isinstance(types[0], str) else ""
    return next((enum for enum in definition.all("EnumInfo") if enum["className"] == name), None)


def storage_of(attr: Record) -> str:
    return (attr["storageType"] or "").strip().rpartition("::")[2]


def dialect_kind(attr: Record) -> str:
    for definition in attr.all("AttrDef"):
        dialect, mnemonic = definition["dialect"], definition["mnemonic"]
        cpp_class = f"{dialect['cppNamespace'].rpartition('::')[2]}::{definition['cppClassName']}"
        if mnemonic and (attr["storageType"] or "").strip().endswith(cpp_class):
            is_bare = definition["assemblyFormat"] == "$value"
            return f"#{dialect['name']}<{mnemonic}>" if is_bare else f"#{dialect['name']}.{mnemonic}"
    return ""


class Table:
    def __init__(self, dialect: str, ops: list[Record]):
        self.dialect, self.ops, self.enums = dialect, ops, {}
        self.names = {op.name.partition("_")[2] or op.name: f"{dialect}.{op['opName']}" for op in ops}

    def text(self) -> str:
        rows = sorted({"\t".join(self.row(op)) for op in self.ops})
        for definition in self.ops[0].all("AttrDef"):
            enum = enum_of(definition) or wrapped_enum(definition)
            if enum:
                self.note_enum(dialect_kind(definition), enum)
        enums = [f"{name}\t{cells}" for name, cells in sorted(self.enums.items())]
        return "\n".join([HEADING.replace(" ", "\t"), *enums, *rows]) + "\n"

    def note_enum(self, name: str, enum: Record) -> None:
        if name.startswith(f"#{self.dialect}."):
            self.enums[name] = f"{cases_text(enum)}\t\"{enum['separator'] or ''}\""

    def kind(self, attr: Record) -> str:
        enum = enum_of(attr)
        if attr.is_a("Property"):
            if not enum:
                return "flag"
            name = f"#{self.dialect}.{attr['mnemonic'] or enum['className']}"
            self.note_enum(name, enum)
            return f"i{enum['bitwidth']}({name})"
        named = dialect_kind(attr)
        if named:
            return named
        if enum:
            return f"i{enum['bitwidth']}({cases_text(enum)})"
        if any(base.is_a("SymbolNameAttr") for base in bases(attr)):
            return "name"
        number = attr["valueType"] and NUMBERS.get(attr["valueType"].name)
        if number and storage_of(attr) in ("IntegerAttr", "FloatAttr"):
            return number
        return ATTR_KINDS.get(storage_of(attr), "any")

    def attr_text(self, attr: Record, name: str) -> str:
        kind = self.kind(attr)
        default = default_text(attr, kind)
        optional = bool(attr["isOptional"] or attr["defaultValue"] and not default)
        return f"{name}{'?' * optional}: {kind}" + f" {'~' if optional else '='} {default}" * bool(default)

    def named_ops(self, traits: list[Record], template: str) -> str:
        """Returns the ops that a trait such as HasParent<A, B> names, unless some are of another dialect."""
        for trait in traits:
            listed = re.match(rf"{template}<(.*)>", trait["trait"] or "")
            classes = listed[1].split(",") if listed else []
            names = [self.names.get(name.strip().rpartition("::")[2]) for name in classes]
            if names and all(names):
                return " ".join(names)
        return ""

    def row(self, op: Record) -> list[str]:
        operands, attrs = [], {}
        for i, (argument, name) in enumerate(op["arguments"]):
            constraint, _ = undecorated(argument)
            if constraint.is_a("AttrConstraint", "Property"):
                attrs[name] = self.attr_text(constraint, name)
            else:
                operands.append(slot_of(argument, name or f"operand{i}"))
        results = [slot_of(result, name or "result") for result, name in op["results"]]
        traits, form = flattened(op["traits"]), format_text(op)
        tie(operands, results, traits, form)
        effects = [effect_text(effect) for trait in traits for effect in trait["effects"] or []]
        acts = bool(effects) or any(slot.effects for slot in operands + results)
        names = trait_names(traits, results, acts) + ["ConstantLike"] * is_constant(traits, attrs)
        return [
            f"{self.dialect}.{op['opName']}", "; ".join(map(str, operands)), "; ".join(map(str, results)),
            "; ".join(attrs.values()), runs_text(op["regions"], "VariadicRegion"), " ".join(names), " ".join(effects),
            "", runs_text(op["successors"], "VariadicSuccessor"),
            self.named_ops(traits, "SingleBlockImplicitTerminator"), self.named_ops(traits, "HasParent"), form,
        ]


def default_text(attr: Record, kind: str) -> str:
    code, enum = attr["defaultValue"], enum_of(attr)
    if not code or kind == "unit" or "$_builder" in code:
        return ""
    if enum:
        symbol = code.rpartition("::")[2]
        is_zero = code == "{}"
        case = next(case for case in enum["enumerants"] if case["symbol"] == symbol or is_zero and not case["value"])
        return f"{kind}<{case['str']}>" if kind[0] == "#" else f"{case['value']} : {kind.partition('(')[0]}"
    if kind[0] == "#":
        return f"{kind}<{'' if code == '{}' else enum_word(attr, code)}>"
    if kind == "elements":
        return f"dense<1> : tensor<{code.count('(1)')}xi64>"
    if code == "{}":
        return {"array": "[]", "any": POISON}.get(kind, kind)
    return code if kind in ("bool", "flag", "string") else f"{code} : {kind}"


def enum_word(attr: Record, code: str) -> str:
    """Finds the word for a C++ constant such as Linkage::External."""
    class_name, symbol = code.split("::")[-2:]
    enum = next(enum for enum in attr.all("EnumInfo") if enum["className"] == class_name)
    return next(case["str"] for case in enum["enumerants"] if case["symbol"] == symbol)


def runs_text(entries: list, variadic: str) -> str:
    return "; ".join(name + "..." * constraint.is_a(variadic) for constraint, name in entries)


def flattened(traits: list[Record]) -> list[Record]:
    return [each for trait in traits for each in (flattened(trait["traits"]) if trait.is_a("TraitList") else [trait])]


def trait_name(trait: Record) -> str:
    return (trait["cppInterfaceName"] or trait["trait"] or "").partition("<")[0]


def is_constant(traits: list[Record], attrs: dict[str, str]) -> bool:
    """Passlens calls an op a constant only if its attribute `value` holds what it gives."""
    return "ConstantLike" in map(trait_name, traits) and "value" in attrs and POISON not in attrs["value"]


def trait_names(traits: list[Record], results: list[Slot], acts: bool) -> list[str]:
    theirs = set(map(trait_name, traits))
    names = sorted(ours for name, ours in TRAITS.items() if name in theirs)
    if "MemoryEffectOpInterface" in theirs:
        pass  # The effects are in C++, and so are left to the op's Go spec.
    elif "HasRecursiveMemoryEffects" in theirs:
        names.append("RecursiveEffects")
    elif "MemoryEffectOpInterface::Trait" in theirs and not acts:
        names.append("Pure" if "AlwaysSpeculatableImplTrait" in theirs else "NoEffects")
    if "InferTypeOpInterface" in theirs or "SameType" in names or results and all(slot.tie for slot in results):
        names.append("InfersType")
    if len(results) > 1 and "OpAsmOpInterface" not in theirs and results[0].name != "result":
        names.append("NamedResults")
    return names


def tie(operands: list[Slot], results: list[Slot], traits: list[Record], form: str) -> None:
    """Ties each slot to at most one other, and towards those whose types the format gives."""
    slots = {slot.name: slot for slot in operands + results}

    def source(name: str) -> str:
        return name in slots and re.sub(r".*\(|\)", "", slots[name].tie)

    def bind(name: str, to: str, via: str = "{}") -> bool:
        root = to
        while root != name and source(root):
            root = source(root)
        is_free = name in slots and not slots[name].tie and root != name
        if is_free:
            slots[name].tie = via.format(to)
        return is_free

    def bind_all(names: list[str]) -> None:
        first = min(names, key=lambda name: (name in slots, not source(name), f"type(${name})" not in form))
        for name in names:
            bind(name, first)

    for trait in traits:
        code = " ".join((trait["transformer"] or "").split())
        via = next((via for pattern, via in TRANSFORMERS.items() if re.fullmatch(pattern, code)), None)
        if via:
            bind(trait["rhs"], trait["lhs"], via)
    for trait in traits:
        if trait.is_a("AllTypesMatch"):
            bind_all(trait["values"])
        elif trait_name(trait) == "SameTypeOperands":
            bind_all([slot.name for slot in operands])


def format_text(op: Record) -> str:
    form = " ".join((op["assemblyFormat"] or "").split())
    for pattern, replacement in RESPELLINGS.items():
        form = re.sub(pattern, replacement, form)
    return form


def main() -> None:
    for dialect, sources in SOURCES.items():
        ops = [op for source in sources for op in read_ops(Path(sys.argv[1]), source)]
        table = Table(dialect, [op for op in ops if op["opDialect"]["name"] == dialect])
        folder = Path(__file__).parent.parent / dialect
        folder.mkdir(exist_ok=True)
        (folder / f"{dialect}.tsv").write_text(table.text())


main()
