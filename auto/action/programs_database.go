package action

const (
	postgresOptions = "-h|--host=server -p|--port= -U|--username= -w|--no-password "
	mysqlOptions    = "-h|--host=server -P|--port= -u|--user= "
)

// databaseRows are the clients of databases and queues, and the tools that migrate schemas.
var databaseRows = []row{
	{Command: "psql", With: "-V -l|--list", Effect: Reads},
	{
		Command: "psql", Effect: Reads, Operands: "database? label?", Refine: readsStatements,
		Options: postgresOptions + `-d|--dbname=database -c|--command=sql -[1aAeqtxX] --csv --no-align --tuples-only
			--expanded --no-psqlrc -F=label -P|--pset=(pager=off) -v=(ON_ERROR_STOP=*)`,
	},
	{Command: "pg_isready", Effect: Reads, Options: postgresOptions + "-q -d|--dbname=database -t="},
	{
		Command: "{pg_dump pg_dumpall}", Effect: Change,
		Options:  postgresOptions + "-d|--dbname=database -f|--file=saves -F|--format= -s|--schema-only -t|--table=name",
		Operands: "database?",
	},
	{Command: "{createdb createuser}", Effect: Change, Options: postgresOptions, Operands: "name", Traits: anyOption},
	{
		Command: "{dropdb dropuser}", Effect: Destroy, Options: postgresOptions + "--if-exists", Forces: "-f|--force",
		Operands: "name",
	},
	{Command: "pg_restore", With: "-c|--clean", Effect: Destroy, Operands: "opens?", Traits: anyOption},
	{
		Command: "pg_restore", Effect: Change, Options: postgresOptions + "-d|--dbname=database", Operands: "opens?",
		Traits: anyOption,
	},
	{
		Command: "mysql|mariadb", Effect: Reads,
		Options:  mysqlOptions + "-D|--database=scope -e|--execute=sql -[BENstv] --batch --table --skip-column-names",
		Operands: "scope?", Refine: readsStatements,
	},
	{Command: "mysqldump", Effect: Change, Options: mysqlOptions, Traits: anyOption},
	{Command: "mysqladmin", Before: mysqlOptions + "-f|--force"},
	{Command: "mysqladmin drop", Effect: Destroy, Operands: "name"},
	{
		Command: "sqlite3|sqlite", Effect: Reads, Operands: "later sql...", Traits: oneDash, Refine: sqlite,
		Options: `-header|--header -noheader -column -csv -json -line -list -table -box -markdown -batch
			-readonly|--readonly -separator=label`,
	},
	{Command: "{duckdb mongo mongosh clickhouse-client cqlsh}", Options: "--quiet", Operands: "any...", Refine: obeysText},
	{Command: "{mongo mongosh}", With: "--eval=later", Operands: "database?", Refine: mongo},
	{Command: "mongorestore", With: "--drop", Effect: Destroy, Traits: anyOption},

	{
		Command: "redis-cli|valkey-cli", Before: "-h=server -p= -n=scope -u=database --raw --no-raw",
		Traits: anyCase | scripted,
	},
	{Command: "redis-cli|valkey-cli", With: "--scan", Effect: Reads, Options: "--pattern=label"},
	{
		Command: `redis-cli|valkey-cli {ping info dbsize time keys scan type exists ttl pttl get mget strlen hget hmget
			hgetall hkeys hlen llen lrange lindex scard smembers sismember zcard zrange zscore xlen xrange xinfo}`,
		Effect: Reads, Operands: "label...", Traits: optionsFirst,
	},
	{Command: "redis-cli|valkey-cli {config acl}", Operands: "any...", Traits: showsSecret},
	{
		Command: "redis-cli|valkey-cli {set mset hset lpush rpush sadd zadd incr expire rename shutdown}", Effect: Change,
		Operands: "name text...", Traits: optionsFirst,
	},
	{
		Command: "redis-cli|valkey-cli {del unlink hdel srem zrem ltrim}", Effect: Destroy, Operands: "name...",
		Traits: optionsFirst,
	},
	{Command: "redis-cli|valkey-cli {flushall flushdb}", Effect: Destroy, Width: EveryRow},
	{
		Command: "kafka-topics|kafka-topics.sh", With: "--delete", Effect: Destroy,
		Options: "--bootstrap-server=host --topic=name",
	},
	{Command: "rabbitmqctl {purge_queue delete_queue reset}", Effect: Destroy, Traits: anyOption},

	{Command: "{prisma drizzle-kit knex sequelize|sequelize-cli typeorm}", From: "npm"},
	{
		Command: "{prisma drizzle-kit} {generate validate format check}", Effect: Step,
		Options: "--schema=loads --config=loads --name=",
	},
	{Command: "prisma migrate status", Effect: Step},
	{Command: "prisma {migrate db} {dev deploy resolve push pull seed execute}", Effect: Change, Traits: anyOption},
	{Command: "prisma db push", With: "--force-reset --accept-data-loss", Effect: Destroy, Traits: anyOption},
	{
		Command: "{prisma supabase sqlx diesel} {migrate|migration db|database} {reset drop revert redo}", Effect: Destroy,
		Traits: anyOption,
	},
	{
		Command: "{supabase sqlx diesel} {migrate|migration db|database} {run up push create setup}", Effect: Change,
		Traits: anyOption,
	},
	{
		Command: `{drizzle-kit knex sequelize|sequelize-cli typeorm} {push migrate migrate:latest migrate:up
			migration:run db:migrate db:create db:seed:all seed:run}`,
		Effect: Change, Traits: anyOption,
	},
	{
		Command: `{drizzle-kit knex sequelize|sequelize-cli typeorm} {drop migrate:rollback migrate:down migration:revert
			schema:drop db:drop db:migrate:undo*}`,
		Effect: Destroy, Traits: anyOption,
	},
	{Command: "alembic", From: "pypi"},
	{
		Command: "alembic {current history heads show check revision}", Effect: Step,
		Options: "-v|--verbose -m|--message=text --autogenerate", Operands: "label?",
	},
	{
		Command: "{alembic flyway liquibase goose dbmate} {upgrade stamp migrate update up}", Effect: Change,
		Traits: anyOption,
	},
	{
		Command: "{alembic flyway liquibase goose dbmate} {downgrade clean undo drop-all rollback down reset drop}",
		Effect:  Destroy, Traits: anyOption,
	},
}
