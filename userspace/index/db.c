// SPDX-License-Identifier: GPL-2.0
#include "db.h"

struct provcap_db {
	sqlite3 *handle;
	GHashTable *queries; /* by the address of their text */
	GError *failure;
};

static bool note(struct provcap_db *db, int result)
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

/* Whoever opens a file locks it, so SQLite need not. */
struct provcap_db *provcap_db_open(const char *path, const char *setup)
{
	struct provcap_db *db = g_new0(struct provcap_db, 1);

	db->queries = g_hash_table_new_full(NULL, NULL, NULL, finalize);
	if (note(db,
		 sqlite3_open_v2(path, &db->handle,
				 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
					 SQLITE_OPEN_NOMUTEX,
				 "unix-none")))
		note(db, sqlite3_exec(db->handle, setup, NULL, NULL, NULL));
	return db;
}

void provcap_db_close(struct provcap_db *db)
{
	g_hash_table_unref(db->queries);
	sqlite3_close(db->handle);
	g_clear_error(&db->failure);
	g_free(db);
}

/* Its content makes no sense. */
void provcap_db_reject(struct provcap_db *db)
{
	note(db, SQLITE_CORRUPT);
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

static sqlite3_stmt *prepare(struct provcap_db *db, const char *sql)
{
	sqlite3_stmt *query = g_hash_table_lookup(db->queries, sql);

	if (query)
		sqlite3_reset(query);
	else if (note(db,
		      sqlite3_prepare_v2(db->handle, sql, -1, &query, NULL)))
		g_hash_table_insert(db->queries, (void *)sql, query);
	return query;
}

sqlite3_stmt *provcap_db_query(struct provcap_db *db, const char *sql,
			       const char *types, ...)
{
	sqlite3_stmt *query = prepare(db, sql);
	va_list values;

	va_start(values, types);
	for (int i = 1; query && *types; i++, types++) {
		if (*types == 't')
			note(db,
			     sqlite3_bind_text(query, i, va_arg(values, char *),
					       -1, SQLITE_TRANSIENT));
		else if (*types == 'v')
			note(db, bind_variant(query, i,
					      va_arg(values, GVariant *)));
		else if (*types == 'i')
			note(db,
			     sqlite3_bind_int(query, i, va_arg(values, int)));
		else
			note(db,
			     sqlite3_bind_int64(query, i, va_arg(values, s64)));
	}
	va_end(values);
	return query;
}

bool provcap_db_row(struct provcap_db *db, sqlite3_stmt *query)
{
	int result = db->failure ? SQLITE_DONE : sqlite3_step(query);

	return note(db, result) && result == SQLITE_ROW;
}

GVariant *provcap_db_variant(sqlite3_stmt *query, int column, const char *type)
{
	const void *blob = sqlite3_column_blob(query, column);
	g_autoptr(GBytes) bytes =
		g_bytes_new(blob, sqlite3_column_bytes(query, column));

	return g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, FALSE));
}
