package api

import "net/http"

// Requests.
var (
	errMalformed = problem(http.StatusBadRequest, "malformed_request",
		"The request is not valid HTTP.", "La solicitud no es HTTP válido.", "Запрос не соответствует протоколу HTTP.")
	errNoRoute = problem(http.StatusNotFound, "no_route",
		"There is nothing at this address. The routes are listed in api/v1/openapi.yaml.",
		"No hay nada en esta dirección. Las rutas figuran en api/v1/openapi.yaml.",
		"По этому адресу ничего нет. Маршруты перечислены в api/v1/openapi.yaml.")
	errMethod = problem(http.StatusMethodNotAllowed, "method_not_allowed",
		"This address does not take that method. The Allow header lists those that it takes.",
		"Esta dirección no admite ese método. La cabecera Allow indica los que admite.",
		"Этот адрес не поддерживает такой метод. Допустимые указаны в заголовке Allow.")
	errHeadersTooLarge = problem(http.StatusRequestHeaderFieldsTooLarge, "headers_too_large",
		"The request's headers exceed 16 kB. Use a shorter token, or clear this site's cookies.",
		"Las cabeceras de la solicitud superan los 16 kB. Use un token más corto o borre las cookies de este sitio.",
		"Заголовки запроса превышают 16 кБ. Используйте более короткий токен или удалите cookie этого сайта.")
	errSlowClient = problem(http.StatusRequestTimeout, "too_slow",
		"The request stopped arriving, and nothing was stored. Check the connection and send it again.",
		"La solicitud dejó de llegar y no se guardó nada. Revise la conexión y envíela de nuevo.",
		"Передача запроса остановилась, ничего не сохранено. Проверьте соединение и повторите отправку.")
	errCutOff = problem(http.StatusBadRequest, "cut_off",
		"The upload was cut off before its end, and nothing was stored. Send it again.",
		"La carga se cortó antes de terminar y no se guardó nada. Envíela de nuevo.",
		"Передача оборвалась, ничего не сохранено. Повторите отправку.")
	errCompressed = problem(http.StatusUnsupportedMediaType, "compressed_body",
		"Compressed bodies are not accepted. Send it without Content-Encoding.",
		"No se aceptan cuerpos comprimidos. Envíelo sin Content-Encoding.",
		"Сжатое тело запроса не принимается. Отправьте его без Content-Encoding.")
	errBodyTooLarge = problem(http.StatusRequestEntityTooLarge, "body_too_large",
		"The body exceeds %d bytes. Files go to POST /uploads.",
		"El cuerpo supera los %d bytes. Los archivos se envían a POST /uploads.",
		"Тело запроса превышает %d байт. Файлы загружаются через POST /uploads.")
	errNotJSON = problem(http.StatusBadRequest, "not_json",
		"The body is not JSON: %s.", "El cuerpo no es JSON: %s.", "Тело запроса не является JSON: %s.")
	errBadRequestBody = problem(http.StatusUnprocessableEntity, "invalid_request",
		"The request is not valid: %.200s.", "La solicitud no es válida: %.200s.", "Недопустимый запрос: %.200s.")
	errFieldType = problem(http.StatusUnprocessableEntity, "invalid_request",
		"The field %.100q cannot be a JSON %.100s.", "El campo %.100q no puede ser un valor JSON de tipo %.100s.",
		"Поле %.100q не может быть значением JSON типа %.100s.")
	errFieldNeeded = problem(http.StatusUnprocessableEntity, "missing_field",
		"The field %q is required.", "El campo %q es obligatorio.", "Поле %q обязательно.")
	errField = problem(http.StatusUnprocessableEntity, "invalid_request",
		"The field %q is not valid. Expected: %s.", "El campo %q no es válido. Se espera: %s.", "Недопустимое поле %q. Ожидается: %s.")
	errParameter = problem(http.StatusBadRequest, "invalid_parameter",
		"The parameter %q is not valid. Expected: %s.", "El parámetro %q no es válido. Se espera: %s.",
		"Недопустимый параметр %q. Ожидается: %s.")
	errTooLong = problem(http.StatusUnprocessableEntity, "invalid_text",
		"%s must be plain text of at most %d characters.", "%s debe ser texto simple de %d caracteres como máximo.",
		"%s: нужен простой текст не длиннее %d символов.")
	errTooManyRequests = problem(http.StatusTooManyRequests, "too_many_requests",
		"You are sending too many requests. Wait a moment and try again.",
		"Está enviando demasiadas solicitudes. Espere un momento e inténtelo de nuevo.",
		"Слишком много запросов. Подождите немного и повторите.")
	errTooManyStreams = problem(http.StatusTooManyRequests, "too_many_streams",
		"You have reached the limit of %d open event streams and transfers. Close some tabs, or wait for a transfer to end.",
		"Alcanzó el límite de %d flujos de eventos y transferencias abiertos. Cierre algunas pestañas o espere a que termine una transferencia.",
		"Достигнут предел открытых потоков событий и передач: %d. Закройте лишние вкладки или дождитесь конца передачи.")
	errUnavailable = problem(http.StatusServiceUnavailable, "unavailable",
		"A server that the Task Center depends on does not answer. Try again in a moment.",
		"Un servidor del que depende el Centro de tareas no responde. Inténtelo de nuevo en un momento.",
		"Сервер, от которого зависит Центр задач, не отвечает. Повторите попытку чуть позже.")
	errNoSpace = problem(http.StatusServiceUnavailable, "no_space",
		"The server has no space left for files. Tell your administrator, and try again later.",
		"El servidor se quedó sin espacio para archivos. Avise a su administrador e inténtelo más tarde.",
		"На сервере закончилось место для файлов. Сообщите администратору и повторите попытку позже.")
	errStoreDenied = problem(http.StatusServiceUnavailable, "store_denied",
		"The Task Center is denied access to its file storage. Tell your administrator.",
		"El Centro de tareas no tiene acceso a su almacenamiento de archivos. Avise a su administrador.",
		"Центру задач отказано в доступе к хранилищу файлов. Сообщите администратору.")
	errInternal = problem(http.StatusInternalServerError, "internal",
		"Something went wrong on our side. If it happens again, give support the request id %s.",
		"Algo falló de nuestro lado. Si vuelve a ocurrir, indique a soporte el id de solicitud %s.",
		"Внутренняя ошибка. Если она повторится, сообщите поддержке идентификатор запроса %s.")
)

// Access.
var (
	errSignedOut = problem(http.StatusUnauthorized, "signed_out",
		"Sign in, or send a token as Authorization: Bearer.", "Inicie sesión o envíe un token en Authorization: Bearer.",
		"Войдите в систему или передайте токен в заголовке Authorization: Bearer.")
	errTokenExpired = problem(http.StatusUnauthorized, "token_expired",
		"The token has expired. Get a new one.", "El token caducó. Obtenga uno nuevo.", "Срок действия токена истёк. Получите новый.")
	errTokenInvalid = problem(http.StatusUnauthorized, "invalid_token",
		"The token is not valid. It must be a JWT with aud and exp, signed with a key that this center trusts.",
		"El token no es válido. Debe ser un JWT con aud y exp, firmado con una clave de confianza para este centro.",
		"Недействительный токен. Нужен JWT с полями aud и exp, подписанный ключом, которому доверяет этот центр.")
	errTokenAudience = problem(http.StatusUnauthorized, "wrong_audience",
		"The token is for another audience. Get one for %q.", "El token es para otra audiencia. Obtenga uno para %q.",
		"Токен выдан для другого получателя. Получите токен для %q.")
	errTokenIssuer = problem(http.StatusUnauthorized, "wrong_issuer",
		"The token is not from the issuer that this center trusts.", "El token no proviene del emisor de confianza de este centro.",
		"Токен выдан не тем издателем, которому доверяет этот центр.")
	errTokenClaim = problem(http.StatusUnauthorized, "invalid_claim",
		"The token's claim %q is missing, or is not text.", "Al token le falta el dato %q, o no es texto.",
		"В токене нет поля %q, или оно не является текстом.")
	errTokenClaimValues = problem(http.StatusUnauthorized, "invalid_claim",
		"The token's claim %q has several values. Ask the identity provider for a token with one.",
		"El dato %q del token tiene varios valores. Pida al proveedor de identidad un token con uno solo.",
		"В поле токена %q несколько значений. Запросите у поставщика удостоверений токен с одним значением.")
	errLinkExpired = problem(http.StatusUnauthorized, "link_expired",
		"This download link is no longer valid. Download the file again from its task.",
		"Este enlace de descarga ya no es válido. Descargue el archivo de nuevo desde su tarea.",
		"Ссылка больше не действует. Скачайте файл заново со страницы задачи.")
	errUserChanged = problem(http.StatusConflict, "user_changed",
		"Another user has signed in here, so nothing was done. Reload the page.",
		"Otro usuario inició sesión aquí, así que no se hizo nada. Recargue la página.",
		"Здесь выполнил вход другой пользователь, поэтому ничего не сделано. Обновите страницу.")
	errForged = problem(http.StatusForbidden, "csrf",
		"A request with the session cookie needs the header X-Requested-With: taskcenter.",
		"Una solicitud con la cookie de sesión necesita la cabecera X-Requested-With: taskcenter.",
		"Запросу с cookie сеанса нужен заголовок X-Requested-With: taskcenter.")
	errRoleNeeded = problem(http.StatusForbidden, "role_needed",
		"You need the role %s for this. Ask your administrator.", "Para esto necesita el rol %s. Consulte a su administrador.",
		"Для этого нужна роль %s. Обратитесь к администратору.")
	errOwnerOnly = problem(http.StatusForbidden, "not_launchable",
		"Only its own service can launch this task.", "Solo su propio servicio puede iniciar esta tarea.",
		"Эту задачу может запустить только её собственный сервис.")
)

// Files.
var (
	errNoUpload = problem(http.StatusNotFound, "upload_not_found",
		"You have no such upload, or it has been removed. Upload the file again.",
		"Esa carga no existe o ya se eliminó. Suba el archivo de nuevo.", "Такой загрузки нет, или она уже удалена. Загрузите файл заново.")
	errUploadInUse = problem(http.StatusConflict, "upload_in_use",
		"A task uses this upload. It will be removed when the task expires.",
		"Una tarea usa esta carga. Se eliminará cuando la tarea caduque.",
		"Эта загрузка используется задачей и будет удалена по истечении срока её хранения.")
	errMultipart = problem(http.StatusUnsupportedMediaType, "multipart",
		"Send the file itself as the body, not a form: curl --data-binary @file.",
		"Envíe el archivo mismo como cuerpo, no un formulario: curl --data-binary @archivo.",
		"Передайте в теле запроса сам файл, а не форму: curl --data-binary @файл.")
	errFileTooLarge = problem(http.StatusRequestEntityTooLarge, "file_too_large",
		"The file exceeds the limit of %d bytes. Split it into smaller files.",
		"El archivo supera el límite de %d bytes. Divídalo en archivos más pequeños.",
		"Файл превышает предел в %d байт. Разделите его на части.")
	errUploadQuota = problem(http.StatusTooManyRequests, "upload_quota",
		"Your stored uploads would exceed the limit of %d files or %d bytes. Delete unused ones, or wait until older tasks expire.",
		"Sus cargas superarían el límite de %d archivos o %d bytes. Elimine las que no use o espere a que caduquen tareas anteriores.",
		"Будет превышен предел загрузок (файлов: %d, байт: %d). Удалите ненужные или дождитесь истечения срока старых задач.")
	errDigest = problem(http.StatusBadRequest, "digest_mismatch",
		"The file does not match its Content-Digest, and was not stored. Send it again.",
		"El archivo no coincide con su Content-Digest y no se guardó. Envíelo de nuevo.",
		"Файл не совпадает со своим Content-Digest и не сохранён. Повторите отправку.")
	errNoFile = problem(http.StatusNotFound, "no_file",
		"This task has no such file. A result appears when the task ends, and an import has one only where rows were rejected.",
		"Esta tarea no tiene ese archivo. El resultado aparece al terminar, y una importación solo lo tiene si hubo filas rechazadas.",
		"У задачи нет такого файла. Результат появляется после завершения, а у импорта — только при наличии отклонённых строк.")
	errExpired = problem(http.StatusGone, "expired",
		"This task's files have been removed. Launch it again.", "Los archivos de esta tarea ya se eliminaron. Iníciela de nuevo.",
		"Файлы этой задачи уже удалены. Запустите её заново.")
	errRange = problem(http.StatusRequestedRangeNotSatisfiable, "bad_range",
		"The range is outside the file, which has %d bytes.", "El rango está fuera del archivo, que tiene %d bytes.",
		"Диапазон выходит за пределы файла размером %d байт.")
)

// Tasks.
var (
	errNoTask = problem(http.StatusNotFound, "task_not_found",
		"There is no such task among yours. Check its id.", "Esa tarea no está entre las suyas. Revise su id.",
		"Среди ваших задач такой нет. Проверьте идентификатор.")
	errNoDefinition = problem(http.StatusUnprocessableEntity, "unknown_definition",
		"Service %.100q has no definition %.100q. GET /definitions lists those that you may launch.",
		"El servicio %.100q no tiene la definición %.100q. GET /definitions muestra las que puede iniciar.",
		"У сервиса %.100q нет определения %.100q. Доступные вам перечислены в GET /definitions.")
	errNotImport = problem(http.StatusUnprocessableEntity, "not_an_import",
		"%q is not an import, so it takes no file.", "%q no es una importación, así que no recibe un archivo.",
		"%q — не импорт, поэтому файл не принимается.")
	errNoDryRun = problem(http.StatusUnprocessableEntity, "dry_run_not_allowed",
		"%q does not offer a dry run.", "%q no admite una prueba sin guardar.", "%q не поддерживает пробный запуск.")
	errKeyReused = problem(http.StatusUnprocessableEntity, "idempotency_key_reused",
		"This Idempotency-Key was used for another request. Use a new key.",
		"Esta Idempotency-Key se usó para otra solicitud. Use una clave nueva.",
		"Этот Idempotency-Key уже использован для другого запроса. Укажите новый ключ.")
	errTooManyTasks = problem(http.StatusTooManyRequests, "too_many_tasks",
		"You have reached the limit of %d unfinished tasks. Wait for some to end, or cancel them.",
		"Alcanzó el límite de %d tareas sin terminar. Espere a que terminen algunas o cancélelas.",
		"Достигнут предел незавершённых задач: %d. Дождитесь их завершения или отмените часть.")
	errTooManyCommands = problem(http.StatusTooManyRequests, "too_many_commands",
		"The service has yet to answer the earlier commands for this task. Wait until it has.",
		"El servicio aún no responde a las órdenes anteriores de esta tarea. Espere a que lo haga.",
		"Сервис ещё не ответил на предыдущие команды для этой задачи. Дождитесь ответа.")
	errLinkComesAlone = problem(http.StatusUnprocessableEntity, "invalid_link",
		"A %s link takes %q from the earlier task. Leave that field out.",
		"Un vínculo %s toma %q de la tarea anterior. Omita ese campo.", "Связь %s берёт %q из предыдущей задачи. Уберите это поле.")
	errOnlyShared = problem(http.StatusForbidden, "only_shared",
		"This task is shared with you, so you can see it and download its result. Only its user or an admin can do this.",
		"Esta tarea está compartida con usted: puede verla y descargar su resultado. Esto solo puede hacerlo su usuario o un administrador.",
		"Вам открыт доступ к этой задаче: её можно просматривать и скачивать результат. Это действие доступно только её автору и администратору.")
	errIsChild = problem(http.StatusConflict, "is_child",
		"This is a subtask. Do that to the task that it is part of.",
		"Esta es una subtarea. Hágalo en la tarea de la que forma parte.",
		"Это подзадача. Выполните действие с задачей, частью которой она является.")
	errShareRole = problem(http.StatusUnprocessableEntity, "invalid_shared_with",
		"This task can be shared only with the roles that may launch it: %s.",
		"Esta tarea solo se puede compartir con los roles que pueden iniciarla: %s.",
		"Доступ к задаче можно открыть только ролям, которые могут её запускать: %s.")
	errNotShareable = problem(http.StatusUnprocessableEntity, "invalid_shared_with",
		"This task cannot be shared, because no role may launch it.",
		"Esta tarea no se puede compartir, porque ningún rol puede iniciarla.",
		"Доступ к задаче открыть нельзя: ни одна роль не может её запускать.")
	errNotEnded = problem(http.StatusConflict, "not_ended",
		"Only a task that has ended can be taken off the list. Cancel it first.",
		"Solo se puede quitar de la lista una tarea terminada. Cancélela primero.",
		"Убрать из списка можно только завершённую задачу. Сначала отмените её.")
	errCommandNotAllowed = problem(http.StatusConflict, "not_allowed",
		"The task cannot be %s: it %s.", "La tarea no se puede %s: %s.", "Задачу нельзя %s: она %s.")
	errNoDeadLetter = problem(http.StatusNotFound, "dead_letter_not_found",
		"There is no such dead letter. It may have been replayed already.", "Ese evento fallido no existe. Puede que ya se haya reprocesado.",
		"Такого необработанного события нет. Возможно, оно уже обработано повторно.")
	errStillDead = problem(http.StatusUnprocessableEntity, "replay_failed",
		"The event still cannot be projected: %s.", "El evento sigue sin poder procesarse: %s.", "Событие по-прежнему не удаётся обработать: %s.")
	errNoService = problem(http.StatusNotFound, "service_not_found",
		"No service %.100q has reported to this center.", "Ningún servicio %.100q se ha presentado ante este centro.",
		"Сервис %.100q не подключался к этому центру.")
)
