package protocol

import "github.com/passlens/passlens/web/protocol/chipdata"

// ShowHardware replies with what the chip view shows of the last run, given the selected op.
const ShowHardware Method[ID, chipdata.Hardware] = "hardware"
