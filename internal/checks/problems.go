package checks

import (
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Problem tells an operator what is wrong and how to fix it.
type Problem struct {
	Code   string
	Detail tasks.Text
}

func problem(code, english, spanish, russian string) Problem {
	return Problem{Code: code, Detail: tasks.Text{"en": english, "es": spanish, "ru": russian}}
}

// The problems that a check can find.
var (
	PostgresFailing = problem("postgres_failing",
		"Postgres cannot be used. Check that it runs, and the address, user and password in TASKS_DATABASE_URL.",
		"No se puede usar Postgres. Compruebe que funciona, y la dirección, el usuario y la contraseña de TASKS_DATABASE_URL.",
		"Postgres недоступен. Проверьте, что он запущен, а также адрес, пользователя и пароль в TASKS_DATABASE_URL.")
	PostgresReadOnly = problem("postgres_read_only",
		"Postgres is read-only. Unless a failover is under way, point TASKS_DATABASE_URL at the primary.",
		"Postgres es de solo lectura. Si no hay una conmutación en curso, apunte TASKS_DATABASE_URL al primario.",
		"Postgres работает только на чтение. Если не идёт переключение, укажите в TASKS_DATABASE_URL основной сервер.")
	PostgresDenied = problem("postgres_denied",
		"The Postgres role lacks a privilege. It must own its schema, or have CREATE on the database to make it.",
		"Al rol de Postgres le falta un privilegio. Debe ser dueño de su esquema, o tener CREATE en la base de datos para crearlo.",
		"Роли Postgres не хватает прав. Она должна владеть своей схемой или иметь право CREATE в базе, чтобы создать её.")
	SchemaMissing = problem("schema_missing",
		"The database lacks the Task Center's tables. Run `taskcenter migrate`.",
		"A la base de datos le faltan las tablas del Centro de tareas. Ejecute `taskcenter migrate`.",
		"В базе нет таблиц Центра задач. Выполните `taskcenter migrate`.")

	RedisFailing = problem("redis_failing",
		"Redis cannot be used. Check that it runs, and that TASKS_REDIS_URL names the primary, with the right user and password.",
		"No se puede usar Redis. Compruebe que funciona y que TASKS_REDIS_URL indica el primario, con el usuario y la contraseña correctos.",
		"Redis недоступен. Проверьте, что он запущен и что в TASKS_REDIS_URL указан основной сервер с верными пользователем и паролем.")
	RedisFull = problem("redis_full",
		"Redis has reached maxmemory. Nothing is lost, and waiting events drain by themselves. If it stays full, raise maxmemory.",
		"Redis alcanzó maxmemory. No se pierde nada y los eventos pendientes se procesan solos. Si sigue lleno, aumente maxmemory.",
		"Redis достиг предела maxmemory. Ничего не потеряно, очередь событий разберётся сама. Если память не освобождается, увеличьте maxmemory.")
	RedisDenied = problem("redis_denied",
		"The Redis user's ACL lacks a right. It needs: "+redisACL,
		"A la ACL del usuario de Redis le falta un permiso. Necesita: "+redisACL,
		"В ACL пользователя Redis не хватает прав. Нужны: "+redisACL)

	StoreFailing = problem("store_failing",
		"The object store cannot be used. Check that it runs, and the endpoint, region and bucket in TASKS_BLOB_URL.",
		"No se puede usar el almacén de objetos. Compruebe que funciona, y el endpoint, la región y el bucket de TASKS_BLOB_URL.",
		"Хранилище объектов недоступно. Проверьте, что оно запущено, а также endpoint, регион и бакет в TASKS_BLOB_URL.")
	StoreDenied = problem(wire.ProblemStoreDenied,
		"The object store denies access. Check that the bucket exists, the credentials, and that the IAM policy allows "+s3Actions+". For a folder, check its permissions.",
		"El almacén de objetos deniega el acceso. Compruebe que el bucket existe, las credenciales, y que la política IAM permite "+s3Actions+". Si es una carpeta, revise sus permisos.",
		"Хранилище объектов отказывает в доступе. Проверьте наличие бакета, учётные данные и что политика IAM разрешает "+s3Actions+". Для папки проверьте права доступа.")
	NoSpace = problem(wire.ProblemNoSpace,
		"There is no space left in the object store or the temporary folder (TMPDIR). Free some; tasks that wait for it go on by themselves.",
		"No queda espacio en el almacén de objetos o en la carpeta temporal (TMPDIR). Libere espacio; las tareas que lo esperan continúan solas.",
		"В хранилище объектов или во временной папке (TMPDIR) закончилось место. Освободите его: ожидающие задачи продолжатся сами.")
	lockWait = problem(wire.ProblemLockWait,
		"Tasks are waiting for locks that another Postgres session holds. Find it with pg_blocking_pids() in pg_stat_activity.",
		"Hay tareas esperando bloqueos que mantiene otra sesión de Postgres. Búsquela con pg_blocking_pids() en pg_stat_activity.",
		"Задачи ждут блокировок, которые держит другой сеанс Postgres. Найдите его через pg_blocking_pids() в pg_stat_activity.")
)

// Reported returns the problems that a service's workers report in their heartbeats.
func Reported(workers []wire.Heartbeat) []Problem {
	return slices.DeleteFunc([]Problem{NoSpace, StoreDenied, lockWait}, func(problem Problem) bool {
		return !slices.ContainsFunc(workers, func(worker wire.Heartbeat) bool { return slices.Contains(worker.Problems, problem.Code) })
	})
}

const (
	redisACL  = "~taskcenter:* ~asynq:* &taskcenter:* &asynq:* +@all -@dangerous +info"
	s3Actions = "s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload, s3:ListBucket"
)

var bySQLState = map[string]Problem{"25006": PostgresReadOnly, "42501": PostgresDenied, "42P01": SchemaMissing, "3F000": SchemaMissing}

// Explain returns the problem behind an error, or else the fallback.
func Explain(err error, fallback Problem) Problem {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && bySQLState[refusal.Code].Code != "" {
		return bySQLState[refusal.Code]
	}
	refusal, fromRedis := errors.AsType[redis.Error](err)
	switch {
	case blob.IsNoSpace(err):
		return NoSpace
	case errors.Is(err, blob.ErrDenied):
		return StoreDenied
	case fromRedis && strings.HasPrefix(refusal.Error(), "OOM"):
		return RedisFull
	// Inside a script, Redis 7.0 words the refusal differently.
	case fromRedis && (strings.HasPrefix(refusal.Error(), "NOPERM") || strings.Contains(refusal.Error(), "The user executing the script")):
		return RedisDenied
	}
	return fallback
}
