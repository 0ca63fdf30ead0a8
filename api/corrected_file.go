package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
)

// maxEditsBytes allows about 4 kB for each row that can be edited.
const maxEditsBytes = 4 << 20

// createCorrectedFile applies edits to a copy of an import's file, and stores that
// as an upload. It is then launched, and checked, like any other correction.
func (s *Server) createCorrectedFile(r *request, task *store.Task) error {
	if err := s.readBody(r, maxEditsBytes); err != nil {
		return err
	}
	var asked rest.Edits
	if err := r.decode(&asked); err != nil {
		return err
	}
	return s.withEditor(r, task, func(ctx context.Context, e *editing) error {
		edits, err := e.check(asked.Edits)
		if err != nil {
			return err
		}
		wanted := sheet.Copy{Edits: edits, Locale: r.locale()}
		if !e.wholeFile {
			wanted.Only = e.rejected
		}
		upload, err := s.storeWritten(r, e.copyName(), func(w io.Writer) error { return e.Write(ctx, w, wanted) })
		if err != nil {
			return err
		}
		return r.Status(http.StatusCreated).JSON(rest.CorrectedFile{Upload: *upload, Options: e.Options(e.earlierOptions())})
	})
}

// check refuses an edit that would otherwise be dropped unnoticed.
func (e *editing) check(asked []rest.RowEdit) (map[int64]sheet.Edit, error) {
	edits, columns := make(map[int64]sheet.Edit, len(asked)), e.Columns()
	for _, edit := range asked {
		if _, twice := edits[edit.Row]; twice || !e.rejected[edit.Row] {
			return nil, errEditedRow.with(edit.Row)
		}
		for name, text := range edit.Cells {
			if !slices.ContainsFunc(columns, func(c sheet.PlannedColumn) bool { return c.Name == name }) {
				return nil, errEditedColumn.with(name)
			}
			if strings.ContainsRune(text, 0) {
				return nil, errEditedText.with(edit.Row)
			}
		}
		edits[edit.Row] = sheet.Edit{Cells: edit.Cells, DropExtra: edit.DropExtra, LeaveOut: edit.LeaveOut}
	}
	return edits, nil
}

func (e *editing) copyName() string {
	const suffix = "-corrected"
	name := e.task.Source.Name
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), suffix), "-rejected")
	return fileName(cmp.Or(stem, e.task.Definition) + suffix + "." + string(e.Format()))
}

// storeWritten stores what write writes as an upload of the caller's.
func (s *Server) storeWritten(r *request, name string, write func(io.Writer) error) (*rest.Upload, error) {
	content, w := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		w.CloseWithError(write(w))
	}()
	defer func() {
		_ = content.Close()
		<-written
	}()
	return s.storeUpload(r, incoming{name, -1, func(limit int64, tooLarge error) io.Reader {
		return &boundedReader{r: content, left: limit, tooLarge: tooLarge}
	}}, func([]byte) error { return nil })
}

type boundedReader struct {
	r        io.Reader
	left     int64
	tooLarge error
}

func (b *boundedReader) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, b.tooLarge
	}
	return n, err
}

var (
	errEditedRow = problem(http.StatusUnprocessableEntity, "invalid_edit",
		"Row %d is not among the rejected rows, or is edited twice. Open the rejected rows again.",
		"La fila %d no está entre las rechazadas o se edita dos veces. Vuelva a abrir las filas rechazadas.",
		"Строки %d нет среди отклонённых, или она изменена дважды. Откройте отклонённые строки заново.")
	errEditedColumn = problem(http.StatusUnprocessableEntity, "invalid_edit",
		"Column %.100q is not read from this file, so it cannot be edited.",
		"La columna %.100q no se lee de este archivo, así que no se puede editar.",
		"Столбец %.100q не читается из этого файла, поэтому его нельзя изменить.")
	errEditedText = problem(http.StatusUnprocessableEntity, "invalid_edit",
		"A value in row %d has a NUL character, which cannot be stored. Type it again.",
		"Un valor de la fila %d tiene un carácter NUL, que no se puede guardar. Escríbalo de nuevo.",
		"В значении в строке %d есть символ NUL, который нельзя сохранить. Введите его заново.")
)
