package tablefile

import (
	"regexp"
	"time"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"

	"github.com/taskcenter-go/taskcenter/tasks"
)

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// text takes a scalar as it is written, so that 007 and no stay text.
func (r *reader) text(target *string) field {
	return func(key string, node *yaml.Node) {
		if node.Kind != yaml.ScalarNode || isNull(node) || node.Value == "" {
			r.expected(key, node, "one word or text")
			return
		}
		*target = node.Value
	}
}

func (r *reader) name(target *string) field {
	return func(key string, node *yaml.Node) {
		if *target = node.Value; !validName.MatchString(node.Value) {
			r.expected(key, node, "at most 64 lower-case letters, digits, '.', '_' and '-'")
		}
	}
}

func (r *reader) flag(target *bool) field {
	return func(key string, node *yaml.Node) {
		if node.Decode(target) != nil {
			r.expected(key, node, "true or false")
		}
	}
}

func (r *reader) count(target *int) field {
	return func(key string, node *yaml.Node) {
		if node.ShortTag() != "!!int" || node.Decode(target) != nil || *target < 0 {
			r.expected(key, node, "a whole number, 0 or more")
		}
	}
}

func (r *reader) duration(target *time.Duration) field {
	return func(key string, node *yaml.Node) {
		var err error
		if *target, err = time.ParseDuration(node.Value); err != nil || *target < 0 {
			r.expected(key, node, "a length of time, such as 30m or 168h")
		}
	}
}

func (r *reader) list(read func(item *yaml.Node)) field {
	return func(key string, node *yaml.Node) {
		if node.Kind != yaml.SequenceNode {
			r.expected(key, node, `a list, with "- " before each item`)
			return
		}
		for _, item := range node.Content {
			read(followAlias(item))
		}
	}
}

// texts takes one text in place of a list of one.
func (r *reader) texts(target *[]string) field {
	return func(key string, node *yaml.Node) {
		add := func(item *yaml.Node) {
			var text string
			r.text(&text)("an item of "+key, item)
			*target = append(*target, text)
		}
		if node.Kind == yaml.ScalarNode {
			add(node)
		} else {
			r.list(add)(key, node)
		}
	}
}

// byName reads a mapping whose keys are the user's own.
func byName[M ~map[string]V, V any](r *reader, target *M, example string, value func(*V) field) field {
	return func(key string, node *yaml.Node) {
		if node.Kind != yaml.MappingNode {
			r.expected(key, node, "a mapping, such as `"+example+"`")
			return
		}
		*target = M{}
		for _, e := range entries(node) {
			var v V
			value(&v)(key+"."+e.key.Value, e.value)
			(*target)[e.key.Value] = v
		}
	}
}

func (r *reader) textsByName(target *map[string]string) field {
	return byName(r, target, "{tenant_id: tenant}", r.text)
}

func (r *reader) labels(target *map[string]tasks.Text) field {
	return byName(r, target, "{inserted: New products}", r.translated)
}

// translated takes one text in place of an English one.
func (r *reader) translated(target *tasks.Text) field {
	return func(key string, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			*target = tasks.Text{"en": node.Value}
			return
		}
		byName(r, target, "{en: Products, es: Productos}", r.text)(key, node)
		for tag := range *target {
			if _, err := language.Parse(tag); err != nil {
				r.fail(node.Line, "%q in %s is not a language tag such as en or es-CO.", tag, key)
			}
		}
	}
}

// constants leaves a scalar as it is written, for Postgres to read by the type of
// its column. YAML would turn 1.10 into 1.1, and 010 into 8.
func (r *reader) constants(target *map[string]any) field {
	return byName(r, target, "{active: false}", func(value *any) field {
		return func(key string, node *yaml.Node) {
			switch {
			case node.Kind != yaml.ScalarNode:
				r.expected(key, node, `one value. Put JSON or an array in quotes, as in '{}'`)
			case !isNull(node):
				*value = node.Value
			}
		}
	})
}
