"""Writes the files that the Go tests of graphdef and savedmodel read, each with TensorFlow's results beside it.

Usage: python record.py, with TensorFlow's Python.
"""

import gzip
import json
import os
import re
import sys
import tempfile
import zipfile
from pathlib import Path

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", JAX_PLATFORMS="cpu")
sys.dont_write_bytecode = True
import numpy as np
import tensorflow as tf
from google.protobuf import text_format

import models

GRAPHS, SAVED = Path(__file__).parent, Path(__file__).parents[2] / "savedmodel/testdata"
WEIGHTS = models.floats(3, 2)


def dense(x, w=WEIGHTS):
    with tf.name_scope("dense"):
        return tf.nn.relu(x @ w)


@models.module
def saved_dense(m):
    m.w = tf.Variable(WEIGHTS, name="w")
    return lambda x: {"y": dense(x, m.w)}, {"x": -models.floats(2, 3)}  # so that the relu lets some through


def note(cases: dict, name: str, arguments, results, **more) -> None:
    def numbers(x):
        return [float(f"{number:.7g}") for number in np.ravel(x).astype(float)]
    given = [np.asarray(x).tolist() for x in arguments]
    cases[name] = {"arguments": given, "results": list(map(numbers, results)), **more}


def write(folder: Path, cases: dict) -> None:
    lines = [f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items()]
    (folder / "results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_graphs() -> None:
    cases = {}
    makers = {name: make for name, make in models.GRAPHS.items() if not name.startswith("frozen")}
    for name, make in {"dense": models.graph(dense, models.floats(2, 3)), **makers}.items():
        graph_def, arguments = make()
        fetches = [node.name for node in graph_def.node if re.fullmatch(r"result_\d+", node.name)]
        with tf.Graph().as_default(), models.v1.Session() as session:
            tf.import_graph_def(graph_def, name="")
            results = session.run([f"{name}:0" for name in fetches], {"x:0": arguments["x"]})
        data = graph_def.SerializeToString(deterministic=True)
        files = {f"{name}.pb.gz": gzip.compress(data, mtime=0)}
        if name == "dense":
            files = {"dense.pb": data, "dense.pbtxt": text_format.MessageToString(graph_def).encode()}
        for file, content in files.items():
            (GRAPHS / file).write_bytes(content)
            note(cases, file, arguments.values(), results, fetches=fetches)
    write(GRAPHS, cases)


def pack(folder: str, name: str) -> None:
    with zipfile.ZipFile(SAVED / name, "w") as archive:
        for path in sorted(p for p in Path(folder).rglob("*") if p.is_file()):
            archive.writestr(zipfile.ZipInfo(str(path.relative_to(folder))), path.read_bytes(), zipfile.ZIP_DEFLATED)


def record_saved_models() -> None:
    cases = {}
    savers = {name: save for name, save in models.SAVED.items() if not name.startswith("keras")}
    for name, save in {"dense": saved_dense, **savers}.items():
        with tempfile.TemporaryDirectory() as folder:
            arguments = {key: tf.constant(x) for key, x in sorted(save(folder).items())}
            loaded = tf.saved_model.load(folder)
            results = loaded.signatures["serving_default"](**arguments)
            pack(folder, f"{name}.zip")
        note(cases, f"{name}.zip", arguments.values(), [y for _, y in sorted(results.items())])
    with tempfile.TemporaryDirectory() as folder:
        x, y = models.without_signatures(folder)
        pack(folder, "without_signatures.zip")
    note(cases, "without_signatures.zip", [x], [y], function="inner.scale")
    write(SAVED, cases)


SAVED.mkdir(exist_ok=True)
record_graphs()
record_saved_models()
