/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ties: ways by which data can move with no record, from when they are made until
 * they are undone. Each becomes an arc that lasts as long.
 */
#ifndef PROVCAP_LASTING_H
#define PROVCAP_LASTING_H

#include "graph.h"

enum provcap_tie_kind {
	/* A private mapping still shows what is later written to the file. */
	PROVCAP_TIE_PRIVATE,
	PROVCAP_TIE_SHARED,
	PROVCAP_TIE_MEMORY, /* two processes have one address space */
	PROVCAP_TIE_TRACE,
};

struct provcap_tie {
	struct provcap_vertex *from;
	struct provcap_vertex *to;
	enum provcap_tie_kind kind;
	u64 time;
	/*
	 * Other arcs already carry all that @from has now. If it receives no
	 * more, the tie needs no arc: so most forks do not repeat every library.
	 */
	bool implied;
};

struct provcap_ties;

struct provcap_ties *provcap_ties_new(struct provcap_graph *graph);
void provcap_ties_free(struct provcap_ties *ties);

#define PROVCAP_TIES_STATE "a(uuytbtu)"

GVariant *provcap_ties_save(struct provcap_ties *ties);
void provcap_ties_restore(struct provcap_ties *ties, GVariant *state);

void provcap_ties_make(struct provcap_ties *ties, struct provcap_tie tie);
void provcap_ties_map(struct provcap_ties *ties, struct provcap_tie tie);
void provcap_ties_undo(struct provcap_ties *ties, struct provcap_vertex *from,
		       struct provcap_vertex *to, enum provcap_tie_kind kind);
void provcap_ties_fork(struct provcap_ties *ties, struct provcap_vertex *parent,
		       struct provcap_vertex *child, u64 time);
void provcap_ties_end(struct provcap_ties *ties, struct provcap_vertex *process,
		      struct provcap_vertex *successor);
void provcap_ties_end_all(struct provcap_ties *ties);

#endif
