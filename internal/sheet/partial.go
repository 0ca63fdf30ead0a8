package sheet

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// incompleteMark stands in the header of a rejected-rows file whose import had
// not saved the other rows. Importing that file alone would leave them out.
const incompleteMark = "[incomplete]"

// wholeMark stands in the header of a corrected copy that has all of its original's
// rows, but for those that its user left out.
const wholeMark = "[whole file]"

// HoldsOnlyRejected reports whether the file is the rejected rows of another.
func (p *Plan) HoldsOnlyRejected() bool { return p.Report != 0 && !p.hasPin(wholeMark) }

// Correction describes the earlier import that a file corrects.
type Correction struct {
	// OthersSaved says that it saved every row that it did not reject.
	OthersSaved     bool
	Total, Rejected int64
}

// checkPartialHeader refuses a rejected-rows file that cannot stand alone.
func (s *scan) checkPartialHeader() error {
	p := &s.plan
	switch {
	case !p.HoldsOnlyRejected():
		return nil
	case s.WholeFile:
		return grid.Refuse("whole_file_needed", tasks.Text{
			"en": "This file holds only rejected rows, and this import takes a file as the complete list. Correct those rows in the original file, and import all of it again.",
			"es": "Este archivo solo contiene filas rechazadas, y esta importación toma el archivo como la lista completa. Corrija esas filas en el archivo original e impórtelo entero de nuevo.",
			"ru": "В этом файле только отклонённые строки, а этот импорт считает файл полным списком. Исправьте их в исходном файле и импортируйте его целиком.",
		})
	case p.hasPin(incompleteMark) && (s.Corrects == nil || !s.Corrects.OthersSaved):
		return grid.Refuse("whole_file_needed", tasks.Text{
			"en": "This file holds only the rejected rows of an import that did not save all its other rows. Open that task and follow what it says, or if it saved nothing, correct the original file and upload all of it. To import these rows alone, delete the file's last two columns and start a new import.",
			"es": "Este archivo solo contiene las filas rechazadas de una importación que no guardó todas las demás. Abra esa tarea y siga sus indicaciones o, si no guardó nada, corrija el archivo original y súbalo entero. Para importar solo estas filas, elimine las dos últimas columnas del archivo e inicie una importación nueva.",
			"ru": "В этом файле только отклонённые строки импорта, который сохранил не все остальные. Откройте ту задачу и следуйте её указаниям, а если она ничего не сохранила, исправьте исходный файл и загрузите его целиком. Чтобы импортировать только эти строки, удалите два последних столбца файла и начните новый импорт.",
		})
	}
	return nil
}

// checkPartialRows refuses a correction that is too short to be the whole file,
// where the earlier import left its good rows unsaved. It may lack the rejected
// rows, since deleting a row is one way to correct it.
func (s *scan) checkPartialRows() error {
	earlier, rows := s.Corrects, s.plan.Rows
	if earlier == nil || earlier.OthersSaved || s.plan.hasPin(wholeMark) {
		return nil
	}
	others := earlier.Total - earlier.Rejected
	if others <= 0 || rows >= earlier.Total || (rows >= others && rows > earlier.Rejected) {
		return nil
	}
	return grid.Refuse("whole_file_needed", tasks.Text{
		"en": "The earlier task did not save its good rows, so upload the whole corrected file. Rows in that file: %d. Rows in this one: %d. If you removed rows on purpose, start a new import instead.",
		"es": "La tarea anterior no guardó sus filas válidas, así que suba entero el archivo corregido. Filas de aquel archivo: %d. Filas de este: %d. Si quitó filas a propósito, inicie una importación nueva.",
		"ru": "Предыдущая задача не сохранила верные строки, поэтому загрузите исправленный файл целиком. Строк в том файле: %d. Строк в этом: %d. Если вы убрали строки намеренно, начните новый импорт.",
	}, earlier.Total, rows)
}
