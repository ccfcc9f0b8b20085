"""The loops of matmul_loops.mlir. Prints the seconds that they take."""

import time


def main(n):
    a, b, c = ([[row + 0.5] * n for row in range(n)] for _ in range(3))
    start = time.perf_counter()
    for i in range(n):
        for j in range(n):
            for k in range(n):
                c[i][j] += a[i][k] * b[k][j]
    print(time.perf_counter() - start)


main(128)
