#!/usr/bin/env python3
"""Writes mlir-opt's log of each program here: record.py MLIR_OPT

Each archive's answer.json is what the program gives as machine code, after that same pipeline.
"""

import lzma
import re
import subprocess
import sys
from pathlib import Path

for archive in Path(__file__).parent.glob("*.txtar"):
    parts = re.split(r"^-- (.+) --\n", archive.read_text(), flags=re.M)
    files = dict(zip(parts[1::2], parts[2::2]))
    command = [
        sys.argv[1], "--pass-pipeline=" + files["pipeline"].strip(), "--mlir-disable-threading",
        "--mlir-print-ir-before-all", "--mlir-print-ir-after-all", "--mlir-print-ir-module-scope",
    ]
    log = subprocess.run(command, input=files["program.mlir"].encode(), capture_output=True, check=True).stderr
    archive.with_suffix(".log.xz").write_bytes(lzma.compress(log))
