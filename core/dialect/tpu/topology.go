package tpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// Devices returns the devices in a module's tf.devices, which is a list of names or a dictionary by name.
func Devices(module *ir.Op) (devices []tf.DeviceName, err error) {
	listed := module.Attr("tf.devices")
	for _, text := range append(listed.Strings(), ir.Map(listed.Entries(), func(entry ir.NamedAttr) string { return entry.Name })...) {
		name, ok := tf.ParseDevice(text)
		if !ok || text == "" {
			return nil, module.Errorf("has %q in tf.devices, which is no device name", text)
		}
		devices = append(devices, name)
	}
	return devices, nil
}

// Coordinates is the place of a core: its chip's x, y and z, and its number on the chip.
type Coordinates [4]int64

// Topology is the shape of a TPU system.
type Topology struct {
	Mesh           Coordinates
	Tasks, PerTask int
	// Cores has the place of each device, task by task.
	Cores []Coordinates
}

// ParseTopology reads the bytes of a topology attribute.
func ParseTopology(text string) (*Topology, error) {
	message, ok := ParseMessage(text)
	mesh, places := message.Ints(1), message.Ints(4)
	if !ok || len(mesh) != len(Coordinates{}) || slices.Min(mesh) < 1 {
		return nil, errors.New("topology is no TopologyProto with a mesh of four positive sizes")
	}
	t := &Topology{Mesh: Coordinates(mesh), Tasks: int(message.Int(2)), PerTask: int(message.Int(3))}
	if len(places) != t.Tasks*t.PerTask*len(mesh) {
		return nil, fmt.Errorf("topology has %d coordinates for %d tasks of %d devices", len(places), t.Tasks, t.PerTask)
	}
	var err error
	t.Cores, err = t.places("topology", places)
	return t, err
}

func (t *Topology) places(attr string, flat []int64) ([]Coordinates, error) {
	var places ir.Set[Coordinates]
	for chunk := range slices.Chunk(flat, len(t.Mesh)) {
		for axis, at := range chunk {
			if at < 0 || at >= t.Mesh[axis] {
				return nil, fmt.Errorf("%s has the core %v, outside of the mesh %v", attr, chunk, t.Mesh)
			}
		}
		if !places.Add(Coordinates(chunk)) {
			return nil, fmt.Errorf("%s has the core %v twice", attr, chunk)
		}
	}
	return places.Items(), nil
}

// Assignment says where a cluster is compiled and where it runs.
type Assignment struct {
	Compiler string
	// Cores has, for each replica, the device of each of its logical cores.
	Cores [][]tf.DeviceName
	// XLA is the DeviceAssignmentProto; it is nil where the cluster names no topology.
	XLA Message
}

// Assign works out the devices of a cluster or cluster_func from its attributes and the module's tf.devices.
func Assign(cluster *ir.Op, replicas int) (*Assignment, error) {
	cores, topology, assignment := cluster.Attr("num_cores_per_replica"), cluster.Attr("topology"), cluster.Attr("device_assignment")
	switch {
	case cores.Kind() != ir.IntAttr || cores.Int() < 1:
		return nil, cluster.Errorf("needs a positive num_cores_per_replica")
	case topology.Kind() != ir.StringAttr:
		return nil, cluster.Errorf("needs a string as its topology")
	case assignment.Kind() != ir.ArrayAttr || slices.ContainsFunc(assignment.Elems(), func(a *ir.Attr) bool { return a.Kind() != ir.IntAttr }):
		return nil, cluster.Errorf("needs a list of integers as its device_assignment")
	}
	devices, err := Devices(cluster.Enclosing("builtin.module"))
	if err != nil {
		return nil, err
	}
	a := &Assignment{}
	tasks, err := a.findTasks(devices)
	if err == nil && topology.Str() == "" {
		err = a.fillInOrder(slices.Concat(tasks...), replicas, int(cores.Int()), assignment.Len())
	} else if err == nil {
		err = a.fillByTopology(tasks, replicas, int(cores.Int()), topology.Str(), assignment.Ints())
	}
	if err != nil {
		return nil, cluster.Errorf("cannot be given devices: %s", err)
	}
	return a, nil
}

// findTasks returns the TPUs of each task that has a TPU_SYSTEM. The first of them compiles.
func (a *Assignment) findTasks(devices []tf.DeviceName) (tasks [][]tf.DeviceName, err error) {
	slices.SortStableFunc(devices, func(a, b tf.DeviceName) int { return cmp.Or(a.Replica-b.Replica, a.Task-b.Task, a.ID-b.ID) })
	systems := slices.DeleteFunc(slices.Clone(devices), func(name tf.DeviceName) bool { return name.Type != "TPU_SYSTEM" || name.ID != 0 })
	if len(systems) == 0 {
		return nil, errors.New("tf.devices has no TPU_SYSTEM")
	}
	a.Compiler = systems[0].Host().String()
	for _, system := range systems {
		own := slices.DeleteFunc(slices.Clone(devices), func(name tf.DeviceName) bool { return name.Type != "TPU" || name.Host() != system.Host() })
		if tasks = append(tasks, own); system.Job != systems[0].Job || system.Replica != systems[0].Replica || len(own) != len(tasks[0]) {
			return nil, fmt.Errorf("%s and %s differ in job, replica or number of TPUs", systems[0], system)
		}
	}
	return tasks, nil
}

func (a *Assignment) fillInOrder(devices []tf.DeviceName, replicas, cores, coordinates int) error {
	if cores != 1 || coordinates > 0 || replicas != len(devices) && (replicas != 1 || len(devices) == 0) {
		return fmt.Errorf("without a topology there is no device_assignment, one core a replica, and 1 or all %d TPUs as replicas", len(devices))
	}
	a.Cores = slices.Collect(slices.Chunk(devices[:replicas], 1))
	return nil
}

func (a *Assignment) fillByTopology(tasks [][]tf.DeviceName, replicas, cores int, text string, flat []int64) error {
	t, err := ParseTopology(text)
	switch {
	case err != nil:
		return err
	case t.Tasks != len(tasks) || t.PerTask != len(tasks[0]):
		return fmt.Errorf("topology has %d tasks of %d TPUs, and tf.devices %d of %d", t.Tasks, t.PerTask, len(tasks), len(tasks[0]))
	case len(flat) != replicas*cores*len(t.Mesh):
		return fmt.Errorf("device_assignment has %d numbers, where %d replicas of %d cores need four each", len(flat), replicas, cores)
	}
	places, err := t.places("device_assignment", flat)
	if err != nil {
		return err
	}
	a.Cores = make([][]tf.DeviceName, replicas)
	ids := make([][]int64, cores)
	for i, place := range places {
		at := slices.Index(t.Cores, place)
		if at < 0 {
			return fmt.Errorf("device_assignment has the core %v, which topology lacks", place)
		}
		a.Cores[i/cores] = append(a.Cores[i/cores], tasks[at/t.PerTask][at%t.PerTask])
		ids[i%cores] = append(ids[i%cores], (place[0]+t.Mesh[0]*(place[1]+t.Mesh[1]*place[2]))*t.Mesh[3]+place[3])
	}
	a.XLA = Message{}.WithInt(1, int64(replicas)).WithInt(2, int64(cores)).
		WithMessages(3, ir.Map(ids, func(own []int64) Message { return Message{}.WithInts(1, own...) })...)
	return nil
}

// HostOf returns the device on which the host work of a cluster's logical core runs. In a replicate that is an alias.
func HostOf(cluster *ir.Op, core int) (string, error) {
	if cluster.Enclosing("tf_device.replicate") != nil {
		return tf.HostAlias(core), nil
	}
	if !cluster.HasAttr("topology") && !cluster.HasAttr("device_assignment") && !HasTPUs(cluster) {
		return "/job:localhost/replica:0/task:0/device:CPU:0", nil
	}
	assignment, err := Assign(cluster, 1)
	if err != nil {
		return "", err
	}
	return assignment.Cores[0][core].Host().String(), nil
}

// HasTPUs reports whether the module around op lists a TPU among its devices.
func HasTPUs(op *ir.Op) bool {
	devices, _ := Devices(op.Enclosing("builtin.module"))
	return slices.ContainsFunc(devices, func(name tf.DeviceName) bool { return name.Type == "TPU" })
}
