package source

import "go.yaml.in/yaml/v3"

// extent is how large a node is with its aliases expanded.
type extent struct{ nodes, depth, text int }

type resolver struct {
	Walker
	anchors  map[*yaml.Node]extent // those already resolved
	copied   int
	tooLarge bool
	maxNodes int
	lenient  bool // see ReadROSYAML
}

func newResolver(file string, separators int) *resolver {
	return &resolver{Walker: Walker{File: file}, anchors: map[*yaml.Node]extent{}, maxNodes: nodesPerSeparator * separators}
}

// resolve replaces the aliases and merge keys below n.
func (r *resolver) resolve(n *yaml.Node) extent {
	total := extent{nodes: 1, depth: 1, text: len(n.Value)}
	for i, child := range n.Content {
		size, done := r.anchors[child.Alias]
		switch {
		case child.Kind != yaml.AliasNode:
			size = r.resolve(child)
		case done:
			n.Content[i], r.copied = child.Alias, r.copied+size.text
		default:
			r.Errorf(child, "alias *%s is used inside its own anchor", child.Value)
		}
		total = extent{total.nodes + size.nodes, max(total.depth, size.depth+1), total.text + size.text}
		if !r.tooLarge && (total.nodes > r.maxNodes || total.depth > maxDepth || r.copied > maxCopies) {
			r.tooLarge = true
			r.Errorf(child, "with aliases expanded, the file is past the limit of %d values, %d levels or %d MiB of copies", r.maxNodes, maxDepth, maxCopies>>20)
		}
		if r.tooLarge {
			return total
		}
	}
	if n.Kind == yaml.MappingNode {
		r.flatten(n)
	}
	if n.Anchor != "" {
		r.anchors[n] = total
	}
	return total
}

// flatten checks a mapping's keys and replaces its merge keys with the entries they bring.
func (r *resolver) flatten(n *yaml.Node) {
	lines := make(map[string]int, len(n.Content)/2)
	var entries, merged []*yaml.Node
	for key, value := range r.Entries(n) {
		first, seen := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			r.Errorf(key, "a key must be a name; put quotes around a value that starts with { or [")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge" && (value.Kind == yaml.MappingNode || !r.lenient):
			merged = append(merged, value)
		case seen && !r.lenient:
			r.Errorf(key, "key %q is already given on line %d", key.Value, first)
		default:
			lines[key.Value] = key.Line
			entries = append(entries, key, value)
		}
	}
	for _, mapping := range merged {
		for key, value := range r.Entries(mapping) {
			if _, seen := lines[key.Value]; !seen {
				lines[key.Value] = key.Line
				entries = append(entries, key, value)
			}
		}
	}
	n.Content = entries
}
