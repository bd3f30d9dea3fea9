/* SPDX-License-Identifier: GPL-2.0 */
/* A store that keeps a graph in an SQLite database. */
#ifndef PROVCAP_SQLITE_STORE_H
#define PROVCAP_SQLITE_STORE_H

#include "db.h"
#include "graph/store.h"

struct provcap_sqlite_store {
	struct provcap_store store;
	struct provcap_db *db;
};

/* @db must outlive the store, which needs no freeing. Its tables are made if need be. */
void provcap_sqlite_store_init(struct provcap_sqlite_store *store,
			       struct provcap_db *db);

#endif
