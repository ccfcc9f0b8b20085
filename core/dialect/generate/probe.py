"""Finds out what an op's verifier demands, by showing it ops that are wrong in one place."""

import ctypes
import os
import pickle
import re

import tfmlir

STRANGER = "!probe.stranger"
TF_ELEMENTS = "string resource variant qint8 qint16 qint32 quint8 quint16".split()
QUANTIZED = [f"!quant.uniform<{storage}:f32, 1.0>" for storage in ("i8", "u8", "i16", "i32", "i4")]
# Each word of a constraint, with the types that stand for it. Any one of them is enough.
ELEMENTS = {
    **{t: [t] for t in "i1 i4 i8 i16 i32 i64 ui4 ui8 ui16 ui32 ui64 f16 bf16 f32 f64 index".split()},
    "narrow": ["f8E4M3FN", "f8E5M2"],
    "complex": ["complex<f32>", "complex<f64>"],
    "quant": QUANTIZED,
    **{f"!tf_type.{name}": [f"!tf_type.{name}"] for name in TF_ELEMENTS},
}
FAMILIES = {
    "float": "f16 bf16 f32 f64".split(),
    "int": "i8 i16 i32 i64".split(),
    "uint": "ui8 ui16 ui32 ui64".split(),
}
OTHER_TYPES = {
    "none": "none", "tuple": "tuple<>", "!stablehlo.token": "!stablehlo.token", "!mhlo.token": "!mhlo.token",
    "!tf_executor.control": "!tf_executor.control", "!tf_executor.token": "!tf_executor.token",
    "!tfl.control": "!tfl.control",
}
SHAPES = ["*x", "?x", *("1x" * rank for rank in range(6))]
VALUES = """0 1 2 0:i32 1:i32 2:i32 0.0:f32 1.0 true "" [] [1] [1,1] [1,1,1,1] [1,1,1,1,1] [f32] [@f] [""] @f f32 unit {}
    tensor<f32> array<i64> array<i64:1> array<i1> dense<1>:tensor<1xi64> dense<1>:tensor<1x2xi64> dense<1>:tensor<1xi32>
    dense<1.0>:tensor<2xf32> #tf_type.shape<> #tf_type.func<@f,{}> [#tf_type.shape<>] #D.dot<> #D.gather<index_vector_dim=0>
    #D.scatter<index_vector_dim=0> #D.conv<[b,f]x[i,o]->[b,f]> #D.channel_handle<handle=1,type=1> #D<comparison_direction~LT>
    #D<fft_type~FFT> #D<rng_algorithm~DEFAULT> #D.rng_algorithm<DEFAULT> #D<rng_distribution~NORMAL> #D.rng_distribution<NORMAL>
    #D<transpose~TRANSPOSE> #tfl<mirror_pad_attr~REFLECT> #tfl<const_bytes:"0x00">""".split()


def isolated(work):
    """Returns what work gives, or None if TensorFlow aborts on it."""
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        os.close(2)
        try:
            os.write(writer, pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as stream:
        data = stream.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else None


class Prober:
    def __init__(self) -> None:
        self.compiler = tfmlir.Compiler()
        self.constraints = {}  # by dialect and the verifier's words: the notation, and a type that fits

    def complaint(self, text: str) -> str:
        status, holder = tfmlir._buffer(), tfmlir._buffer()
        self.compiler.call(
            "tensorflow::DeserializeMlirModule(llvm::StringRef, mlir::MLIRContext*, mlir::OwningOpRef<mlir::ModuleOp>*)",
            status, *tfmlir._text(text.encode()), self.compiler.context, holder)
        if ctypes.c_size_t.from_address(holder).value:
            return ""
        return str(tfmlir.StringRef.from_address(ctypes.c_size_t.from_address(status).value + 8))


class Specimen:
    """One op in generic form, with one value in each slot."""

    def __init__(self, prober: Prober, name: str, declared) -> None:
        self.prober, self.name, self.declared = prober, name, declared
        self.dialect = name.partition(".")[0]
        self.types = {"operand": [STRANGER] * len(declared.operands), "result": [STRANGER] * len(declared.results)}
        self.attrs = {}
        for kind, trait in (("operand", "AttrSizedOperandSegments"), ("result", "AttrSizedResultSegments")):
            if trait in declared.traits:
                self.attrs[kind + "SegmentSizes"] = f"array<i32: {', '.join('1' * len(self.types[kind]))}>"

    def complaint(self) -> str:
        operands, results = self.types["operand"], self.types["result"]
        names = [f"%a{i}" for i in range(len(operands))]
        regions = ", ".join(["{}"] * len(self.declared.regions))
        attrs = ", ".join(f"{name} = {value}" for name, value in self.attrs.items())
        op = f'"{self.name}"({", ".join(names)}) {f"({regions})" * bool(regions)} {{{attrs}}}'
        arguments = ", ".join(f"{name}: {t}" for name, t in zip(names, operands))
        signature = f"({', '.join(operands)}) -> ({', '.join(results)})"
        return self.prober.complaint(f'"probe.holder"() ({{ ^bb0({arguments}): {op} : {signature} }}) : () -> ()\n')

    def learn_attrs(self, names: list[str]) -> tuple[set[str], dict[str, str]]:
        """Returns the required attributes, and the verifier's words for each one's constraint. It leaves valid ones set."""
        required, demands = set(), {}
        while missing := re.search(r"requires attribute '(\w+)'", self.complaint()):
            required.add(missing[1])
            if not self.fit(missing[1]):
                return required, demands
        for name in names:
            kept = dict(self.attrs)
            for wrong in ('"?"', "0 : i7", "0.0 : f16"):
                self.attrs[name] = wrong
                if unfit := re.search(rf"attribute '{name}' failed to satisfy constraint: (.*)", self.complaint()):
                    demands[name] = unfit[1]
            self.attrs = kept
        return required, demands

    def fit(self, name: str) -> bool:
        """Gives an attribute a value that is accepted, if there is one among those tried."""
        self.attrs[name] = '"?"'
        words = [f'"{word}"' for word in re.findall(r"value is (\w+)", self.complaint())]
        for value in words + VALUES:
            self.attrs[name] = value.replace("#D", "#" + self.dialect).replace("~", " ")
            complaint = self.complaint()
            is_read = not complaint or f"'{self.name}' op" in complaint and "properties" not in complaint
            if is_read and f"attribute '{name}'" not in complaint:
                return True
        del self.attrs[name]
        return False

    def learn_slots(self) -> None:
        for kind, slots in (("operand", self.declared.operands), ("result", self.declared.results)):
            for i, slot in enumerate(slots):
                demand = re.search(rf"{kind} #{i} must be (?:variadic of )?(.*), but got", isolated(self.complaint) or "")
                if not demand:
                    continue
                key = self.dialect, demand[1]
                if key not in self.prober.constraints:
                    self.prober.constraints[key] = self.learn_constraint(kind, i)
                slot.constraint, self.types[kind][i] = self.prober.constraints[key]

    def learn_constraint(self, kind: str, i: int) -> tuple[str, str]:
        def accepts(t: str) -> bool:
            self.types[kind][i] = t
            return f"{kind} #{i} must be" not in self.complaint()

        def accepted(types: list[str]) -> list[str]:
            together = isolated(lambda: list(filter(accepts, types)))
            if together is not None:
                return together
            return [t for t in types if isolated(lambda: accepts(t)) is not False]

        samples = [t for types in ELEMENTS.values() for t in types]
        tensors = accepted([f"tensor<{shape}{t}>" for shape in SHAPES for t in samples])
        others = accepted([*OTHER_TYPES.values(), "f32", "memref<f32>", "vector<1xf32>"])
        fitting = (tensors + others + [STRANGER])[0]
        if not tensors + others or set(others) - set(OTHER_TYPES.values()):
            return "", fitting
        words = [word for word, types in ELEMENTS.items()
                 if any(f"tensor<{shape}{t}>" in tensors for shape in SHAPES for t in types)]
        shapes = [shape for shape in SHAPES if any(f"tensor<{shape}{t}>" in tensors for t in samples)]
        choices = [f"{container(shapes)}({','.join(shortened(words))})"] * bool(tensors)
        return "|".join(choices + [word for word, t in OTHER_TYPES.items() if t in others]), fitting


def container(shapes: list[str]) -> str:
    ranks = [shape.count("x") for shape in shapes if shape not in ("*x", "?x")]
    if len(ranks) == 1 and "*x" not in shapes:
        return f"rank{ranks[0]}"
    return "tensor" if "*x" in shapes else "ranked"


def shortened(words: list[str]) -> list[str]:
    """A family stands for all its widths, also those that newer compilers add."""
    if set(ELEMENTS) - set(words) <= {"index", "quant", "i4", "ui4"}:
        return ["any"]
    for family, members in FAMILIES.items():
        if set(members) <= set(words):
            absorbed = members + {"float": ["narrow"], "int": ["i4"], "uint": ["ui4"]}[family]
            words = [family] + [word for word in words if word not in absorbed]
    return sorted({"float" if word == "narrow" else word for word in words})
