// SPDX-License-Identifier: GPL-2.0
/* Opens the index's database, binds values to its statements, and keeps its first error. */
#include "db.h"

struct provcap_db {
	sqlite3 *handle;
	GHashTable *queries; /* by the address of their text */
	GError *failure;
};

/* Remembers @result if it is the first error. */
static bool succeeded(struct provcap_db *db, int result)
{
	int cause = result & 0xff;

	if (cause == SQLITE_OK || cause == SQLITE_ROW || cause == SQLITE_DONE)
		return true;
	if (!db->failure)
		g_set_error(
			&db->failure, PROVCAP_ERROR,
			cause == SQLITE_FULL || cause == SQLITE_IOERR ||
					cause == SQLITE_CANTOPEN ?
				PROVCAP_ERROR_FAILED :
				PROVCAP_ERROR_BAD_INDEX,
			"cannot use the index (%s): --index DIR puts it elsewhere",
			sqlite3_errmsg(db->handle));
	return false;
}

static void finalize(void *query)
{
	sqlite3_finalize(query);
}

/*
 * The caller holds a lock on the file, so SQLite takes none. The index is a cache that is
 * discarded after a crash, so it needs no rollback journal and no syncs either.
 */
static void open_handle(struct provcap_db *db, const char *path)
{
	succeeded(db,
		  sqlite3_open_v2(path, &db->handle,
				  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
					  SQLITE_OPEN_NOMUTEX,
				  "unix-none"));
	provcap_db_run_script(
		db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
		    "PRAGMA cache_size = -49152; PRAGMA trusted_schema = OFF;");
}

struct provcap_db *provcap_db_open(const char *path)
{
	struct provcap_db *db = g_new0(struct provcap_db, 1);

	db->queries = g_hash_table_new_full(NULL, NULL, NULL, finalize);
	open_handle(db, path);
	return db;
}

/* Go on with the file that is now at @path. No query or transaction may be under way. */
void provcap_db_reopen(struct provcap_db *db, const char *path)
{
	g_hash_table_remove_all(db->queries);
	sqlite3_close(db->handle);
	open_handle(db, path);
}

/* Takes ownership of @failure, and treats it like an error of the database's own. */
void provcap_db_fail(struct provcap_db *db, GError *failure)
{
	if (db->failure)
		g_error_free(failure);
	else
		db->failure = failure;
}

/* Run several statements that have no parameters. */
void provcap_db_run_script(struct provcap_db *db, const char *sql)
{
	if (!db->failure)
		succeeded(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void provcap_db_close(struct provcap_db *db)
{
	g_hash_table_unref(db->queries);
	sqlite3_close(db->handle);
	g_clear_error(&db->failure);
	g_free(db);
}

/* The caller has found rows that make no sense, although SQLite could read them. */
void provcap_db_mark_corrupt(struct provcap_db *db)
{
	succeeded(db, SQLITE_CORRUPT);
}

bool provcap_db_check(const struct provcap_db *db, GError **error)
{
	if (db->failure)
		g_propagate_error(error, g_error_copy(db->failure));
	return !db->failure;
}

static int bind_variant(sqlite3_stmt *query, int index, GVariant *floating)
{
	g_autoptr(GVariant) value = g_variant_ref_sink(floating);

	return sqlite3_bind_blob64(query, index, g_variant_get_data(value),
				   g_variant_get_size(value), SQLITE_TRANSIENT);
}

static int bind_value(sqlite3_stmt *query, int index, char type,
		      va_list *values)
{
	const void *bytes;

	switch (type) {
	case 'i':
		return sqlite3_bind_int(query, index, va_arg(*values, int));
	case 't':
		return sqlite3_bind_text(query, index, va_arg(*values, char *),
					 -1, SQLITE_TRANSIENT);
	case 'b':
		bytes = va_arg(*values, void *);
		return sqlite3_bind_blob64(query, index, bytes,
					   va_arg(*values, size_t),
					   SQLITE_TRANSIENT);
	case 'v':
		return bind_variant(query, index, va_arg(*values, GVariant *));
	default:
		return sqlite3_bind_int64(query, index, va_arg(*values, s64));
	}
}

static sqlite3_stmt *prepare(struct provcap_db *db, const char *sql)
{
	sqlite3_stmt *query = g_hash_table_lookup(db->queries, sql);

	if (query)
		sqlite3_reset(query);
	else if (succeeded(db, sqlite3_prepare_v2(db->handle, sql, -1, &query,
						  NULL)))
		g_hash_table_insert(db->queries, (void *)sql, query);
	return query;
}

sqlite3_stmt *provcap_db_query(struct provcap_db *db, const char *sql,
			       const char *types, ...)
{
	sqlite3_stmt *query = prepare(db, sql);
	va_list values;

	va_start(values, types);
	for (int i = 0; types[i] && i < sqlite3_bind_parameter_count(query);
	     i++)
		succeeded(db, bind_value(query, i + 1, types[i], &values));
	va_end(values);
	return query;
}

bool provcap_db_row(struct provcap_db *db, sqlite3_stmt *query)
{
	int result = db->failure ? SQLITE_DONE : sqlite3_step(query);

	return succeeded(db, result) && result == SQLITE_ROW;
}

/* Copy at most @size bytes. What the blob does not fill of @buffer stays as it is. */
void provcap_db_copy_blob(sqlite3_stmt *query, int column, void *buffer,
			  size_t size)
{
	const void *blob = sqlite3_column_blob(query, column);

	if (blob)
		memcpy(buffer, blob,
		       MIN(size, (size_t)sqlite3_column_bytes(query, column)));
}

GVariant *provcap_db_variant(sqlite3_stmt *query, int column, const char *type)
{
	const void *blob = sqlite3_column_blob(query, column);
	g_autoptr(GBytes) bytes =
		g_bytes_new(blob, sqlite3_column_bytes(query, column));

	return g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, FALSE));
}
