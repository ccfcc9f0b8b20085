// Packs the file that the first argument names into the second, with Zstandard's own encoder at its best usual level.
import { readFileSync, writeFileSync } from "node:fs";
import { Zstd } from "@hpcc-js/wasm-zstd";

const [from, to] = process.argv.slice(2);
const zstd = await Zstd.load();
writeFileSync(to, zstd.compress(readFileSync(from), 19));
