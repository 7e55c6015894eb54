package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// reference is an entry of references, kept until every source has been read.
type reference struct {
	schema.Reference
	child               *schema.Source
	sourceAt, columnsAt position
}

func (r *sourceReader) references() (found []reference) {
	list := r.nodes["references"]
	if list == nil {
		return nil
	}
	items := list.items
	if list.kind != sequence {
		items = []*node{list}
	}
	for _, item := range items {
		s := r.open(item, referenceSection)
		if s == nil {
			continue
		}
		before := len(r.errs)
		s.require("source", `"source: customers"`)
		s.require("columns", `the columns that hold its key, such as "columns: [customer_id]"`)
		parent, _ := s.text("source")
		ref := schema.Reference{Source: parent}
		for _, name := range s.filledList("columns") {
			if r.find("references", name) >= 0 && slices.Contains(ref.Columns, name.text) {
				r.fail(name.position, "a reference lists "+words.Quote(name.text)+" twice", "remove one")
			}
			ref.Columns = append(ref.Columns, name.text)
		}
		if len(r.errs) > before || parent == "" || ref.Columns == nil {
			continue
		}
		if slices.ContainsFunc(found, func(other reference) bool { return other.Source == parent && slices.Equal(other.Columns, ref.Columns) }) {
			r.fail(item.position, "references lists the same source and columns twice", "remove one")
			continue
		}
		r.source.References = append(r.source.References, ref)
		found = append(found, reference{ref, r.source, s.at("source"), s.at("columns")})
	}
	return found
}

// checkReferences demands that the sources can be put in an order with parents
// first, and that each reference can hold its parent's key.
func (r *reader) checkReferences(m *schema.Manifest, names []string, references []reference) {
	// After another mistake, a key or a type may not be what its author meant.
	sound := len(r.errs) == 0
	parents := map[string][]string{}
	for _, ref := range references {
		if r.full() {
			return
		}
		child := ref.child.Name
		switch back := pathUp(parents, ref.Source, child, map[string]bool{}); {
		case !slices.Contains(names, ref.Source):
			r.fail(ref.sourceAt, "references names "+words.Quote(ref.Source)+", which is not a source", suggest.Fix(ref.Source, names))
		case ref.Source == child:
			r.fail(ref.sourceAt, "source "+words.Quote(child)+" references itself, which is not supported", "remove the reference; its columns load without it")
		case back != nil:
			r.fail(ref.sourceAt, "references go round in a circle ("+child+" -> "+strings.Join(back, " -> ")+"), so no source can come first", "remove one of them")
		default:
			parents[child] = append(parents[child], ref.Source)
			if parent := m.Source(ref.Source); sound && parent != nil {
				r.checkHoldsKey(ref, parent)
			}
		}
	}
}

// pathUp returns the sources on a way from one to an ancestor, both included, or nil.
func pathUp(parents map[string][]string, from, to string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, parent := range parents[from] {
		if rest := pathUp(parents, parent, to, seen); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func (r *reader) checkHoldsKey(ref reference, parent *schema.Source) {
	if len(ref.Columns) != len(parent.Key) {
		r.fail(ref.columnsAt, fmt.Sprintf("the key of %s is [%s], and this reference lists [%s]",
			words.Quote(parent.Name), strings.Join(parent.Key, ", "), strings.Join(ref.Columns, ", ")),
			"list one column for each of the key's, in the same order")
		return
	}
	key := parent.Pick(parent.Key)
	for i, column := range ref.child.Pick(ref.Columns) {
		if have, want := fullType(column), fullType(key[i]); have != want {
			r.fail(ref.columnsAt, fmt.Sprintf("column %s has type %s, and %s in the key of %s has type %s",
				words.Quote(column.Name), have, words.Quote(key[i].Name), words.Quote(parent.Name), want),
				"give them the same type, and list the columns in the key's order")
		}
	}
}

func fullType(c schema.Column) string {
	if c.Type == schema.Decimal {
		return fmt.Sprintf("decimal(%d, %d)", c.Precision, c.Scale)
	}
	return c.Type.String()
}
