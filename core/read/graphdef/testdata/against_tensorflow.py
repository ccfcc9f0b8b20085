"""Holds Passlens against TensorFlow, on models that it makes anew and on those of the shared corpus.

Usage: python against_tensorflow.py PASSLENS [CORPUS/formats] [--only WORD], with TensorFlow's Python.

Each model must run in the simulator to TensorFlow's results, as it is and after each pipeline, and so must each of
those forms in TensorFlow once it is exported. A GraphDef must also have the ops that TensorFlow's importer gives.
"""

import argparse
import collections
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", JAX_PLATFORMS="cpu")
sys.dont_write_bytecode = True
import numpy as np
import tensorflow as tf
from google.protobuf import text_format

import models

v1 = tf.compat.v1
PIPELINES = ["", "tf-freeze-model", "tf-freeze-model,tf-functional-control-flow-to-regions,inline,cse"]


@dataclass
class Case:
    name: str
    path: Path
    arguments: dict
    results: dict
    is_graph: bool
    signature: str = "serving_default"


def passlens(*words) -> str:
    done = subprocess.run([args.passlens, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip()[-300:])
    return done.stdout


def read_graph(path: Path):
    data = path.read_bytes()
    return text_format.Parse(data, v1.GraphDef()) if path.suffix == ".pbtxt" else v1.GraphDef.FromString(data)


def run_graph(graph_def, arguments: dict, fetches, initialize=False) -> list:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        if initialize and any(node.name == "init" for node in graph_def.node):
            session.run("init")
        return session.run([f"{name}:0" for name in fetches], {f"{name}:0": x for name, x in arguments.items()})


def agree(got, case: Case) -> None:
    assert len(got) == len(case.results), f"{len(got)} results"
    for have, want in zip(got, case.results.values()):
        np.testing.assert_allclose(np.ravel(have).astype(float), np.ravel(want).astype(float), rtol=1e-4, atol=1e-4)


def simulate(case: Case, path: Path, flags: list) -> None:
    inputs = folder / "in.json"
    inputs.write_text(json.dumps({"arguments": [np.asarray(x).tolist() for x in case.arguments.values()]}))
    flags = flags + ["--function", case.signature] * (not case.is_graph)
    report = passlens("run", path, *flags, "--inputs", inputs, "--precision", "f32", "--json")
    agree(json.loads(report)["results"], case)


def transform(case: Case, flags: list, pipeline: str, suffix: str) -> Path:
    passlens("opt", case.path, *flags, "-p", pipeline, "-o", folder / f"out{suffix}")
    return folder / f"out{suffix}"


def export(case: Case, flags: list, pipeline: str, suffix: str) -> None:
    graph_def = read_graph(transform(case, flags, pipeline, suffix))
    agree(run_graph(graph_def, case.arguments, case.results, initialize=not case.is_graph), case)


def count_ops(case: Case) -> None:
    text = tf.mlir.experimental.convert_graph_def(read_graph(case.path), pass_pipeline="")
    want = collections.Counter(re.findall(r'"(tf\.\w+)"\(', text))
    got = {op: n for op, n in json.loads(passlens("stats", case.path, "--json"))["ops"].items() if op[:3] == "tf."}
    assert got == want, set(got.items()) ^ set(want.items())


def checks(case: Case):
    ends = ["--feed", ",".join(case.arguments), "--fetch", ",".join(case.results)] * case.is_graph
    kinds = {node.op for node in read_graph(case.path).node} if case.is_graph else set()
    # Branches and loops of TensorFlow 1 have no straight-line form, and its runtime here has no TPU.
    pipelines = PIPELINES[:1] if kinds & {"Switch", "TPUReplicateMetadata"} else PIPELINES
    exports = "TPUReplicateMetadata" not in kinds and case.signature == "serving_default"
    yield "run", lambda: simulate(case, case.path, ends)
    if case.is_graph:
        yield "count ops", lambda: count_ops(case)
        yield "export and import", lambda: simulate(case, transform(case, [], "", ".pbtxt"), ends)
    if case.is_graph and exports:
        yield "export without ends", lambda: export(case, [], "", ".pbtxt")
    for pipeline in pipelines:
        if pipeline:
            yield f"run after {pipeline}", lambda: simulate(case, transform(case, ends, pipeline, ".mlir"), [])
        if exports:
            yield f"export after {pipeline or 'import'}", lambda: export(case, ends, pipeline, ".pb")


def corpus_cases():
    for line in gzip.open(args.corpus / "cases.jsonl.gz") if args.corpus else []:
        c = json.loads(line)
        if c["format"] in ("graphdef", "savedmodel") and args.only in c["name"]:
            yield Case(c["name"], args.corpus / c["file"], dict(zip(c["feeds"], c["arguments"])),
                       dict(zip(c["fetches"], c["results"])), c["format"] == "graphdef",
                       c.get("signature", "serving_default"))


def fresh_cases():
    for name, make in models.GRAPHS.items():
        if args.only in name:
            graph_def, arguments = make()
            fetches = [node.name for node in graph_def.node if re.fullmatch(r"result_\d+", node.name)]
            (folder / f"{name}.pb").write_bytes(graph_def.SerializeToString())
            results = dict(zip(fetches, run_graph(graph_def, arguments, fetches)))
            yield Case(name, folder / f"{name}.pb", arguments, results, True)
    for name, save in models.SAVED.items():
        if args.only in name:
            arguments = dict(sorted(save(str(folder / name)).items()))
            loaded = tf.saved_model.load(str(folder / name))
            results = loaded.signatures["serving_default"](**{key: tf.constant(x) for key, x in arguments.items()})
            yield Case(name, folder / name, arguments, dict(sorted(results.items())), False)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("passlens")
parser.add_argument("corpus", type=Path, nargs="?")
parser.add_argument("--only", default="", help="take only the models whose names have this word")
parser.add_argument("--keep", type=Path, help="leave the files in this folder")
args, tally = parser.parse_args(), collections.Counter()
with tempfile.TemporaryDirectory() as scratch:
    folder = args.keep or Path(scratch)
    for cases in (corpus_cases(), fresh_cases()):
        for case in cases:
            tally["models"] += 1
            for label, check in checks(case):
                try:
                    check()
                    tally["passed"] += 1
                except Exception as error:
                    tally["failed"] += 1
                    print(f"{case.name}, {label}: {' '.join(str(error).split())[:400]}", flush=True)
print(dict(tally))
sys.exit(tally["failed"] > 0)
