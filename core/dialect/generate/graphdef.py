"""Writes the tables of core/read/graphdef: the fields of TensorFlow's messages, and the signatures of its ops.

Usage: python -P graphdef.py SHARED, with TensorFlow's Python, where SHARED holds corpus/formats/opdefs.tsv.
"""

import re
import sys
from pathlib import Path

from google.protobuf.descriptor import FieldDescriptor as Field
from tensorflow.core.protobuf import saved_model_pb2, tensor_bundle_pb2, trackable_object_graph_pb2

FOLDER = Path(__file__).parents[2] / "read/graphdef"
ROOTS = [saved_model_pb2.SavedModel, tensor_bundle_pb2.BundleHeaderProto, tensor_bundle_pb2.BundleEntryProto,
         trackable_object_graph_pb2.TrackableObjectGraph]
# No reader looks into these.
SKIPPED = """Any BoolValue BytesList ExperimentalDebugInfo FloatList AnyList Int64List FullTypeDef FunctionSpec
    GraphDebugInfo OpDeprecation RegisteredSaver SavedUserObject SaveableObjectsEntry SlotVariableReference
    StructuredValue TypeSpecProto""".split()
SCALARS = {
    Field.TYPE_STRING: "bytes", Field.TYPE_BYTES: "bytes", Field.TYPE_BOOL: "bool", Field.TYPE_INT32: "int",
    Field.TYPE_INT64: "int", Field.TYPE_UINT32: "uint", Field.TYPE_UINT64: "uint", Field.TYPE_FLOAT: "float",
    Field.TYPE_DOUBLE: "double", Field.TYPE_FIXED32: "fixed32",
}


def short(descriptor) -> str:
    return descriptor.full_name.removeprefix("tensorflow.")


def describe(message, rows: dict) -> None:
    if short(message) in rows:
        return
    cells = rows[short(message)] = []
    for field in message.fields:
        if field.enum_type:
            kind = "#" + short(field.enum_type)
            rows[kind] = [f"{case.name} {case.number}" for case in field.enum_type.values]
        elif not field.message_type:
            kind = SCALARS[field.type]
        elif field.message_type.name in SKIPPED:
            kind = "skipped"
        else:
            kind = short(field.message_type)
            describe(field.message_type, rows)
        cells.append(f"{field.name} {field.number} {kind}" + "..." * (field.label == Field.LABEL_REPEATED))


def signature(row: str) -> str:
    """Keeps of the attributes only their defaults, and of the inputs only their types. A list of types gets dots."""
    op, inputs, outputs, attributes = row.split("\t")
    for name in re.findall(r"(\w+): list\(type\)", attributes):
        inputs, outputs = (re.sub(rf"(: |Ref\(){name}\b", r"\g<0>...", cell) for cell in (inputs, outputs))
    types = [entry.rpartition(": ")[2] for entry in inputs.split("; ") if entry]
    defaults = re.findall(r"(\w+): [\w()]+ = (.*?)(?=; \w+: |$)", attributes)
    return "\t".join([op, "; ".join(types), outputs, *(f"{name} {value}" for name, value in defaults)])


def main() -> None:
    rows = {}
    for root in ROOTS:
        describe(root.DESCRIPTOR, rows)
    lines = ["\t".join([name, *cells]) + "\n" for name, cells in sorted(rows.items())]
    (FOLDER / "proto/messages.tsv").write_text("".join(lines))
    ops = (Path(sys.argv[1]) / "corpus/formats/opdefs.tsv").read_text().splitlines()[1:]
    (FOLDER / "opdefs.tsv").write_text("".join(signature(row) + "\n" for row in ops))


main()
