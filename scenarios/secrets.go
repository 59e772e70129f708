package scenarios

import (
	"os"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
	"github.com/ordeal-harness/ordeal/scenarios/internal/render"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

const hiddenHeading = "# A copy without comments, in which a variable stands for each secret.\n"

// programTexts are the strings of a file that reach the user's programs, and the node of each.
type programTexts struct {
	texts []secret.Text
	nodes []*tree.Node
}

// collect goes by key alone, and so finds those of a fix too.
func (p *programTexts) collect(n *tree.Node) {
	for _, item := range n.Items {
		p.collect(item)
	}
	for _, pair := range n.Pairs {
		value := pair.Value
		switch strings.ToLower(pair.Key) {
		case "command", "before", "after", "codec", "run", "repair":
			words := value.Items
			if value.Kind == tree.Scalar {
				words = []*tree.Node{value}
			}
			var argv []string
			for _, word := range words {
				argv = append(argv, scalar(word))
			}
			p.texts = append(p.texts, secret.Arguments(argv)...)
			p.nodes = append(p.nodes, words...)
		case "env":
			for _, variable := range value.Pairs {
				p.texts = append(p.texts, secret.Text{Name: variable.Key, Value: scalar(variable.Value)})
				p.nodes = append(p.nodes, variable.Value)
			}
		case "database", "http":
			p.texts = append(p.texts, secret.Text{Value: scalar(value)})
			p.nodes = append(p.nodes, value)
		case "record":
			p.texts = append(p.texts, secret.Text{Value: scalar(value), Script: true})
			p.nodes = append(p.nodes, value)
		default:
			p.collect(value)
		}
	}
}

// scalar is empty for a null, whose Text is its spelling.
func scalar(n *tree.Node) string {
	if n.Kind != tree.Scalar {
		return ""
	}
	return n.Text
}

// hideSecrets puts variables in the place of the secrets of root, which was read from data. It returns
// secrets with their values added, and a file that has none of them: data itself, if that had none.
func hideSecrets(root *tree.Node, data []byte, secrets secret.Values) (secret.Values, []byte, error) {
	var p programTexts
	p.collect(root)
	secrets = secret.Hide(p.texts, secrets, os.Environ())
	changed := false
	for i, n := range p.nodes {
		if scalar(n) != p.texts[i].Value {
			n.Text = p.texts[i].Value
			changed = true
		}
	}
	known := secret.New(os.Environ(), secrets)
	for line := range strings.Lines(usertext.Decode(data)) {
		_, comment, found := strings.Cut(line, "#")
		changed = changed || found && known.InComment(comment)
	}
	if !changed {
		return secrets, data, nil
	}
	text, err := render.Tree(root)
	if err != nil {
		return nil, nil, tree.Errorf(root.Line, "the file cannot be copied without its secrets: %v", err)
	}
	return secrets, append([]byte(hiddenHeading), text...), nil
}
