/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds graphs from short scripts, for the tests of the builder and the search.
 *
 * A script is a list of records, parted by commas: "A read x, A fork B, B write y". A
 * capital letter is a process, a small one is a file, and a digit is a TCP connection.
 * script.c lists the verbs. Record N is moment N, and its time is N too.
 *
 * Each script is built in a plain store and in that of an index. Each answer is asked of both, and the
 * test fails if they differ.
 */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "trace/trace.h"
#include "unit.h"

/* Start again with empty graphs, and add @script to them. */
void start_script(const char *script);
void continue_script(const char *script);
/* Replace the builders by new ones that have only the store. This ends a stretch. */
void restart_builders(void);

/* These return text that lasts until the next call. */

/* The edges in order, as in "x>A@1 y>A@2-5 z>A@3-", where the last is still open. */
const char *all_edges(void);
/* The names of the files and connections in order, as in "/x /y(deleted)". */
const char *all_names(void);
/* The nodes that a trace has reached, sorted, with "?" after them if it is incomplete. */
const char *traced(const char *target, const char *end,
		   struct provcap_trace_query query);

#define backward_from(target, ...) \
	traced(target, NULL,       \
	       (struct provcap_trace_query){ .backward = true, __VA_ARGS__ })
#define forward_from(target, ...) \
	traced(target, NULL,      \
	       (struct provcap_trace_query){ .backward = false, __VA_ARGS__ })

#endif
