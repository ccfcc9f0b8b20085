package tpu

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// task is a coroutine with a clock.
type task struct {
	now    float64
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	done   bool
	// ready tells whether a task that waits can go on.
	ready func() bool
	// stuck explains the wait, if it is for another device and not just for other tasks to end.
	stuck *wait
}

type wait struct {
	describe func() string
	fault    func(message string) error
}

// scheduler runs tasks one at a time, in the order of their start.
type scheduler struct {
	tasks []*task
	err   error
}

// errStopped unwinds the tasks that still wait when the run ends.
var errStopped = errors.New("the run was stopped")

func (s *scheduler) spawn(now float64, body func(*task) error) *task {
	t := &task{now: now}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		if err := body(t); s.err == nil {
			s.err = err
		}
		t.done = true
	})
	s.tasks = append(s.tasks, t)
	return t
}

// schedule runs body, and all tasks that it starts, until they end or one fails.
func (s *scheduler) schedule(body func(*task) error) error {
	defer func() {
		for _, t := range slices.Backward(s.tasks) {
			t.stop()
		}
	}()
	for s.spawn(0, body); len(s.tasks) > 0 && s.err == nil; {
		progressed := false
		for i := 0; i < len(s.tasks) && s.err == nil; i++ {
			if t := s.tasks[i]; t.ready == nil || t.ready() {
				t.resume()
				progressed = true
			}
		}
		if !progressed {
			s.err = s.deadlock()
		}
		s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return t.done })
	}
	return s.err
}

func (s *scheduler) deadlock() error {
	const shown = 8
	stuck := slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.stuck == nil })
	var waits []string
	for _, t := range stuck[:min(shown, len(stuck))] {
		waits = append(waits, t.stuck.describe())
	}
	if len(stuck) > shown {
		waits = append(waits, fmt.Sprintf("and %d more", len(stuck)-shown))
	}
	return stuck[0].stuck.fault("is in a deadlock: " + strings.Join(waits, "; "))
}

// await lets other tasks run until ready holds.
func (t *task) await(ready func() bool, stuck *wait) error {
	if ready() {
		return nil
	}
	t.ready, t.stuck = ready, stuck
	if !t.yield(struct{}{}) {
		return errStopped
	}
	t.ready, t.stuck = nil, nil
	return nil
}

// fork runs body n times side by side, and waits for all.
func (t thread) fork(n int, body func(t thread, i int) error) error {
	children := make([]*task, n)
	for i := range children {
		children[i] = t.spawn(t.now, func(child *task) error { return body(t.in(child), i) })
	}
	err := t.await(func() bool { return !slices.ContainsFunc(children, func(child *task) bool { return !child.done }) }, nil)
	for _, child := range children {
		t.now = max(t.now, child.now)
	}
	return err
}
