package api

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// answers maps the code of a refusal to the option that resolves it. These options
// belong to one file, so last time's value is used only after the same refusal.
var answers = map[string]func(*tasks.FileOptions) *string{
	"bad_encoding":      func(o *tasks.FileOptions) *string { return &o.Encoding },
	"ambiguous_decimal": func(o *tasks.FileOptions) *string { return &o.Decimal },
	"ambiguous_date":    func(o *tasks.FileOptions) *string { return &o.DateOrder },
}

// misplaced has the codes of the refusals that say a table is not where it was looked for.
var misplaced = []string{"sheet_not_found", "header_not_found", "header_unknown", "two_tables", "mapping_not_found", "missing_column"}

// previewer reads one file with the options of a request, and with earlier
// choices in place of those that the request leaves out.
type previewer struct {
	server  *Server
	reading reading
	asked   rest.PreviewRequest
	// done saves scanning the file twice with the same options.
	done []filledPreview
}

// filledPreview is a file as it reads with the options that were filled in.
type filledPreview struct {
	*sheet.PreviewResult

	filled tasks.FileOptions
}

func (p filledPreview) problemCode() string {
	if p.Problem == nil {
		return ""
	}
	return p.Problem.Code
}

// asAsked reads the file with the request's options alone.
func (p *previewer) asAsked(ctx context.Context) (filledPreview, error) {
	return p.read(ctx, tasks.FileOptions{})
}

// asCorrection reads the file as the import that it corrects read its own. The
// values are that file's, so its decimal mark and date order hold too.
func (p *previewer) asCorrection(ctx context.Context, earlier tasks.FileOptions) (filledPreview, error) {
	carried := tasks.FileOptions{
		Sheet: earlier.Sheet, HeaderRow: earlier.HeaderRow, Mapping: earlier.Mapping, Decimal: earlier.Decimal, DateOrder: earlier.DateOrder,
		StripApostrophes: earlier.StripApostrophes,
	}
	return p.readAnswering(ctx, carried, earlier, func(filledPreview) bool { return true })
}

// asLastTime reads the file with the user's latest choices that fit it.
func (p *previewer) asLastTime(ctx context.Context) (filledPreview, error) {
	first, err := p.asAsked(ctx)
	if err != nil {
		return first, err
	}
	candidates, err := p.server.earlierChoices(ctx, p.reading, first.PreviewResult)
	if err != nil {
		return first, err
	}
	for _, last := range candidates {
		fit := func(preview filledPreview) bool { return fits(last, preview) }
		for _, layout := range p.layouts(last, first) {
			if preview, err := p.readAnswering(ctx, layout, last.FileOptions, fit); err != nil || fit(preview) {
				return preview, err
			}
		}
	}
	return first, nil
}

// layouts lists the ways to look for last time's table: where it was, and then
// wherever its header is now.
func (p *previewer) layouts(last store.Choices, first filledPreview) []tasks.FileOptions {
	moved := tasks.FileOptions{Mapping: last.Mapping, StripApostrophes: last.StripApostrophes}
	if slices.Contains(each(first.Sheets, value.Fold), value.Fold(last.Sheet)) {
		moved.Sheet = last.Sheet
	}
	same := moved
	same.HeaderRow, same.Delimiter = last.HeaderRow, last.Delimiter
	if last.Headers != nil {
		return []tasks.FileOptions{same, moved}
	}
	// With no headers to compare, the table must be found just as it was then.
	asked := p.asked.Options
	elsewhere := asked.Sheet != "" || asked.HeaderRow != nil || asked.Delimiter != "" || moved.Sheet != last.Sheet
	if elsewhere || (byPosition(last) && last.HeaderRow != nil && *last.HeaderRow > 1) {
		return nil
	}
	return []tasks.FileOptions{same}
}

// fits reports whether a preview shows the table that the choices were made for.
func fits(last store.Choices, preview filledPreview) bool {
	switch code := preview.problemCode(); {
	case last.Headers == nil:
		return len(preview.Mapping) > 0 && !slices.Contains(misplaced, code)
	case code == "mapping_not_found":
		return false
	case byPosition(last) || len(headerSet(last.Headers)) == 0:
		// A position means another column once the headers are reordered.
		return slices.Equal(last.Headers, preview.Headers)
	}
	return slices.Equal(headerSet(last.Headers), headerSet(preview.Headers))
}

func byPosition(choices store.Choices) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(choices.Mapping)), func(ref tasks.ColumnRef) bool { return ref.Position != 0 })
}

// readAnswering reads the file and, after each refusal in answers, reads it again
// with last's value of that option. It keeps the value only if that resolves the
// refusal and the result fits.
func (p *previewer) readAnswering(ctx context.Context, fill, last tasks.FileOptions, fit func(filledPreview) bool) (filledPreview, error) {
	preview, err := p.read(ctx, fill)
	for err == nil {
		option := answers[preview.problemCode()]
		if option == nil || *option(&fill) == *option(&last) {
			break
		}
		*option(&fill) = *option(&last)
		var answered filledPreview
		if answered, err = p.read(ctx, fill); err != nil || answered.problemCode() == preview.problemCode() || !fit(answered) {
			break
		}
		preview = answered
	}
	return preview, err
}

// read takes from fill what the request leaves out.
func (p *previewer) read(ctx context.Context, fill tasks.FileOptions) (filledPreview, error) {
	options, filled := p.asked.Options, tasks.FileOptions{}
	fillIn(&options.Sheet, &filled.Sheet, fill.Sheet)
	fillIn(&options.HeaderRow, &filled.HeaderRow, fill.HeaderRow)
	fillIn(&options.Delimiter, &filled.Delimiter, fill.Delimiter)
	fillIn(&options.StripApostrophes, &filled.StripApostrophes, fill.StripApostrophes)
	for _, option := range answers {
		fillIn(option(&options), option(&filled), *option(&fill))
	}
	filled.Mapping = map[string]tasks.ColumnRef{}
	// The definition may have lost a column since.
	for _, column := range p.reading.definition.Columns {
		_, given := options.Mapping[column.Name]
		if ref, chosen := fill.Mapping[column.Name]; chosen && !given {
			filled.Mapping[column.Name] = ref
		}
	}
	if filled = choicesIn(filled); filled.Mapping != nil {
		options.Mapping = maps.Clone(filled.Mapping)
		maps.Copy(options.Mapping, p.asked.Options.Mapping)
	}
	for _, preview := range p.done {
		if reflect.DeepEqual(preview.filled, filled) {
			return preview, nil
		}
	}
	result, err := p.server.read(ctx, p.reading, options, p.asked.Rows)
	if err != nil {
		return filledPreview{}, err
	}
	p.done = append(p.done, filledPreview{result, filled})
	return filledPreview{result, filled}, nil
}

func fillIn[T comparable](option, filled *T, earlier T) {
	if *option == *new(T) {
		*option, *filled = earlier, earlier
	}
}
