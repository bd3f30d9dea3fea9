/* SPDX-License-Identifier: GPL-2.0 */
/* Talks to the collector, which is the HTTP server that records are posted to. */
#ifndef PROVCAP_COLLECTOR_H
#define PROVCAP_COLLECTOR_H

#include "protocol.h"

struct provcap_collector_options {
	char *url;
	char *ca_path; /* or NULL */
	char *token_path; /* or NULL */
	char *basic_path; /* or NULL; it holds USER:PASSWORD */
	char *headers_path; /* or NULL */
	const struct provcap_protocol *protocol; /* NULL for plain lines */
	gboolean compress;
	gboolean insecure;
	u64 give_up_seconds; /* how long to keep retrying; zero means for ever */
	void (*warn)(const char *format, ...);
};

enum provcap_delivery {
	PROVCAP_DELIVERED,
	/* Both of these set the error. */
	PROVCAP_TOO_LARGE, /* HTTP 413: a smaller post may succeed */
	PROVCAP_UNDELIVERABLE,
};

struct provcap_collector;

struct provcap_collector *
provcap_collector_new(const struct provcap_collector_options *options,
		      GError **error);
void provcap_collector_free(struct provcap_collector *collector);

/*
 * Posts @lines, and retries for as long as the failure is transient and the time to
 * give up has not come. It sleeps between attempts.
 */
enum provcap_delivery
provcap_collector_post(struct provcap_collector *collector, const char *lines,
		       size_t size, GError **error);

/* The rest is for ClickHouse. From now on, what is posted is the data of @query. */
void provcap_collector_set_query(struct provcap_collector *collector,
				 const char *query);
/*
 * Returns the answer to @query, or NULL. Unless @columns is NULL, the query can use a table
 * "wanted" that has those, and whose @rows are RowBinary. There is only one attempt.
 */
GString *provcap_collector_ask(struct provcap_collector *collector,
			       const char *query, const char *columns,
			       const GString *rows, GError **error);

#endif
