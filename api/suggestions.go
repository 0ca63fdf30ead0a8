package api

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// withSuggestions returns an import's columns with the values that they offer to the
// caller, such as the names of a look-up. Those differ by tenant, so a worker is
// asked. A template is of use without them, so no answer is no error.
func (s *Server) withSuggestions(r *request, service string, definition *wire.Definition) []sheet.Column {
	if !definition.Suggests || len(s.catalog.Current().Services[service].Workers) == 0 {
		return definition.Columns
	}
	ctx, cancel := context.WithTimeout(r.ctx, s.config.AnswerWait)
	defer cancel()
	request := wire.Suggest{ReplyID: newID(), Definition: definition.Name, By: r.actor()}
	var reply wire.Suggestions
	_, err := s.bus.Control(service).Publish(ctx, wire.ControlMessage{Suggest: &request})
	if err == nil {
		err = s.bus.AwaitReply(ctx, request.ReplyID, &reply)
	}
	if err != nil {
		s.config.Logger.WarnContext(r.ctx, "a template goes without its lists, since no worker gave them", "service", service, "error", err)
		return definition.Columns
	}
	columns := slices.Clone(definition.Columns)
	for i := range columns {
		columns[i].Suggestions = reply.ByColumn[columns[i].Name]
	}
	return columns
}
