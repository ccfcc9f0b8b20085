"""Writes core/read/tflite/schema.tsv: the operators, options and enums of TensorFlow Lite's files.

Usage: python tflite.py, with a Python in which TensorFlow is installed.

A row is an enum or a table. An enum lists its cases from 0 on. A table lists its fields by slot, each as NAME:KIND or
NAME:KIND=DEFAULT, and "-" for a slot that is no longer used. A kind is a number's type, bool or string; [KIND] is a
vector, and KIND/ENUM is a number that stands for a case.
"""

import re
import sysconfig
from pathlib import Path

PACKAGE = Path(sysconfig.get_path("purelib")) / "tensorflow"
SOURCE = (PACKAGE / "lite/python/schema_py_generated.py").read_text()
KINDS = {
    "Bool": "bool", "Int8": "i8", "Uint8": "u8", "Int32": "i32", "Uint32": "u32", "Int64": "i64", "Float32": "f32",
}
# The generated code does not say which enum a field has.
ENUM_OF_FIELD = {
    "padding": "Padding", "fused_activation_function": "ActivationFunctionType", "kernel_type": "LSTMKernelType",
    "weights_format": "FullyConnectedOptionsWeightsFormat", "mode": "MirrorPadMode", "combiner": "CombinerType",
    "type": "LSHProjectionType", "reduce_function": "ReduceWindowFunction", "algorithm": "RngAlgorithm",
    "comparison_direction": "StablehloComparisonDirection", "compare_type": "StablehloComparisonType",
    "precision_config": "StablehloPrecisionConfig",
    **dict.fromkeys("quantized_bias_type in_data_type out_data_type output_type out_type idx_out_type key_dtype "
                    "value_dtype".split(), "TensorType"),
}


def body_of(name):
    return re.search(rf"^class {name}\(object\):\n(.*?)^(?=\S)", SOURCE, re.M | re.S)[1]


def cases(enum):
    found = re.findall(r"(\w+) = (\d+)", body_of(enum))
    assert [int(value) for _, value in found] == list(range(len(found))), enum
    return [re.sub(r"^STABLEHLO_COMPARISON_(DIRECTION|TYPE)_", "", name) for name, _ in found]


def field(table, camel, stored, default):
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", camel).lower()
    element = re.search(rf"def {camel}AsNumpy.*?number_types\.(\w+)Flags, o\)", body_of(table), re.S)
    if stored == "UOffsetTRelative" and not element:
        return f"{name}:string"
    kind = KINDS[element[1] if element else stored]
    if name in ENUM_OF_FIELD and kind != "i64":  # StableHLO's padding is numbers
        kind += "/" + ENUM_OF_FIELD[name]
    return f"{name}:[{kind}]" if element else f"{name}:{kind}" + (f"={default}" if float(default) else "")


def fields(table):
    adders = re.findall(rf"^def {table}Add(\w+)\(.*\n +builder\.Prepend(\w+)Slot\((\d+), .*, (\S+)\)", SOURCE, re.M)
    by_slot = {int(slot): field(table, camel, stored, default) for camel, stored, slot, default in adders}
    return [by_slot.get(slot, "-") for slot in range(max(by_slot, default=-1) + 1)]


unions = ["BuiltinOptions", "BuiltinOptions2"]
enums = ["BuiltinOperator", *unions, *sorted(set(ENUM_OF_FIELD.values()) - {"TensorType"})]
rows = [("enum", name, cases(name)) for name in enums]
rows += [("table", name, fields(name)) for union in unions for name in cases(union)[1:]]
lines = [f"{kind}\t{name}\t{' '.join(items)}\n" for kind, name, items in rows if items]
(Path(__file__).parents[2] / "read/tflite/schema.tsv").write_text("".join(lines))
