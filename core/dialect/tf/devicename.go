package tf

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// DeviceName is a parsed name such as /job:worker/replica:0/task:1/device:TPU:3. Parts that are left open are "" or -1.
type DeviceName struct {
	Job           string
	Replica, Task int
	Type          string
	ID            int
}

// ParseDevice reads a full or partial name, also in the older spelling /cpu:0.
func ParseDevice(text string) (name DeviceName, ok bool) {
	name = DeviceName{Replica: -1, Task: -1, ID: -1}
	if text == "" || text == "/" {
		return name, true
	}
	ok = text[0] == '/'
	number := func(digits string) int {
		n, err := strconv.Atoi(digits)
		if err != nil || n < 0 {
			ok, n = ok && digits == "*", -1
		}
		return n
	}
	for part := range strings.SplitSeq(text[1:], "/") {
		switch key, value, _ := strings.Cut(part, ":"); key {
		case "job":
			name.Job = strings.TrimPrefix(value, "*")
		case "replica":
			name.Replica = number(value)
		case "task":
			name.Task = number(value)
		case "device":
			kind, id, hasID := strings.Cut(value, ":")
			if name.Type = strings.TrimPrefix(kind, "*"); hasID {
				name.ID = number(id)
			}
		case "cpu", "CPU", "gpu", "GPU":
			name.Type, name.ID = strings.ToUpper(key), number(value)
		default:
			ok = false
		}
	}
	return name, ok
}

func (n DeviceName) String() (text string) {
	if n.Job != "" {
		text += "/job:" + n.Job
	}
	if n.Replica >= 0 {
		text += fmt.Sprint("/replica:", n.Replica)
	}
	if n.Task >= 0 {
		text += fmt.Sprint("/task:", n.Task)
	}
	if n.Type != "" && n.ID >= 0 {
		return fmt.Sprint(text, "/device:", n.Type, ":", n.ID)
	} else if n.Type != "" {
		return text + "/device:" + n.Type + ":*"
	}
	return text
}

// Or returns the name with the parts that it leaves open taken from another.
func (n DeviceName) Or(other DeviceName) DeviceName {
	number := func(own, fallback int) int {
		if own < 0 {
			return fallback
		}
		return own
	}
	return DeviceName{cmp.Or(n.Job, other.Job), number(n.Replica, other.Replica), number(n.Task, other.Task),
		cmp.Or(n.Type, other.Type), number(n.ID, other.ID)}
}

// Host returns the first CPU of the task that the device belongs to.
func (n DeviceName) Host() DeviceName {
	n.Type, n.ID = "CPU", 0
	return n
}

// DeviceType returns the kind of device that a name has, such as TPU, or "".
func DeviceType(text string) string {
	if name, ok := ParseDevice(text); ok {
		return name.Type
	}
	return ""
}

// ReplicatedCoreType is the kind of the virtual devices that stand for one logical core of each replica.
const ReplicatedCoreType = "TPU_REPLICATED_CORE"

// CoreAlias and HostAlias are the names under which a replicate lists the devices of a logical core, and their hosts.
func CoreAlias(core int) string { return fmt.Sprint(ReplicatedCoreType, "_", core) }

// HostAlias: see CoreAlias.
func HostAlias(core int) string { return fmt.Sprint("TPU_REPLICATED_HOST_", core) }
