package table

import (
	"maps"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The names of an import's counts.
const (
	countInserted  = "inserted"
	countUpdated   = "updated"
	countUnchanged = "unchanged"
	countMissing   = "missing"
	countKept      = "kept"
	countRestored  = "restored"
	countRemoved   = "removed"
)

var (
	importTitle = tasks.Text{"en": "%s: import", "es": "%s: importación", "ru": "%s: импорт"}
	exportTitle = tasks.Text{"en": "%s: export", "es": "%s: exportación", "ru": "%s: экспорт"}

	labelAllowMissing = tasks.Text{"en": "Missing rows allowed", "es": "Filas ausentes permitidas", "ru": "Допустимо отсутствующих строк"}
)

var commonLabels = map[string]tasks.Text{
	"mode":        {"en": "What to do with the rows", "es": "Qué hacer con las filas", "ru": "Что делать со строками"},
	"mode.upsert": {"en": "Add and update", "es": "Agregar y actualizar", "ru": "Добавить и обновить"},
	"mode.upsert.help": {
		"en": "New rows are added, and those that exist are updated. Rows that are not in the file stay as they are.",
		"es": "Las filas nuevas se agregan y las que ya existen se actualizan. Las que no están en el archivo no cambian.",
		"ru": "Новые строки добавляются, существующие обновляются. Строки, которых нет в файле, не меняются.",
	},
	"mode.insert": {"en": "Only add", "es": "Solo agregar", "ru": "Только добавить"},
	"mode.insert.help": {
		"en": "New rows are added. A row that already exists is rejected, and stays as it is.",
		"es": "Las filas nuevas se agregan. Una fila que ya existe se rechaza y no cambia.",
		"ru": "Новые строки добавляются. Уже существующая строка отклоняется и не меняется.",
	},
	"mode.update": {"en": "Only update", "es": "Solo actualizar", "ru": "Только обновить"},
	"mode.update.help": {
		"en": "Rows that exist are updated, in the columns that the file has. A new row is rejected.",
		"es": "Las filas que ya existen se actualizan, en las columnas que trae el archivo. Una fila nueva se rechaza.",
		"ru": "Существующие строки обновляются в тех столбцах, которые есть в файле. Новая строка отклоняется.",
	},
	"mode.sync": {"en": "Replace the whole list", "es": "Reemplazar toda la lista", "ru": "Заменить весь список"},
	"mode.sync.help": {
		"en": "The file is the complete list. Its rows are added or updated, and rows that are not in it are marked as gone.",
		"es": "El archivo es la lista completa. Sus filas se agregan o se actualizan, y las que no están en él se dan de baja.",
		"ru": "Файл — это полный список. Его строки добавляются или обновляются, а строки, которых в нём нет, помечаются как выбывшие.",
	},
	"empty":       {"en": "An empty cell in a row that exists", "es": "Una celda vacía en una fila que ya existe", "ru": "Пустая ячейка в существующей строке"},
	"empty.clear": {"en": "Erases the saved value", "es": "Borra el valor guardado", "ru": "Стирает сохранённое значение"},
	"empty.keep":  {"en": "Keeps the saved value", "es": "Conserva el valor guardado", "ru": "Оставляет сохранённое значение"},

	"allow_missing": labelAllowMissing,
	"allow_missing.help": {
		"en": "Only for replacing the whole list, when the file lacks over half of the saved rows: how many it may lack.",
		"es": "Solo para reemplazar toda la lista, cuando al archivo le falta más de la mitad de las filas guardadas: cuántas pueden faltarle.",
		"ru": "Только для замены всего списка, когда в файле нет больше половины сохранённых строк: сколько их может не быть.",
	},
	countInserted:  {"en": "Added", "es": "Agregadas", "ru": "Добавлено"},
	countUpdated:   {"en": "Updated", "es": "Actualizadas", "ru": "Обновлено"},
	countUnchanged: {"en": "Unchanged", "es": "Sin cambios", "ru": "Без изменений"},
	countMissing:   {"en": "Not in the file", "es": "Ausentes del archivo", "ru": "Нет в файле"},
	countKept:      {"en": "Had to be left as they are", "es": "Tuvieron que quedar como están", "ru": "Пришлось оставить как есть"},
	countRestored:  {"en": "Restored", "es": "Restauradas", "ru": "Восстановлено"},
	countRemoved:   {"en": "Removed", "es": "Eliminadas", "ru": "Удалено"},
}

var deletingSyncHelp = tasks.Text{
	"en": "The file is the complete list. Its rows are added or updated, and rows that are not in it are deleted.",
	"es": "El archivo es la lista completa. Sus filas se agregan o se actualizan, y las que no están en él se eliminan.",
	"ru": "Файл — это полный список. Его строки добавляются или обновляются, а строки, которых в нём нет, удаляются.",
}

func titleOf(declared *tasks.Table) tasks.Text {
	if len(declared.Title) == 0 {
		return tasks.Text{"en": declared.Name}
	}
	return declared.Title
}

func importLabels(table *model.Table) map[string]tasks.Text {
	labels := maps.Clone(commonLabels)
	if table.Declared.Missing.Delete {
		labels["mode.sync.help"] = deletingSyncHelp
	}
	return labels
}

// labels adds the declaration's to the library's. Columns share their names with
// parameters and counts, and a column named "mode" must not take that label as its header.
func labels(table *model.Table, library map[string]tasks.Text) map[string]tasks.Text {
	all := map[string]tasks.Text{}
	maps.Copy(all, library)
	for _, c := range table.Columns {
		if delete(all, c.Name); len(c.Title) > 0 {
			all[c.Name] = c.Title
		}
	}
	maps.Copy(all, table.Declared.Labels)
	return all
}
