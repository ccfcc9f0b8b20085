"""Writes the op tables of the dialects that TensorFlow ships. core/opspec describes their notation.

Usage: python3 tensorflow.py SHARED, where SHARED holds corpus/ops.tsv and reference/tfmlir.py, after `reference/setup`.
"""

import csv
import re
import sys
from pathlib import Path

SHARED = Path(sys.argv[1])
sys.path.append(str(SHARED / "reference"))
sys.dont_write_bytecode = True

import headers  # noqa: E402
import probe  # noqa: E402
import tfmlir  # noqa: E402

TABLES = {
    "tf": "tf/ops/tf.tsv", "tf_saved_model": "tf/ops/tf_saved_model.tsv", "tf_device": "device/tf_device.tsv",
    "tf_executor": "executor/tf_executor.tsv", "tfl": "tfl/tfl.tsv", "quantfork": "quant/quantfork.tsv",
    "stablehlo": "stablehlo/stablehlo.tsv", "mhlo": "stablehlo/mhlo.tsv", "chlo": "stablehlo/chlo.tsv",
}
TRAITS = {
    "Pure": "Pure", "IsTerminator": "Terminator", "ConstantLike": "ConstantLike", "IsCommutative": "Commutative",
    "IsIdempotent": "Idempotent", "IsInvolution": "Involution", "IsIsolatedFromAbove": "IsolatedFromAbove",
    "SingleBlockImplicitTerminator": "SingleBlock", "HasRecursiveMemoryEffects": "RecursiveEffects",
    "CallOpInterface": "Call", "NoConstantFold": "NoConstantFold", "CannotDuplicate": "CannotDuplicate",
    "InferTypeOpInterface": "InfersType", "SameOperandsAndResultShape": "SameShape",
    "SameOperandsAndResultType": "SameType", "SameOperandsAndResultTypeResolveRef": "SameTypeResolveRef",
    "ResultsBroadcastableShape": "Broadcastable", "AttrSizedOperandSegments": "OperandSegments",
    "GetResourceInstanceInterface": "ResourceInstance", "QuantizableResult": "Quantizable",
    "SameScalesOpInterface": "SameScales", "AffineQuantizedOpInterface": "AffineQuantized",
    "FixedOutputRangeInterface": "FixedOutputRange",
}
HEADER_TRAITS = {
    "AttrSizedResultSegments": "ResultSegments", "SameOperandsAndResultElementType": "SameElements",
    "SameOperandsAndResultElementTypeResolveRef": "SameElements", "SameOperandsElementType": "SameOperandElements",
    "CompatibleOperandsAndResultType": "CompatibleTypes",
}
ATTR_KINDS = {
    "BoolAttr": "bool", "StringAttr": "string", "ArrayAttr": "array", "TypeAttr": "type", "UnitAttr": "unit",
    "SymbolRefAttr": "symbol", "FlatSymbolRefAttr": "symbol", "DictionaryAttr": "dict", "IntegerAttr": "int",
    "FloatAttr": "float", "ElementsAttr": "elements", "DenseIntElementsAttr": "elements", "DenseElementsAttr": "elements",
    "DenseI64ArrayAttr": "array<i64>", "DenseBoolArrayAttr": "array<i1>", "DenseI32ArrayAttr": "array<i32>",
}
# ops.tsv calls an op Pure only if it may also be speculated. Of the HLO dialects' other ops, only these have effects.
ACTING = """all_gather all_reduce all_to_all async_done async_start async_update collective_broadcast collective_permute
    composite custom_call fusion infeed outfeed partition_id recv reduce_scatter rng rng_get_and_update_state send
    trace""".split()
# These declare their effects in C++, where ops.tsv does not see them.
FURTHER_EFFECTS = {"tf.TPUExecute": "TPUExecuteSideEffect", "tf.TPUExecuteAndUpdateVariables": "TPUExecuteSideEffect"}


def effect(name: str) -> str:
    if name == "GlobalIterIdEffect":
        return "read:GlobalIterId"
    resource, verb = re.fullmatch(r"(.*?)(Read|Write|Alloc|Free)?(?:SideEffect|Effect)?", name).groups()
    return f"{(verb or 'write').lower()}:{resource}"


def attr_kind(cpp_class: str, demand: str) -> str:
    if demand.startswith("string attribute whose value is"):
        return "string(" + ",".join(re.findall(r"(?:value is|, or) (\w*)", demand)) + ")"
    number = re.match(r"(\d+)-bit (signless integer|float) attribute", demand)
    if number and cpp_class in ("IntegerAttr", "FloatAttr"):
        return ("f" if number[2] == "float" else "i") + number[1]
    return ATTR_KINDS.get(cpp_class, "any")


def attrs_cell(row: dict, declared, required: set, demands: dict) -> str:
    entries = []
    for entry in filter(None, row["properties"].split("; ")):
        name, _, default = entry.partition(" = ")
        kind = attr_kind(declared.attr_classes.get(headers.squeezed(name), ""), demands.get(name, ""))
        if not name.endswith("SegmentSizes"):
            entries.append(f"{name}{'?' * (name not in required)}: {kind}" + f" = {default}" * bool(default))
    return "; ".join(entries)


def slots_cell(slots: list, effects: dict) -> str:
    def spell(slot) -> str:
        own = "".join(f" @{effect(name)}" for name in effects.get(slot.name, []))
        return slot.name + slot.arity + f": {slot.constraint}" * bool(slot.constraint) + own

    return "; ".join(map(spell, slots))


def respell(slots: list, names: list[str]) -> None:
    """Accessors lose a name's case and underscores."""
    spellings = {headers.squeezed(name): name for name in names}
    for slot in slots:
        slot.name = spellings.get(headers.squeezed(slot.name), slot.name)


def traits_cell(row: dict, declared) -> str:
    dialect, _, short = row["op"].partition(".")
    traits = [TRAITS[name] for name in row["traits"].split()]
    traits += sorted({ours for theirs, ours in HEADER_TRAITS.items() if theirs in declared.traits})
    if "OpAsmOpInterface" in declared.traits and len(declared.results) > 1:
        traits.append("NamedResults")
    if dialect.endswith("hlo") and short not in ACTING and not {"Pure", "RecursiveEffects"} & set(traits):
        traits.append("NoEffects")
    return " ".join(traits)


def table_row(prober: probe.Prober, row: dict, declared, outputs: list[str]) -> list[str]:
    specimen = probe.Specimen(prober, row["op"], declared)
    names = [entry.partition(" = ")[0] for entry in filter(None, row["properties"].split("; "))]
    learned = probe.isolated(lambda: (*specimen.learn_attrs(names), specimen.attrs))
    required, demands, specimen.attrs = learned or (set(), {}, specimen.attrs)
    specimen.learn_slots()
    operands = [re.fullmatch(r"(\w+)(?:\.\.\.)?:?(.*)", operand).groups() for operand in row["operands"].split()]
    respell(declared.operands, [name for name, _ in operands])
    respell(declared.results, outputs + ["falseOutput", "trueOutput"])
    operand_effects = {name: listed.split("+") for name, listed in operands if listed}
    effects = " ".join(map(effect, FURTHER_EFFECTS.get(row["op"], row["effects"]).split()))
    return [row["op"], slots_cell(declared.operands, operand_effects), slots_cell(declared.results, {}),
            attrs_cell(row, declared, required, demands), slots_cell(declared.regions, {}),
            traits_cell(row, declared), effects, row["derived attributes"]]


def rows_of(path: Path) -> list[dict]:
    with path.open() as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def main() -> None:
    declarations, prober = headers.read(tfmlir.PREFIX / "include"), probe.Prober()
    outputs = {"tf." + row["op"]: re.findall(r"(\w+):", row["outputs"]) for row in rows_of(SHARED / "corpus/formats/opdefs.tsv")}
    lines = {dialect: ["op\toperands\tresults\tattributes\tregions\ttraits\teffects\tderived"] for dialect in TABLES}
    for row in sorted(rows_of(SHARED / "corpus/ops.tsv"), key=lambda row: row["op"]):
        dialect = row["op"].partition(".")[0]
        if dialect in TABLES:
            cells = table_row(prober, row, declarations[row["op"]], outputs.get(row["op"], []))
            lines[dialect].append("\t".join(cells))
    for dialect, path in TABLES.items():
        (Path(__file__).parent.parent / path).write_text("\n".join(lines[dialect]) + "\n")


main()
