/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thin layer over SQLite that keeps prepared statements and remembers the first error.
 * After an error every query gives no rows, so callers check once, at the end.
 */
#ifndef PROVCAP_DB_H
#define PROVCAP_DB_H

#include <sqlite3.h>

#include "common/portable.h"
#include "util/error.h"

struct provcap_db;

/* With an empty @path, the database is temporary. */
struct provcap_db *provcap_db_open(const char *path);
void provcap_db_reopen(struct provcap_db *db, const char *path);
void provcap_db_fail(struct provcap_db *db, GError *failure);
void provcap_db_close(struct provcap_db *db);
void provcap_db_run_script(struct provcap_db *db, const char *sql);
void provcap_db_mark_corrupt(struct provcap_db *db);
bool provcap_db_check(const struct provcap_db *db, GError **error);

/*
 * @sql must be a constant, since statements are cached by its address. So a query also
 * ends the previous one with the same @sql.
 *
 * @types has a letter for each value that follows: "i" for an int, "l" for 64 bits, "t"
 * for a string or NULL, "b" for a pointer or NULL and then a size_t, and "v" for a
 * floating GVariant. Values beyond the statement's last parameter are ignored.
 */
sqlite3_stmt *provcap_db_query(struct provcap_db *db, const char *sql,
			       const char *types, ...);
bool provcap_db_row(struct provcap_db *db, sqlite3_stmt *query);

#define provcap_db_run(db, ...) \
	provcap_db_row(db, provcap_db_query(db, __VA_ARGS__))

#define provcap_db_for_each(query, db, ...)                           \
	for (sqlite3_stmt *query = provcap_db_query(db, __VA_ARGS__); \
	     provcap_db_row(db, query);)

static inline u64 provcap_db_number(sqlite3_stmt *query, int column)
{
	return sqlite3_column_int64(query, column);
}

static inline const char *provcap_db_text(sqlite3_stmt *query, int column)
{
	return (const char *)sqlite3_column_text(query, column);
}

void provcap_db_copy_blob(sqlite3_stmt *query, int column, void *buffer,
			  size_t size);
GVariant *provcap_db_variant(sqlite3_stmt *query, int column, const char *type);

#endif
