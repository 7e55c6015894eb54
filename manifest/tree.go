package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/internal/words"
)

type position struct{ line, column int }

var top = position{1, 1}

func positionOf(t *token.Token) position {
	if t == nil || t.Position == nil {
		return top
	}
	return position{max(t.Position.Line, 1), max(t.Position.Column, 1)}
}

type kind uint8

const (
	scalar kind = iota
	null        // null or ~
	blank       // nothing after the colon
	sequence
	mapping
)

// node is a YAML value with its aliases and merges resolved. A scalar keeps
// the text as written, so 007, 1.10 and no mean what the column's type says.
type node struct {
	position
	kind    kind
	text    string
	items   []*node
	entries []entry
	// values and bytes measure the node with every alias written out.
	values, bytes int
}

type entry struct{ key, value *node }

// resolver turns the parser's tree into nodes. An alias shares its anchor's
// node, so expansion is measured without being carried out.
type resolver struct {
	*reader
	anchors map[string]*node
	merged  int
	broken  bool
}

func (r *resolver) stop(at position, problem, fix string) {
	r.fail(at, problem, fix)
	r.broken = true
}

func (r *resolver) resolve(source ast.Node) *node {
	n := &node{position: top, kind: blank, values: 1}
	if source == nil || r.merged > maxValues {
		return n
	}
	n.position = positionOf(source.GetToken())
	switch source := source.(type) {
	case *ast.AnchorNode:
		n = r.resolve(source.Value)
		r.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if target := r.anchors[name]; target != nil {
			return target
		}
		fix := "define it further up, or put quotes around text that starts with *"
		if len(r.anchors) > 0 && len(r.anchors) < maxEntries && !r.full() {
			fix += "; " + suggest.Fix(name, slices.Sorted(maps.Keys(r.anchors)))
		}
		r.stop(n.position, "no anchor is called "+words.Quote(name), fix)
	case *ast.TagNode:
		if source.Start.Value != "!!str" {
			r.stop(n.position, words.Quote(source.Start.Value)+" is a YAML tag", "remove it, or put quotes around text that starts with !")
		}
		return r.resolve(source.Value)
	case *ast.MappingKeyNode:
		return r.resolve(source.Value)
	case *ast.MappingNode:
		r.resolveMapping(n, source.Values)
		if !source.IsFlowStyle && len(source.Values) > 0 {
			n.position = positionOf(source.Values[0].Key.GetToken())
		}
	case *ast.MappingValueNode:
		r.resolveMapping(n, []*ast.MappingValueNode{source})
	case *ast.SequenceNode:
		n.kind = sequence
		for _, item := range source.Values {
			n.items = append(n.items, r.child(n, item))
		}
	case *ast.NullNode:
		if source.Token.Type != token.ImplicitNullType {
			n.kind, n.text = null, source.Token.Value
		}
	case *ast.LiteralNode:
		n.kind, n.text = scalar, source.Value.Value
	default:
		n.kind, n.text = scalar, source.GetToken().Value
	}
	n.bytes = max(n.bytes, len(n.text))
	return n
}

// child resolves a value, and adds its size to its parent's.
func (r *resolver) child(parent *node, source ast.Node) *node {
	n := r.resolve(source)
	parent.values += n.values
	parent.bytes += n.bytes
	if parent.values > maxValues || parent.bytes > maxText {
		r.tooLarge(parent.position)
	}
	return n
}

func (r *resolver) tooLarge(at position) {
	if r.merged <= maxValues {
		r.stop(at, fmt.Sprintf("with its aliases written out, the manifest has more than %d values or %d MiB", maxValues, maxText>>20), "nest fewer aliases, or split it")
	}
	r.merged = maxValues + 1
}

func (r *resolver) resolveMapping(n *node, pairs []*ast.MappingValueNode) {
	n.kind = mapping
	seen := map[string]*node{}
	var shared []*node
	for _, pair := range pairs {
		key, value := r.child(n, pair.Key), r.child(n, pair.Value)
		switch first := seen[key.text]; {
		case pair.Key.IsMergeKey() && value.kind == sequence:
			shared = append(shared, value.items...)
		case pair.Key.IsMergeKey():
			shared = append(shared, value)
		case first != nil:
			r.fail(key.position, fmt.Sprintf("%s is already set on line %d", words.Quote(key.text), first.line), "keep one of the two")
		default:
			seen[key.text] = key
			n.entries = append(n.entries, entry{key, value})
		}
	}
	for _, from := range shared {
		if from.kind != mapping && !r.broken {
			r.stop(from.position, "<< can only merge settings", "write <<: *name, where &name marks a group of settings")
		}
		if r.merged+len(from.entries) > maxValues {
			r.tooLarge(n.position)
			return
		}
		r.merged += len(from.entries)
		for _, e := range from.entries {
			if seen[e.key.text] == nil {
				seen[e.key.text] = e.key
				n.entries = append(n.entries, e)
			}
		}
	}
}
