package tpu

// readyNodes is a heap of those that can start, with the first in the text on top.
type readyNodes []int

func (r *readyNodes) push(node int) {
	heap := append(*r, node)
	for i := len(heap) - 1; i > 0 && heap[i] < heap[(i-1)/2]; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	*r = heap
}

func (r *readyNodes) pop() int {
	first, last := (*r)[0], len(*r)-1
	(*r)[0] = (*r)[last]
	heap := (*r)[:last]
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[i] < heap[child] {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	*r = heap
	return first
}
