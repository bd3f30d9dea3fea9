/* SPDX-License-Identifier: GPL-2.0 */
/* The server that records are posted to. */
#ifndef PROVCAP_COLLECTOR_H
#define PROVCAP_COLLECTOR_H

#include "common/portable.h"
#include "util/error.h"

struct provcap_collector_options {
	char *url;
	char *ca_path; /* or NULL */
	char *token_path; /* or NULL */
	gboolean compress;
	gboolean insecure;
	u64 patience; /* seconds of failure before giving up; zero is for ever */
	void (*warn)(const char *format, ...);
};

enum provcap_delivery {
	PROVCAP_DELIVERED,
	/* Both set the error. */
	PROVCAP_TOO_LARGE,
	PROVCAP_UNDELIVERABLE,
};

struct provcap_collector;

struct provcap_collector *
provcap_collector_new(const struct provcap_collector_options *options,
		      GError **error);
void provcap_collector_free(struct provcap_collector *collector);
enum provcap_delivery
provcap_collector_post(struct provcap_collector *collector, const char *lines,
		       size_t size, GError **error);

#endif
