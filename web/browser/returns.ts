// Undoes web/site/returns.go, which says why.

const constOpcode = 0x42;
const beforeCall = [0x37, 0x03, 0x00, 0x41, 0x00, 0x10] as const;
const [more, fewest, most] = [0x80, 3, 5];

export function addReturns(program: Uint8Array) {
  const previous = new Uint8Array(most);
  const at = (offset: number) => program[offset] ?? 0;
  const next = (from: number) => program.indexOf(beforeCall[0], from);
  for (let end = next(0); end >= 0; end = next(end + 1)) {
    let same = 1;
    while (at(end + same) === beforeCall[same]) same++;
    if (same < beforeCall.length) continue;
    let start = end - 1;
    while (end - start < most && at(start - 1) >= more) start--;
    if (end - start < fewest || at(start - 1) !== constOpcode || at(end - 1) >= more) continue;
    for (let i = 0; i < end - start; i++) {
      const digit = (at(start + i) & more) | ((at(start + i) + (previous[i] ?? 0)) & (more - 1));
      program[start + i] = digit;
      previous[i] = digit;
    }
  }
}
