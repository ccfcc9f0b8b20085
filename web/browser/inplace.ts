// Gives the engine the bytes of a large file as it asks for them. Only a worker may wait for those.
import { release } from "./bridge";
import { sizeOf, standsIn } from "./large";

// TypeScript cannot load the types of a worker beside those of a page.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

type Slicer = (start: number, end: number) => ArrayBuffer;

/**
 * A reader that goes on where it was gets as much again as it has read in a row, up to this, since each request costs a
 * millisecond or two.
 */
const aheadBytes = 8 << 20;

const changed = "the file has changed or gone since it was opened; open it again";

function onDisk(file: File): Slicer {
  return (start, end) => {
    try {
      return new FileReaderSync().readAsArrayBuffer(file.slice(start, end));
    } catch {
      throw new Error(changed);
    }
  };
}

/**
 * A request keeps a copy of its answer that only a collection frees, and that the collector does not count. It does count
 * a buffer that is never written, which takes no memory.
 */
const ballast = { buffer: new ArrayBuffer(0) };

function onServer(url: string): Slicer {
  return (start, end) => {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.responseType = "arraybuffer";
    request.setRequestHeader("Range", `bytes=${start}-${end - 1}`);
    request.setRequestHeader("Cache-Control", "no-store");
    try {
      request.send();
    } catch {
      throw new Error("the server that has the file does not answer; start it, and reload the page");
    }
    if (request.status !== 206) throw new Error(changed);
    ballast.buffer = new ArrayBuffer(4 * Math.min(end - start, aheadBytes));
    return request.response;
  };
}

/** `progress` is told what share of the file lies before each place that a long read has come to. */
export async function inPlace(file: File, progress: (share: number) => void): Promise<EngineFile> {
  const size = sizeOf(file);
  const slice = standsIn(file, "served") ? onServer(await file.text()) : onDisk(file);
  let [start, bytes] = [0, new Uint8Array()];
  let runStart = 0;
  // Go holds on to each object that it is given until its request ends, so it gets the same one each time.
  let answer = new Uint8Array();
  const read = (offset: number, length: number) => {
    const end = Math.min(offset + length, size);
    if (offset < start || end > start + bytes.length) {
      const goesOn = offset >= start && offset <= start + bytes.length;
      if (!goesOn) runStart = offset;
      const ahead = Math.min(offset - runStart, aheadBytes);
      release(bytes.buffer);
      bytes = new Uint8Array(slice(offset, Math.min(Math.max(end, offset + ahead), size)));
      start = offset;
      if (start + bytes.length < end) throw new Error(changed);
      if (goesOn) progress(offset / size);
    }
    if (answer.length < length) answer = new Uint8Array(length);
    answer.set(bytes.subarray(offset - start, end - start));
    if (end === size) [start, bytes] = [0, new Uint8Array()]; // a dump may have hundreds of such files
    return answer;
  };
  return {
    name: file.name,
    size,
    read(offset, length) {
      try {
        return read(offset, length);
      } catch (error) {
        return (error as Error).message;
      }
    },
  };
}
