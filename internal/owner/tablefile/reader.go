package tablefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// reader walks a parsed file and collects all of its mistakes. The library's own
// decoding would describe them in terms of Go types, and keep no lines.
type reader struct {
	*File

	mistakes []mistake
}

type mistake struct {
	line    int
	message string
}

// A field reads the value of a key.
type (
	field  func(key string, value *yaml.Node)
	fields map[string]field
)

func (r *reader) fail(line int, format string, args ...any) {
	r.mistakes = append(r.mistakes, mistake{line, fmt.Sprintf(format, args...)})
}

func (r *reader) expected(key string, node *yaml.Node, what string) {
	r.fail(node.Line, "%s must be %s.", key, what)
}

func (r *reader) err() error {
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, m := range slices.Compact(r.mistakes) {
		all = append(all, fmt.Errorf("%s:%d: %s", r.path, m.line, m.message))
	}
	return errors.Join(all...)
}

// document returns the root of the file's only document, or nil.
func (r *reader) document(content []byte) *yaml.Node {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		r.fail(1, "the file is empty. `taskcenter init` prints one to start from.")
		return nil
	}
	if err == nil {
		// The library refuses a repeated key, and aliases that loop or grow without bound.
		err = first.Decode(new(any))
	}
	if err == nil {
		if err = decoder.Decode(&second); errors.Is(err, io.EOF) {
			return first.Content[0]
		}
	}
	if err == nil {
		r.fail(second.Line, "a second document starts here. Put all tables in one list.")
	} else if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		r.fail(max(syntax.Mark.Line, 1), "this is not valid YAML: %s.", syntax.Message)
	} else {
		r.fail(1, "this is not valid YAML: %s.", err)
	}
	return nil
}

// mapping reads each key with its field. It returns the line of each key that has
// a value, and under "" the mapping's own; or nil if the node is no mapping.
func (r *reader) mapping(node *yaml.Node, what string, known fields) (lines map[string]int) {
	names := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
	if node.Kind != yaml.MappingNode {
		r.expected(what, node, "a mapping with keys among: "+names)
		return nil
	}
	lines = map[string]int{"": node.Line}
	for _, e := range entries(node) {
		switch read := known[e.key.Value]; {
		case read == nil:
			r.fail(e.key.Line, "unknown key %q. The keys of %s are: %s.", e.key.Value, what, names)
		case !isNull(e.value) && (e.value.Kind != yaml.SequenceNode || len(e.value.Content) > 0):
			lines[e.key.Value] = e.key.Line
			read(e.key.Value, e.value)
		}
	}
	return lines
}

func (r *reader) require(node *yaml.Node, lines map[string]int, key, advice string) {
	if lines != nil && lines[key] == 0 {
		r.fail(node.Line, "%s is missing. %s", key, advice)
	}
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own keys, and then the others that it merges in with "<<".
func entries(mapping *yaml.Node) []entry {
	var own, merged []entry
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := followAlias(pair[0]), followAlias(pair[1])
		switch {
		case key.ShortTag() != "!!merge":
			own = append(own, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				merged = append(merged, entries(followAlias(item))...)
			}
		default:
			merged = append(merged, entries(value)...)
		}
	}
	for _, e := range merged {
		if !slices.ContainsFunc(own, func(other entry) bool { return other.key.Value == e.key.Value }) {
			own = append(own, e)
		}
	}
	return own
}

func followAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
