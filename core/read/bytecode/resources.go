package bytecode

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/passlens/passlens/core/ir"
)

// The kinds of resource.
const (
	blobResource = iota
	boolResource
	stringResource
)

// readResources reads the groups of other tools, and then those of dialects.
func (d *decoder) readResources() {
	sizes, data := d.sections[resourceSizeSection], d.sections[resourceSection]
	if sizes == nil {
		return
	}
	if data == nil {
		data = d.cursorAt(span{sizes.end, sizes.end}, sectionNames[resourceSection])
	}
	var external []ir.Resource
	for range sizes.count() {
		_, group := resourceGroup(sizes, data, "external_resources", sizes.string())
		external = append(external, group...)
	}
	for sizes.left() > 0 {
		keys, group := resourceGroup(sizes, data, "dialect_resources", sizes.dialect())
		d.handles, d.resources = append(d.handles, keys...), append(d.resources, group...)
	}
	d.resources = append(d.resources, external...)
}

// resourceGroup returns all keys, but only those resources that have a value.
func resourceGroup(sizes, data *cursor, section, group string) (keys []string, resources []ir.Resource) {
	for range sizes.count() {
		key := sizes.string()
		keys = append(keys, key)
		value, kind := data.d.cursorAt(data.skip(sizes.uint()), fmt.Sprintf("the resource %.80q", key)), sizes.byte()
		if value.left() == 0 {
			continue
		}
		resource := ir.Resource{Section: section, Group: group, Key: key}
		switch kind {
		case blobResource:
			resource.Value, resource.Blob = value.resourceBlob()
		case boolResource:
			resource.Value = strconv.FormatBool(value.bool())
		case stringResource:
			resource.Value = string(ir.AppendQuoted(nil, value.string()))
		default:
			value.fail("there is no resource of kind %d", kind)
		}
		value.finish()
		resources = append(resources, resource)
	}
	return keys, resources
}

// resourceBlob spells the alignment and the bytes, but keeps those apart if they are many.
func (c *cursor) resourceBlob() (value string, blob *ir.Attr) {
	alignment, size := c.uint(), c.uint()
	c.align(alignment)
	data := c.skip(size)
	head := binary.LittleEndian.AppendUint32(nil, uint32(alignment))
	if data.left() <= pageBytes/4 {
		return fmt.Sprintf(`"0x%X%X"`, head, c.d.textOf(data)), nil
	}
	return fmt.Sprintf(`"0x%X"`, head), c.denseAt(ir.Tensor(ir.UI8, data.left()), data)
}
