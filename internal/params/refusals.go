package params

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const maxCauses = 5

// Invalid is the refusal of parameters for a cause that has no translation.
func Invalid(cause string) *tasks.Refusal {
	return refuse(tasks.Text{"en": strings.TrimSuffix(cause, ".")})
}

// Unreadable is the refusal of a parameter that does not decode into its field.
func Unreadable(labels map[string]tasks.Text, path string) *tasks.Refusal {
	return refuse(wording{labels: labels}.about(strings.Split(path, "."), notAllowed))
}

func refuse(causes ...tasks.Text) *tasks.Refusal {
	message := invalid.With(join(causes[:min(len(causes), maxCauses)], "; "))
	return &tasks.Refusal{Reason: tasks.ErrInvalid, Code: "invalid_params", Message: message}
}

func join(texts []tasks.Text, separator string) tasks.Text {
	joined := tasks.Text{}
	for language := range invalid {
		parts := make([]string, len(texts))
		for i, text := range texts {
			parts[i] = text.In(language)
		}
		joined[language] = strings.Join(parts, separator)
	}
	return joined
}

// wording puts a validator's findings into a user's words.
type wording struct {
	schema *jsonschema.Schema
	labels map[string]tasks.Text
}

func (w wording) causes(mismatch *jsonschema.ValidationError) (causes []tasks.Text) {
	for _, cause := range mismatch.Causes {
		causes = append(causes, w.causes(cause)...)
	}
	if causes != nil {
		return causes
	}
	path := mismatch.InstanceLocation
	var names []string
	var cause tasks.Text
	switch found := mismatch.ErrorKind.(type) {
	case *kind.Required:
		names, cause = found.Missing, required
	case *kind.AdditionalProperties:
		names, cause = found.Properties, unknown
	default:
		return []tasks.Text{w.about(path, w.rule(path, found))}
	}
	for _, name := range names {
		causes = append(causes, w.about(append(path[:len(path):len(path)], name), cause))
	}
	return causes
}

func (w wording) rule(path []string, broken jsonschema.ErrorKind) tasks.Text {
	switch found := broken.(type) {
	case *kind.Type:
		// The last is the one that a form shows: a decimal is a string or a number.
		return mustBe.With(typeNames[found.Want[len(found.Want)-1]])
	case *kind.Enum:
		choices := make([]tasks.Text, len(found.Want))
		for i, choice := range found.Want {
			choices[i] = w.name(strings.Join(path, ".")+"."+fmt.Sprint(choice), fmt.Sprint(choice))
		}
		return oneOf.With(join(choices, ", "))
	case *kind.Minimum:
		return atLeast.With(number(found.Want))
	case *kind.Maximum:
		return atMost.With(number(found.Want))
	case *kind.ExclusiveMinimum:
		return over.With(number(found.Want))
	case *kind.ExclusiveMaximum:
		return under.With(number(found.Want))
	case *kind.MinLength:
		return tooShort.With(found.Want)
	case *kind.MaxLength:
		return tooLong.With(found.Want)
	case *kind.MinItems:
		return tooFew.With(found.Want)
	case *kind.MaxItems:
		return tooMany.With(found.Want)
	case *kind.Format:
		return w.form(path, found.Want)
	case *kind.Pattern:
		return w.form(path, found.Want)
	}
	return notAllowed
}

// form shows an example where the schema has one, and else the rule itself.
func (w wording) form(path []string, rule string) tasks.Text {
	schema := w.schema
	for _, name := range path {
		if schema != nil {
			schema = resolved(schema).Properties[name]
		}
	}
	if schema != nil && len(schema.Examples) > 0 {
		return writeLike.With(schema.Examples[0])
	}
	if example := formatExamples[rule]; example != "" {
		return writeLike.With(example)
	}
	return wrongForm.With(rule)
}

func (w wording) about(path []string, cause tasks.Text) tasks.Text {
	if len(path) == 0 {
		return cause
	}
	name := fmt.Sprintf("%.100s", strings.Join(path, "."))
	return join([]tasks.Text{w.name(name, name), cause}, ": ")
}

// name gives what a form shows and, for programs, the name in JSON.
func (w wording) name(key, name string) tasks.Text {
	if label := w.labels[key]; len(label) > 0 {
		return tasks.Text{"en": "“%s” (%s)", "es": "«%s» (%s)", "ru": "«%s» (%s)"}.With(label, name)
	}
	return tasks.Text{"en": name}
}

func number(value *big.Rat) string {
	digits, _ := value.FloatPrec()
	return value.FloatString(digits)
}

var (
	invalid    = tasks.Text{"en": "The parameters are not valid. %s.", "es": "Los parámetros no son válidos. %s.", "ru": "Недопустимые параметры. %s."}
	required   = tasks.Text{"en": "a value is required", "es": "el valor es obligatorio", "ru": "значение обязательно"}
	unknown    = tasks.Text{"en": "there is no such parameter", "es": "ese parámetro no existe", "ru": "такого параметра нет"}
	notAllowed = tasks.Text{"en": "this value is not allowed", "es": "este valor no se admite", "ru": "такое значение недопустимо"}
	mustBe     = tasks.Text{"en": "it must be %s", "es": "debe ser %s", "ru": "здесь должно быть %s"}
	oneOf      = tasks.Text{"en": "choose one of %s", "es": "elija entre %s", "ru": "выберите одно из значений: %s"}
	atLeast    = tasks.Text{"en": "it must be at least %s", "es": "debe ser como mínimo %s", "ru": "должно быть не меньше %s"}
	atMost     = tasks.Text{"en": "it must be at most %s", "es": "debe ser como máximo %s", "ru": "должно быть не больше %s"}
	over       = tasks.Text{"en": "it must be more than %s", "es": "debe ser mayor que %s", "ru": "должно быть больше %s"}
	under      = tasks.Text{"en": "it must be less than %s", "es": "debe ser menor que %s", "ru": "должно быть меньше %s"}
	tooShort   = tasks.Text{"en": "its length must be at least %d", "es": "su longitud mínima es %d", "ru": "длина должна быть не меньше %d"}
	tooLong    = tasks.Text{"en": "its length must be at most %d", "es": "su longitud máxima es %d", "ru": "длина должна быть не больше %d"}
	tooFew     = tasks.Text{"en": "choose at least %d", "es": "elija como mínimo %d", "ru": "выберите не меньше %d"}
	tooMany    = tasks.Text{"en": "choose at most %d", "es": "elija como máximo %d", "ru": "выберите не больше %d"}
	writeLike  = tasks.Text{"en": "write it like %v", "es": "escríbalo como %v", "ru": "запишите по образцу %v"}
	wrongForm  = tasks.Text{"en": "it does not match the format %s", "es": "no tiene el formato %s", "ru": "значение не соответствует формату %s"}
	tooLarge   = tasks.Text{
		"en": "They take %d bytes, and the limit is %d", "es": "Ocupan %d bytes, y el límite es %d", "ru": "Они занимают %d байт при пределе %d",
	}
	hasNUL = tasks.Text{
		"en": "A text has a NUL character, which PostgreSQL cannot take",
		"es": "Un texto contiene un carácter NUL, que PostgreSQL no admite",
		"ru": "В тексте есть символ NUL, который PostgreSQL не принимает",
	}
	typeNames = map[string]tasks.Text{
		"string":  {"en": "text", "es": "texto", "ru": "текстовое значение"},
		"integer": {"en": "a whole number", "es": "un número entero", "ru": "целое число"},
		"number":  {"en": "a number", "es": "un número", "ru": "число"},
		"boolean": {"en": "true or false", "es": "true o false", "ru": "true или false"},
		"array":   {"en": "a list", "es": "una lista", "ru": "перечисление значений"},
		"object":  {"en": "a JSON object", "es": "un objeto JSON", "ru": "значение в виде объекта JSON"},
		"null":    {"en": "null"},
	}
	formatExamples = map[string]string{"date": "2026-10-31", "date-time": "2026-10-31T18:00:00Z", "email": "name@example.com"}
)
