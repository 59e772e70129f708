package linear

import (
	"bytes"
	"fmt"

	"github.com/anishathalye/porcupine"
)

// maxSteps is far above what a window needs unless many of its operations are alike and concurrent.
const maxSteps = 200_000

// Op is an operation on a log or on a register.
type Op struct {
	// Call and Return are times. Operations whose times touch are concurrent.
	Call, Return int64
	Read         bool
	// Value is what a register's operation wrote or read. In a log it is the number of the window's
	// appends that an append follows, or that a read saw.
	Value int64
	// Offset is for people.
	Offset int64
}

// Window is some of the operations on one log or one register. A part of a linearizable history is
// linearizable, so a window that is not proves that the history is not.
type Window struct {
	Register bool
	Ops      []Op
}

// unread is the state of a register before the window's first operation. It may hold anything.
const unread = int64(-1 << 63)

func (w Window) model(steps *int) porcupine.Model {
	return porcupine.Model{
		Init: func() any {
			if w.Register {
				return unread
			}
			return int64(0)
		},
		Step: func(before, input, _ any) (bool, any) {
			state := before.(int64)
			op := input.(*Op)
			*steps++
			switch {
			case *steps > maxSteps:
				return false, before
			case w.Register:
				return !op.Read || state == op.Value || state == unread, op.Value
			case op.Read:
				return state == op.Value, before
			case state != op.Value:
				return false, before
			}
			return true, state + 1
		},
		DescribeOperation: func(input, _ any) string {
			op := input.(*Op)
			return fmt.Sprintf(map[[2]bool]string{
				{false, false}: "append at %d", {false, true}: "end offset is %d",
				{true, false}: "commit %d", {true, true}: "committed offset is %d",
			}[[2]bool{w.Register, op.Read}], op.Offset)
		},
	}
}

func (w Window) operations() []porcupine.Operation {
	// porcupine draws a row for each client, and wants no two operations of one to overlap.
	var free []int64
	operations := make([]porcupine.Operation, len(w.Ops))
	for i := range w.Ops {
		op := &w.Ops[i]
		row := 0
		for row < len(free) && free[row] >= op.Call {
			row++
		}
		if row == len(free) {
			free = append(free, 0)
		}
		free[row] = op.Return
		operations[i] = porcupine.Operation{ClientId: row, Input: op, Call: op.Call, Return: op.Return}
	}
	return operations
}

// Check says whether the search ended within its bound, and if so whether it found an order.
func (w Window) Check() (finished, linearizable bool) {
	steps := 0
	linearizable = porcupine.CheckOperations(w.model(&steps), w.operations())
	return steps <= maxSteps, linearizable
}

// Page returns porcupine's own picture of the window, as HTML.
func (w Window) Page() []byte {
	var page bytes.Buffer
	model := w.model(new(int))
	_, info := porcupine.CheckOperationsVerbose(model, w.operations(), 0)
	_ = porcupine.Visualize(w.model(new(int)), info, &page) // a buffer takes all
	return page.Bytes()
}
