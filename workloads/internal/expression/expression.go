package expression

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// Input is a record that the service was given.
type Input struct {
	ID     int    `expr:"id"`
	Key    string `expr:"key"`
	Seq    int    `expr:"seq"`
	Amount int    `expr:"amount"`
}

// OfInput is what an expression about an input can name.
type OfInput struct {
	Input Input `expr:"input"`
}

// OfOutput is what an expression about an effect can name.
type OfOutput struct {
	Output any `expr:"output"`
	// Key is a record's key.
	Key string `expr:"key"`
	// Headers has its names in lower case.
	Headers map[string]string `expr:"headers"`
	// Params holds a call's query, and the wildcards of its path.
	Params map[string]string `expr:"params"`
}

// OfBoth is what an expression about an effect and its input can name.
type OfBoth struct {
	OfInput
	OfOutput
}

// Scope is the names that an expression has.
type Scope interface{ names() string }

func (OfInput) names() string  { return "input.id, input.key, input.seq and input.amount" }
func (OfOutput) names() string { return "output, key, headers and params" }
func (b OfBoth) names() string { return b.OfOutput.names() + ", and " + b.OfInput.names() }

// Expression is safe for concurrent use.
type Expression[S Scope] struct{ program *vm.Program }

// Compile refuses a name that the scope lacks. It returns nil for an empty text.
func Compile[S Scope](text string) (*Expression[S], error) {
	if text == "" {
		return nil, nil
	}
	var scope S
	equal := func(operands ...any) (any, error) { return same(operands[0], operands[1]), nil }
	program, err := expr.Compile(text, expr.Env(scope),
		expr.Function(sameName, equal, new(func(any, any) bool)), expr.Patch(patcher{}))
	if err == nil {
		// The patch hides an unknown field in a comparison. Other errors without it are those that it allows.
		if _, plain := expr.Compile(text, expr.Env(scope)); plain != nil && isUnknownName(plain.Error()) {
			err = plain
		}
	}
	if err != nil {
		message := strings.ReplaceAll(firstLine(err), "type expression.Input", "input")
		if isUnknownName(message) {
			message += "; here you can name " + scope.names()
		}
		return nil, errors.New(message)
	}
	return &Expression[S]{program}, nil
}

func isUnknownName(message string) bool {
	return strings.Contains(message, "unknown name") || strings.Contains(message, "has no field")
}

// OutputFields returns the NAME of each output.NAME in the expression. One that is nil has none.
func (e *Expression[S]) OutputFields() []string {
	var found fieldFinder
	if e != nil {
		node := e.program.Node()
		ast.Walk(&node, &found)
	}
	return found
}

type fieldFinder []string

func (f *fieldFinder) Visit(node *ast.Node) {
	if member, ok := (*node).(*ast.MemberNode); ok {
		of, _ := member.Node.(*ast.IdentifierNode)
		if name, isText := member.Property.(*ast.StringNode); isText && of != nil && of.Value == "output" {
			*f = append(*f, name.Value)
		}
	}
}

// CompileCondition is Compile for an expression that must be true or false.
func CompileCondition[S Scope](text string) (*Expression[S], error) {
	e, err := Compile[S](text)
	if e == nil {
		return nil, err
	}
	if t := e.program.Node().Type(); t != nil && t.Kind() != reflect.Bool && t.Kind() != reflect.Interface {
		return nil, errors.New("it is neither true nor false: compare it with something, as in input.amount > 0")
	}
	return e, nil
}

// Value evaluates the expression.
func (e *Expression[S]) Value(scope S) (any, error) {
	value, err := expr.Run(e.program, scope)
	if err != nil {
		return nil, errors.New(firstLine(err))
	}
	return value, nil
}

// Holds evaluates a condition. One that is nil always holds.
func (e *Expression[S]) Holds(scope S) (bool, error) {
	if e == nil {
		return true, nil
	}
	value, err := e.Value(scope)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("it gives %v, which is neither true nor false", value)
	}
	return holds, err
}

// firstLine leaves out the library's drawing of the place, and its line number, which is not the scenario's.
func firstLine(err error) string {
	if e, ok := errors.AsType[*file.Error](err); ok {
		return e.Message
	}
	return err.Error()
}

// sameName cannot be written in an expression.
const sameName = "=="

// patcher makes == and != call same, and headers["Name"] find a name in any letter case.
type patcher struct{}

func (patcher) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.BinaryNode:
		var call ast.Node = &ast.CallNode{
			Callee: &ast.IdentifierNode{Value: sameName}, Arguments: []ast.Node{n.Left, n.Right},
		}
		switch n.Operator {
		case "==":
			ast.Patch(node, call)
		case "!=":
			ast.Patch(node, &ast.UnaryNode{Operator: "!", Node: call})
		}
	case *ast.MemberNode:
		of, _ := n.Node.(*ast.IdentifierNode)
		if name, isText := n.Property.(*ast.StringNode); isText && of != nil && of.Value == "headers" {
			name.Value = strings.ToLower(name.Value)
		}
	}
}
