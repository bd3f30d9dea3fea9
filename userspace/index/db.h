/* SPDX-License-Identifier: GPL-2.0 */
/* The SQLite database under a graph. After a failure every query has no rows. */
#ifndef PROVCAP_DB_H
#define PROVCAP_DB_H

#include <sqlite3.h>

#include "common/portable.h"
#include "util/error.h"

struct provcap_db;

/* An empty @path gives one that is gone when it is closed. */
struct provcap_db *provcap_db_open(const char *path, const char *setup);
void provcap_db_close(struct provcap_db *db);
void provcap_db_reject(struct provcap_db *db);
bool provcap_db_check(const struct provcap_db *db, GError **error);

/*
 * @sql is a constant. @types has a letter for each of its parameters: "i" for an
 * int, "l" for 64 bits, "t" for a string or NULL, and "v" for a floating GVariant.
 * A query ends the last one with the same @sql.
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

GVariant *provcap_db_variant(sqlite3_stmt *query, int column, const char *type);

#endif
